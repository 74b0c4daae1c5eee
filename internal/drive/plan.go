// Package drive makes a tape or a script act as a client, over any transport.
package drive

import (
	"bytes"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A Plan is what a client does in one session. It can be run many times.
type Plan struct {
	steps []step
	// asked are the server's own recorded requests, with the client's replies.
	asked []*tape.Call
	// script, if set, supplies more steps as they are read.
	script <-chan step
}

// A step does one of three things.
type step struct {
	send   []tape.Part // one message, or the members of a batch
	batch  bool
	await  *tape.Call // wait for the live answer to this recorded call
	expect *tape.Call // wait for the server to make this request again
	// delay is how long after the client's last message the server made that request.
	delay time.Duration
	// scripted marks a request that has no recording, and so no recorded state to map.
	scripted bool
}

// NewPlan plans the given calls of a session, and its handshake. Each message
// waits for what came before it on the tape, so calls overlap only if they did.
func NewPlan(session *input.Session, calls []*tape.Call) *Plan {
	wanted := wantedCalls(session, calls)
	p := &Plan{}
	var lastSent time.Time
	for _, part := range session.Parts {
		call := part.Call
		switch fromClient := part.Line.From == tape.Client; {
		case part.Role == tape.Malformed, part.Msg == nil && part.Role != tape.Answer:
		case fromClient && part.Line.HTTP != nil && part.Role == tape.Notification && mcp.Parse(part.Msg).Method == mcp.Initialized:
			// Sessionless clients each send one; the handshake supplies it once.
		case fromClient && part.Role != tape.Answer && (call == nil || wanted[call]):
			p.addSend(part)
			lastSent = part.Line.Time
		case !fromClient && part.Role == tape.Request:
			if p.asked = append(p.asked, call); wanted[call] && call.Method != mcp.Ping {
				p.steps = append(p.steps, step{expect: call, delay: part.Line.Time.Sub(lastSent)})
			}
		case !fromClient && part.Role == tape.Answer && wanted[call] && call.Status.IsAnswered():
			p.steps = append(p.steps, step{await: call})
		case !fromClient && part.Role == tape.Notification && wanted[call] && mcp.Parse(part.Msg).Method == mcp.Acknowledged:
			p.steps = append(p.steps, step{await: call})
		}
	}
	return p
}

func (p *Plan) addSend(part tape.Part) {
	batch := bytes.HasPrefix(part.Line.Msg, []byte("["))
	if last := len(p.steps) - 1; batch && last >= 0 && p.steps[last].batch && p.steps[last].send[0].Line == part.Line {
		p.steps[last].send = append(p.steps[last].send, part)
		return
	}
	p.steps = append(p.steps, step{send: []tape.Part{part}, batch: batch})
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

// capabilities returns what a client must declare to be asked what the recorded one was.
func (p *Plan) capabilities() []byte {
	declared := map[string]any{}
	for _, call := range p.asked {
		if name := mcp.ClientCapability(call.Method); name != "" {
			declared[name] = map[string]any{}
		}
	}
	return rawjson.Encode(declared)
}
