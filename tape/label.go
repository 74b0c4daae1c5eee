package tape

import (
	"bytes"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// How many calls a Pairer remembers under LabelsOnly: abandoned ones in all, and the client's in flight in one session.
const (
	maxAbandoned = 4096
	maxInFlight  = 10_000
)

// describe sets the derived fields of a new line from its parts.
func (p *Pairer) describe(c *conversation, line *Line) {
	var label []byte
	for i, part := range p.parts {
		if len(label) > 0 {
			label = append(label, ", "...)
		}
		if part.Role == Notification {
			label = append(label, line.messages[i].Label()...)
		} else if part.Call != nil {
			label = append(label, part.Call.Label...)
		}
	}
	label = bytes.TrimSuffix(label, []byte(", "))
	if len(label) > 0 {
		line.label = quoteLabel(string(label))
	}
	if len(p.parts) != 1 || p.parts[0].Role != Answer {
		return
	}
	call := p.parts[0].Call
	if c.hasForgotten && call.Label == "" {
		return // "ok" would be wrong for a call that was cancelled
	}
	line.status = rawjson.Quote(string(call.Status))
	if call.Timed {
		line.latency = milliseconds(call.Latency)
	}
}

// quoteLabel returns a label as a JSON string that no reader refuses.
func quoteLabel(label string) []byte { return rawjson.Quote(rawjson.ReplaceSurrogates(label)) }

// abandon notes that the answer to call may never come. Under LabelsOnly it keeps
// only what that answer's line would need, and forgets the oldest such call.
func (p *Pairer) abandon(call *Call) {
	if !p.LabelsOnly || call.pairing.abandoned.call != nil {
		return
	}
	call.ID = nil // like the rest, it may lie in a buffer that the recorder is reading into again
	call.Params = nil
	call.Request = Part{}
	p.abandoned.add(&call.pairing.abandoned, call)
	if p.abandoned.size > maxAbandoned {
		p.giveUpOn(p.abandoned.oldest.call)
	}
}

// limitInFlight is for a client that has given up on calls without cancelling them.
func (p *Pairer) limitInFlight(c *conversation) {
	if p.LabelsOnly && c.client.lists[inFlight].size > maxInFlight {
		p.giveUpOn(c.client.oldest(inFlight))
	}
}

func (p *Pairer) giveUpOn(call *Call) {
	c := p.sessions[call.Session]
	c.hasForgotten = true
	p.forget(c, call)
}
