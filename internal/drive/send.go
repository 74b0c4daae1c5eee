package drive

import (
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

func (c *client) sendStep(s step) {
	first := mcp.Parse(s.send[0].Msg)
	c.prepareFor(first)
	if first.Method == mcp.CallTool && c.suppliesMeta && c.MirrorsParams {
		c.listTools()
	}
	if result := c.results[s.send[0].Call]; c.SeeksHang && first.Method == mcp.Cancelled && result != nil && result.Live != nil {
		if waited := s.send[0].Line.Time.Sub(result.Recorded.Time); waited >= c.Timeout {
			c.awaitAnswer(result, time.Now().Add(c.Timeout))
		} else {
			c.waitFor(waited, result.Live.Ended)
		}
	}
	c.pause(time.Until(c.settleUntil))
	var messages [][]byte
	var results []*Result
	for _, part := range s.send {
		msg := c.withFreeID(c.outgoing(part.Msg, s.scripted), part)
		if messages = append(messages, msg); part.Role != tape.Request {
			continue
		}
		result := c.newResult(part.Call, nil)
		if results = append(results, result); c.stopped() {
			result.Problem = NotSent
			continue
		}
		if _, result.Unfilled = subst.SplitAtPlaceholders(string(msg)); c.OnSend != nil {
			c.OnSend(result)
		}
	}
	if c.stopped() {
		return
	}
	msg := messages[0]
	if s.batch {
		msg = mcp.NewBatch(messages)
	}
	for _, part := range c.send(msg) {
		if part.Role == tape.Request {
			results[0].Live, c.results[part.Call], results = part.Call, results[0], results[1:]
		}
	}
	if first.Kind == mcp.Request && mcp.IsHandshake(first.Method) {
		c.awaitHandshake(c.results[s.send[0].Call])
	}
}

// withFreeID keeps apart the calls of sessionless clients whose ids collided.
func (c *client) withFreeID(msg []byte, part tape.Part) []byte {
	if part.Role == tape.Request && c.pairer.FindInFlight(&c.session, part.Call.ID) != nil {
		return rawjson.Set(msg, c.newID(), "id")
	}
	if result := c.results[part.Call]; part.Role == tape.Notification && result != nil && result.Live != nil {
		return rawjson.Replace(msg, result.Live.ID, "params", "requestId")
	}
	return msg
}

// outgoing returns a recorded message as this session must send it.
func (c *client) outgoing(msg []byte, scripted bool) []byte {
	m := mcp.Parse(msg)
	msg = c.Fill.Message(c.Comparer.Table.Message(msg))
	if scripted && mcp.IsRetry(m.Params) {
		for _, result := range slices.Backward(c.outcome.Results) {
			if live := result.Live; live != nil && live.Label == m.Label() && live.Result != nil {
				if state := rawjson.Get(live.Result, "requestState"); state != nil {
					msg = rawjson.Set(msg, state, "params", "requestState")
				}
				break
			}
		}
	}
	return c.withMeta(msg, m)
}

// callEnded learns from an answer before anything more is sent.
func (c *client) callEnded(live *tape.Call) {
	if live.From == tape.Client {

		c.noteTools(live)
	}
	result := c.results[live]
	if result == nil || live.Result == nil {
		return
	}
	c.Comparer.Table.AddOpaque(result.Recorded.Result, live.Result)
	if err := c.Comparer.Carry(result.Recorded, live); err != nil && c.err == nil {
		c.err = err
	}
	result.Table = c.Comparer.Table
}

func (c *client) awaitStep(recorded *tape.Call) {
	result := c.results[recorded]
	if result == nil || result.Problem != "" {
		return
	}
	if recorded.Status == tape.Open {
		// Only the order matters: a change made before the stream is open would be missed.
		c.waitFor(min(c.Timeout, lateRequestWait), result.Live.Ended)
		return
	}
	deadline := time.Now().Add(c.Timeout)
	for c.awaitAnswer(result, deadline) && pollsAgain(result) {
		interval, _ := rawjson.Int(rawjson.Get(result.Live.Result, "pollInterval"))
		if c.pause(min(max(time.Duration(interval)*time.Millisecond, 20*time.Millisecond), time.Second)); time.Now().After(deadline) {
			result.Problem = TimedOut
			return
		}
		result.Live = c.send(rawjson.Set(result.Live.Request.Msg, c.newID(), "id"))[0].Call
		c.results[result.Live] = result
	}
}

func pollsAgain(r *Result) bool {
	return mcp.IsPendingPoll(r.Live.Method, r.Live.Result) && !mcp.IsPendingPoll(r.Recorded.Method, r.Recorded.Result)
}

func (c *client) awaitAnswer(result *Result, deadline time.Time) bool {
	live := result.Live
	if c.isHung() {
		deadline = time.Now()
	}
	switch c.waitFor(time.Until(deadline), func() bool { return live.Ended() || c.broken[live] }); {
	case c.broken[live]:
		result.Problem = Died
	case live.Status.IsAnswered() || (live.Ended() && !c.gone):
		c.timeouts = 0
		return true
	case c.gone:
		result.Problem = Died
	default:
		result.Problem = TimedOut
		if c.timeouts++; live.Method != mcp.Initialize {
			c.send(mcp.NewRequest(nil, mcp.Cancelled, rawjson.Set([]byte(`{"reason":"timed out"}`), live.ID, "requestId")))
		}
	}
	return false
}
