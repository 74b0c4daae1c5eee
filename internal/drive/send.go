package drive

import (
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// send sends a step's message or batch, and adds a result for each request in it.
func (r *run) send(s step) {
	parts := r.withoutCut(r.withoutLostPages(s.send))
	if len(parts) == 0 {
		return
	}
	first := mcp.Parse(parts[0].Msg)
	r.client.Prepare(first)
	if first.Method == mcp.Cancelled && r.options.SeeksHang {
		r.waitAsRecorded(parts[0])
	}
	notes := r.settle(s.settling)
	r.client.Pause(time.Until(r.quietUntil))

	var messages [][]byte
	var results []*Result
	for _, part := range parts {
		msg := r.outgoing(part, s.scripted)
		messages = append(messages, msg)
		if part.Role == tape.Request {
			results = append(results, r.addRequest(part.Call, msg))
		}
	}
	if r.client.Stopped() {
		return
	}
	msg := messages[0]
	if s.batch {
		msg = mcp.NewBatch(messages)
	}
	for i, live := range r.client.Send(msg) {
		r.setLive(results[i], live)
		results[i].Notes = notes
	}
	if first.Kind == mcp.Request && mcp.IsHandshake(first.Method) {
		err := r.await(results[0], r.client.Deadline())
		r.client.CheckHandshake(results[0].Live, err, results[0].Recorded.Status)
	}
}

// addRequest adds the result for a recorded call that is about to be sent as msg.
func (r *run) addRequest(recorded *tape.Call, msg []byte) *Result {
	result := r.addResult(recorded, nil)
	if r.client.Stopped() {
		result.Problem = NotSent
		return result
	}
	result.Unfilled = unfilled(recorded.Request.Msg, msg)
	r.player.announce(result)
	return result
}

// waitAsRecorded gives a call as long as the recorded client did before it sent cancellation.
func (r *run) waitAsRecorded(cancellation tape.Part) {
	result := r.byRecorded[cancellation.Call]
	if result == nil || result.Live == nil {
		return
	}
	waited := cancellation.Line.Time.Sub(result.Recorded.Time)
	if waited >= r.player.Timeout {
		_ = r.await(result, r.client.Deadline()) // the result has the problem
	} else {
		r.client.WaitFor(waited, result.Live.Ended)
	}
}

// outgoing returns a recorded request or notification as this session must send it.
func (r *run) outgoing(part tape.Part, scripted bool) []byte {
	msg := r.toLive(part.Msg)
	if part.Role == tape.Notification {
		// The call that it cancels may have been sent under another id.
		if result := r.byRecorded[part.Call]; result != nil && result.Live != nil {
			return rawjson.Replace(msg, result.Live.ID, "params", "requestId")
		}
		return msg
	}
	if scripted && mcp.IsRetry(part.Call.Params) {
		msg = r.completeRetry(msg, part.Call)
	}
	return r.client.Adapt(msg)
}

// completeRetry gives a script's retry what a script cannot know: the requestState, and the keys of the questions.
func (r *run) completeRetry(msg []byte, retry *tape.Call) []byte {
	asking := r.lastResults[retry.Label]
	if retry.Method == mcp.UpdateTask {
		asking = r.lastResults[mcp.GetTask]
		if rawjson.GetString(asking, "taskId") != rawjson.GetString(msg, "params", "taskId") {
			return msg
		}
	}
	if state := rawjson.Get(asking, "requestState"); state != nil {
		msg = rawjson.Set(msg, state, "params", "requestState")
	}
	return rawjson.Replace(msg, subst.WithAskedKeys(rawjson.Get(msg, "params"), asking), "params")
}
