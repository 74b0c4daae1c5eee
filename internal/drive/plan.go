package drive

import (
	"bytes"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// A plan is what a client does in one session.
type plan struct {
	steps []step
	// serverRequests are the server's own recorded requests, with the client's replies.
	serverRequests []*tape.Call
	// wanted has the calls that are played, and the requests that the server must make again.
	wanted map[*tape.Call]bool
	// script, if set, supplies more steps as they are read.
	script <-chan step
}

// A step does one of three things.
type step struct {
	send     []tape.Part // one message, or the members of a batch
	batch    bool
	settling settling   // what to wait for before sending
	await    *tape.Call // wait for the live answer to this recorded call
	expect   *tape.Call // wait for the server to make this request again
	// delay is how long after the client's last message the server made that request.
	delay time.Duration
	// scripted marks a request that has no recording, and so no recorded state to map.
	scripted bool
}

// newPlan plans the given calls of a session, and its handshake. Each message
// waits for what came before it on the tape, so calls overlap only if they did.
func newPlan(session *input.Session, calls []*tape.Call) *plan {
	wanted := wantedCalls(session, calls)
	p := &plan{wanted: wanted}
	var lastSent time.Time
	var pauses pauseFinder
	for _, part := range session.Parts {
		call := part.Call
		isPlayed := isToBeSent(part) && (call == nil || wanted[call])
		settling := pauses.add(part, isPlayed, wanted[call])
		switch {
		case part.Line.From == tape.Client:
			if isPlayed {
				p.addSend(part, settling)
				lastSent = part.Line.Time
			}
		case part.Role == tape.Request:
			p.serverRequests = append(p.serverRequests, call)
			if wanted[call] && call.Method != mcp.Ping {
				p.steps = append(p.steps, step{expect: call, delay: part.Line.Time.Sub(lastSent)})
			}
		case wanted[call] && endsWait(part):
			p.steps = append(p.steps, step{await: call})
		}
	}
	dropPlainPauses(p.steps)
	return p
}

// isToBeSent reports whether one of the client's messages is a step of its own. A reply is not.
func isToBeSent(part tape.Part) bool {
	if part.Role != tape.Notification || part.Msg == nil {
		return part.Role == tape.Request
	}
	// Sessionless HTTP clients each send notifications/initialized. Our client sends it once.
	return part.Line.HTTP == nil || mcp.Parse(part.Msg).Method != mcp.Initialized
}

// endsWait reports whether one of the server's messages is what the client was waiting for.
func endsWait(part tape.Part) bool {
	if part.Role == tape.Answer {
		return part.Call.Status.IsAnswered()
	}
	return mcp.Parse(part.Msg).Method == mcp.Acknowledged
}

// addSend adds a step for a message, or adds it to the step of its batch.
func (p *plan) addSend(part tape.Part, before settling) {
	if len(p.steps) > 0 {
		last := &p.steps[len(p.steps)-1]
		if last.batch && last.send[0].Line == part.Line {
			last.send = append(last.send, part)
			return
		}
	}
	isBatch := bytes.HasPrefix(part.Line.Msg, []byte("["))
	p.steps = append(p.steps, step{send: []tape.Part{part}, batch: isBatch, settling: before})
}

// wantedCalls returns which of a session's calls to play: the selected ones, and those that they need.
func wantedCalls(session *input.Session, selected []*tape.Call) map[*tape.Call]bool {
	var requests []*tape.Call
	byNumber := map[int]*tape.Call{}
	for _, part := range session.Parts {
		if part.Role == tape.Request {
			requests = append(requests, part.Call)
			byNumber[part.Call.N] = part.Call
		}
	}

	wanted := map[*tape.Call]bool{}
	for _, call := range selected {
		// A retry is useless without the call that gave it its state.
		for call != nil && call.From == tape.Client {
			wanted[call] = call.Request.Line != nil
			call = byNumber[call.Parent]
		}
	}
	chooseHandshake(requests, wanted)

	var polls mcp.Polls[*tape.Call]
	for _, call := range requests {
		switch {
		case call.From == tape.Server:
			parent := byNumber[call.Parent]
			wanted[call] = parent == nil || wanted[parent]
		case wanted[call]:
			if earlier, repeats := polls.Add(call, call.Method, call.Params, call.Result); repeats {
				wanted[earlier] = false
			}
		}
	}
	return wanted
}

// chooseHandshake decides on the requests that open the session, whether or not they were selected.
func chooseHandshake(requests []*tape.Call, wanted map[*tape.Call]bool) {
	initializes := slices.ContainsFunc(requests, func(call *tape.Call) bool { return call.Method == mcp.Initialize })
	opened := false
	for _, call := range requests {
		succeeded := call.Status == tape.OK
		switch {
		case call.Method == mcp.Initialize && call.Request.Line.HTTP != nil:
			// Sessionless clients each have a handshake, and one that OAuth refused is made again. One is enough.
			wanted[call] = succeeded && !opened
			opened = opened || succeeded
		case mcp.IsFailedProbe(call.Method, succeeded):
			wanted[call] = !initializes
		case mcp.IsHandshake(call.Method):
			wanted[call] = true
		}
	}
}

// ids returns those of the requests that the plan sends.
func (p *plan) ids() [][]byte {
	var ids [][]byte
	for _, s := range p.steps {
		for _, part := range s.send {
			if part.Role == tape.Request {
				ids = append(ids, part.Call.ID)
			}
		}
	}
	return ids
}

// capabilities returns what a client must declare to be asked what the recorded one was.
func (p *plan) capabilities() []string {
	var names []string
	for _, request := range p.serverRequests {
		if name := mcp.ClientCapability(request.Method); name != "" {
			names = append(names, name)
		}
	}
	return names
}
