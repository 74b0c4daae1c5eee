package tape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// A Pairer joins lines into calls, by session, direction and id. It holds only
// the calls that are in flight. The zero value is ready to use.
type Pairer struct {
	// OnEnd, if set, is called once for each call, when its status is final.
	OnEnd func(*Call)
	// KeepRelated fills Call.Related, which costs memory while a call is in flight.
	KeepRelated bool

	count    int
	sessions map[*Session]*conversation
	parts    []Part
}

// Add takes the next line and returns its messages, in a slice that the next
// Add reuses. A line that a program made gets its label, status and latency.
func (p *Pairer) Add(line *Line) []Part {
	p.parts = p.parts[:0]
	switch {
	case line.End != nil:
		p.endAll(line.Session)
	case line.From == Client || line.From == Server:
		c := p.conversationOf(line.Session)
		if line.messages == nil && line.Msg != nil {
			line.scanMsg(line.Msg)
		}
		for i := range line.messages {
			p.parts = append(p.parts, p.addMessage(c, line, &line.messages[i]))
		}
		if line.HTTP != nil && (line.From == Server || line.HTTP.Closed != "") {
			p.endExchange(c, line)
		}
		if line.Raw == nil {
			p.describe(line)
		}
	}
	return p.parts
}

// InFlight yields the client's calls in session that have not ended, oldest first.
func (p *Pairer) InFlight(session *Session) iter.Seq[*Call] {
	var calls []*Call
	if c := p.sessions[session]; c != nil {
		calls = c.inFlight
	}
	return slices.Values(calls)
}

// FindInFlight returns the client's newest call in session that has the given id and has not ended, or nil.
func (p *Pairer) FindInFlight(session *Session, id json.RawMessage) *Call {
	c := p.sessions[session]
	if c == nil {
		return nil
	}
	for _, call := range slices.Backward(c.awaiting[callKey{Client, mcp.IDKey(id)}]) {
		if !call.ended {
			return call
		}
	}
	return nil
}

// Close ends the calls that are still in flight, in the order they were made.
func (p *Pairer) Close() { p.endAll(slices.Collect(maps.Keys(p.sessions))...) }

func (p *Pairer) endAll(sessions ...*Session) {
	var calls []*Call
	for _, session := range sessions {
		if c := p.sessions[session]; c != nil {
			calls = append(calls, c.unended()...)
		}
	}
	slices.SortFunc(calls, func(a, b *Call) int { return a.N - b.N })
	for _, call := range calls {
		p.end(p.sessions[call.Session], call)
	}
	for _, session := range sessions {
		delete(p.sessions, session)
	}
}

func (p *Pairer) conversationOf(session *Session) *conversation {
	c := p.sessions[session]
	if c == nil {
		if p.sessions == nil {
			p.sessions = map[*Session]*conversation{}
		}
		c = &conversation{awaiting: map[callKey][]*Call{}}
		p.sessions[session] = c
	}
	return c
}

func (p *Pairer) addMessage(c *conversation, line *Line, m *mcp.Message) Part {
	part := Part{Line: line, Msg: m.Raw, Role: Role(m.Kind)}
	switch m.Kind {
	case mcp.Request:
		part.Call = p.request(c, part, m)
	case mcp.Answer:
		part.Call = p.answer(c, part, m)
	case mcp.Notification:
		part.Call = p.notify(c, part, m)
	}
	return part
}

func (p *Pairer) request(c *conversation, part Part, m *mcp.Message) *Call {
	p.count++
	line := part.Line
	call := &Call{
		N:       p.count,
		Session: line.Session,
		Time:    line.Time,
		From:    line.From,
		ID:      m.ID,
		Method:  m.Method,
		Name:    m.Name,
		Label:   m.Label(),
		Status:  NoAnswer,
		Params:  m.Params,
	}
	part.Call = call
	call.Request = part
	if m.Method == mcp.Listen {
		call.Status = Open
	}
	if token := mcp.Meta(m.Params, "progressToken"); token != nil {
		call.progressKey = mcp.IDKey(token)
	}
	if call.From == Server {
		p.relate(c.likelyOwner(line), part)
	} else if asked, ok := c.needInput[call.Label]; ok && mcp.IsRetry(m.Params) {
		call.Parent = asked
		delete(c.needInput, call.Label)
	}
	c.await(call)
	return call
}

func (p *Pairer) answer(c *conversation, part Part, m *mcp.Message) *Call {
	line := part.Line
	call := c.takeAwaiting(otherSide(line.From), m.ID, line.exchange())
	if call == nil {
		call = p.withoutRequest(line, m)
	} else if !call.Time.IsZero() && !line.Time.IsZero() {
		call.Latency = line.Time.Sub(call.Time)
		call.Timed = true
	}
	part.Call = call
	call.Answer = part
	call.Result = m.Result
	call.Error = m.Error
	if call.ended || call.Status == Cancelled {
		p.end(c, call)
		return call
	}
	call.Status = statusOf(m)
	if call.Status == InputRequired {
		if c.needInput == nil {
			c.needInput = map[string]int{}
		}
		c.needInput[call.Label] = call.N
	}
	if p.KeepRelated && call.From == Client {
		c.settleRelated(call)
	}
	p.end(c, call)
	return call
}

// withoutRequest makes a call from what its answer's line says about it.
func (p *Pairer) withoutRequest(line *Line, m *mcp.Message) *Call {
	p.count++
	call := &Call{N: p.count, Session: line.Session, Time: line.Time, From: otherSide(line.From), ID: m.ID}
	if len(line.messages) == 1 {
		call.Label = rawjson.String(line.label)
		call.Status = Status(rawjson.String(line.status))
		call.Method, call.Name, _ = strings.Cut(call.Label, " ")
	}
	if ms, err := strconv.ParseFloat(string(line.latency), 64); err == nil {
		call.Latency = time.Duration(ms*1000+0.5) * time.Microsecond
		call.Timed = true
		if !call.Time.IsZero() {
			call.Time = call.Time.Add(-call.Latency)
		}
	}
	return call
}

// notify returns the call that a notification is about, or nil.
func (p *Pairer) notify(c *conversation, part Part, m *mcp.Message) *Call {
	line := part.Line
	switch {
	case m.Method == mcp.Cancelled:
		part.Call = c.findAwaiting(line.From, rawjson.Get(m.Params, "requestId"), 0)
	case m.Method == mcp.Acknowledged:
		part.Call = c.findAwaiting(Client, mcp.Meta(m.Params, mcp.MetaSubscription), line.exchange())
	case m.Method == mcp.Progress:
		part.Call = c.withProgressToken(line, rawjson.Get(m.Params, "progressToken"))
	case line.From == Server:
		part.Call = c.likelyOwner(line)
	}
	call := part.Call
	if call == nil {
		return nil
	}
	p.relate(call, part)
	if m.Method == mcp.Cancelled && call.Status == NoAnswer {
		call.Status = Cancelled
	}
	if m.Method == mcp.Cancelled || m.Method == mcp.Acknowledged {
		p.end(c, call)
	}
	return call
}

func (p *Pairer) relate(owner *Call, part Part) {
	if owner == nil {
		return
	}
	if part.Role == Request {
		part.Call.Parent = owner.N
	}
	if p.KeepRelated {
		owner.Related = append(owner.Related, part)
	}
}

// endExchange ends the calls that an HTTP failure or hang-up leaves unanswered.
func (p *Pairer) endExchange(c *conversation, line *Line) {
	refused := line.HTTP.Status >= 400
	if !refused && line.HTTP.Closed != Client {
		return
	}
	for _, call := range slices.Clone(c.inFlight) {
		if call.exchange() != line.exchange() {
			continue
		}
		switch {
		case refused:
			call.Status = Failed
			call.Answer = Part{Line: line, Role: Answer, Call: call}
			call.Error = fmt.Appendf(nil, `{"code":%d,"message":"HTTP %d"}`, mcp.CodeInternal, line.HTTP.Status)
			call.Latency = line.Time.Sub(call.Time)
			call.Timed = !line.Time.IsZero() && !call.Time.IsZero()
			p.parts = append(p.parts, call.Answer)
		case mcp.IsModern(call.Params) && call.Status == NoAnswer:
			call.Status = Cancelled
			p.relate(call, Part{Line: line, Role: Notification, Call: call})
		default:
			continue // a legacy client may resume the stream
		}
		c.forget(call)
		p.end(c, call)
	}
}

func (p *Pairer) end(c *conversation, call *Call) {
	if call.ended {
		return
	}
	call.ended = true
	c.inFlight = without(c.inFlight, call)
	if p.OnEnd != nil {
		p.OnEnd(call)
	}
}

// describe sets the derived fields of a new line from its parts.
func (p *Pairer) describe(line *Line) {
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
	if len(p.parts) == 1 && p.parts[0].Role == Answer {
		call := p.parts[0].Call
		line.status = rawjson.Quote(string(call.Status))
		if call.Timed {
			line.latency = milliseconds(call.Latency)
		}
	}
}

func otherSide(side Side) Side {
	if side == Client {
		return Server
	}
	return Client
}
