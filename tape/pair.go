package tape

import (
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

// A Pairer joins lines into calls, by session, direction and id. It holds only the calls
// that may still get an answer, as a cancelled one may. The zero value is ready to use.
type Pairer struct {
	// OnEnd, if set, is called once for each call, when its status is final.
	OnEnd func(*Call)
	// KeepRelated fills Call.Related, which costs memory while a call is in flight.
	KeepRelated bool
	// LabelsOnly keeps a recorder's memory flat. Of the calls that may never be answered, the
	// Pairer remembers the newest 4,096, without their requests. They are the calls that were
	// cancelled or whose HTTP response was closed, subscriptions, and the server's requests.
	// Of a client's other calls in flight it remembers the newest 10,000, and ends the rest.
	// An answer to an older one gets no label, status or latency. Retries get no Parent.
	LabelsOnly bool

	count        int
	relatedCount int
	sessions     map[*Session]*conversation
	abandoned    callList // only under LabelsOnly
	parts        []Part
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
			p.describe(c, line)
		}
	}
	return p.parts
}

// InFlight yields the client's calls in session that have not ended, oldest first.
func (p *Pairer) InFlight(session *Session) iter.Seq[*Call] {
	c := p.sessions[session]
	if c == nil {
		return new(callList).all()
	}
	return c.client.lists[inFlight].all()
}

// FindInFlight returns the client's newest call in session that has the given id and has not ended, or nil.
func (p *Pairer) FindInFlight(session *Session, id json.RawMessage) *Call {
	c := p.sessions[session]
	if c == nil {
		return nil
	}
	return c.groups[idKey(Client, id)].newest(inFlight)
}

// Close ends the calls that are still in flight, in the order they were made.
func (p *Pairer) Close() { p.endAll(slices.Collect(maps.Keys(p.sessions))...) }

func (p *Pairer) endAll(sessions ...*Session) {
	var calls []*Call
	for _, session := range sessions {
		if c := p.sessions[session]; c != nil {
			calls = slices.AppendSeq(calls, c.client.lists[awaiting].all())
			calls = slices.AppendSeq(calls, c.server.lists[awaiting].all())
		}
	}
	slices.SortFunc(calls, func(a, b *Call) int { return a.N - b.N })
	for _, call := range calls {
		p.forget(p.sessions[call.Session], call)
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
		c = &conversation{groups: map[groupKey]*group{}}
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

	id := idKey(call.From, m.ID)
	if earlier := c.groups[id].oldest(awaiting); earlier != nil && earlier.ended && earlier.pairing.exchange == 0 {
		p.forget(c, earlier) // the id of a cancelled call is in use again
	}
	c.await(call, id, mcp.Meta(m.Params, "progressToken"))
	p.limitInFlight(c)

	if call.From == Server {
		p.relate(c, c.likelyOwner(line), part, false)
		p.abandon(call)
	} else if asked, ok := c.needInput[call.Label]; ok && mcp.IsRetry(m.Params) {
		call.Parent = asked
		delete(c.needInput, call.Label)
	}
	return call
}

func (p *Pairer) answer(c *conversation, part Part, m *mcp.Message) *Call {
	line := part.Line
	call := c.findAwaiting(otherSide(line.From), m.ID, line.exchange())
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
		p.forget(c, call)
		return call
	}
	call.Status = statusOf(call.Method, m, line.HTTP)
	if call.Status == InputRequired && !p.LabelsOnly {
		if c.needInput == nil {
			c.needInput = map[string]int{}
		}
		c.needInput[call.Label] = call.N
	}
	if p.KeepRelated && takesGuesses(call) {
		c.settleRelated(call)
	}
	p.forget(c, call)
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
	endsCall := m.Method == mcp.Cancelled || m.Method == mcp.Acknowledged
	p.relate(c, call, part, endsCall || m.Method == mcp.Progress)
	if m.Method == mcp.Cancelled && call.Status == NoAnswer {
		call.Status = Cancelled
	}
	if endsCall {
		p.end(c, call)
		p.abandon(call)
	}
	return call
}

// endExchange ends the calls that an HTTP failure or hang-up leaves unanswered.
func (p *Pairer) endExchange(c *conversation, line *Line) {
	isOver := line.HTTP.Status >= 300 || line.HTTP.Closed != ""
	if !isOver {
		return
	}
	for _, call := range c.inFlightIn(line.exchange()) {
		switch {
		case call.ended:
			// It was forgotten to make room for another call of this exchange.
		case line.HTTP.Status >= 400:
			call.Answer = Part{Line: line, Role: Answer, Call: call}
			call.Error = fmt.Appendf(nil, `{"code":%d,"message":"HTTP %d"}`, mcp.CodeInternal, line.HTTP.Status)
			call.Status = statusOfError(call.Method, call.Error, line.HTTP)
			call.Latency = line.Time.Sub(call.Time)
			call.Timed = !line.Time.IsZero() && !call.Time.IsZero()
			p.parts = append(p.parts, call.Answer)
			p.forget(c, call)
		case line.HTTP.Closed == Client && mcp.IsModern(call.Params) && call.Status == NoAnswer:
			call.Status = Cancelled
			p.relate(c, call, Part{Line: line, Role: Notification, Call: call}, true)
			p.forget(c, call)
		default:
			p.abandon(call) // it stays in flight, because a client may resume the stream
		}
	}
}

// end makes the status of call final. Its answer may still come.
func (p *Pairer) end(c *conversation, call *Call) {
	if call.ended {
		return
	}
	call.ended = true
	if call.pairing != nil {
		c.closeRelated(call)
		c.leave(call, inFlight)
	}
	if p.OnEnd != nil {
		p.OnEnd(call)
	}
}

// forget ends call, and stops waiting for its answer.
func (p *Pairer) forget(c *conversation, call *Call) {
	p.end(c, call)
	if call.pairing != nil {
		c.leave(call, awaiting)
		p.abandoned.remove(&call.pairing.abandoned)
		c.sparePairing = call.pairing
		call.pairing = nil
	}
}

func otherSide(side Side) Side {
	if side == Client {
		return Server
	}
	return Client
}
