package input

import (
	"fmt"
	"slices"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// An Excerpt writes a tape that holds only some calls. It writes each call when
// it ends, with its related messages. It always writes headers, rules, ends,
// handshakes and lines of an unknown kind.
type Excerpt struct {
	// Edit, if set, rewrites the calls that were selected.
	Edit *filter.Expr
	// StderrFrom, if set, keeps the stderr from that line on.
	StderrFrom int
	// Write gets the lines.
	Write func(*tape.Line) error

	// Edited counts the calls that Edit has changed.
	Edited int

	sessions map[*tape.Session]*excerptSession
	ready    []tape.Part // to be written once the current line has been handled
	lines    lineMaker
}

// An excerptSession is what an Excerpt remembers about one session.
type excerptSession struct {
	// lastKept is whether the client's last call was kept. Server messages that belong to no call are kept with it.
	lastKept bool
	// inFlight holds the N of each client call that has not ended.
	inFlight map[int]bool
	// unfinished holds the kept calls that may still get an answer or a cancellation.
	unfinished map[*tape.Call]bool
	// childSelected is whether a server request was selected, for those that ended before their parent call.
	childSelected map[*tape.Call]bool
	// awaitRetry holds the messages of dropped calls that asked for input, by N. A kept retry needs them.
	awaitRetry map[int][]tape.Part
	// strays holds the server's output that belongs to no call, until the next call ends.
	strays []tape.Part
}

// Handler returns the handler to read with. The input's selection decides what is kept.
func (e *Excerpt) Handler() Handler {
	return Handler{
		KeepRelated: true,
		Line:        e.addLine,
		Call:        func(call *tape.Call) error { return e.endCall(call, true) },
		Dropped:     func(call *tape.Call) error { return e.endCall(call, false) },
		Settled:     e.flush,
	}
}

// Of returns a handler that keeps the calls for which wanted is true.
func (e *Excerpt) Of(wanted func(*tape.Call) bool) Handler {
	handler := e.Handler()
	handler.Call = func(call *tape.Call) error { return e.endCall(call, wanted(call)) }
	return handler
}

func (e *Excerpt) sessionOf(recorded *tape.Session) *excerptSession {
	if s := e.sessions[recorded]; s != nil {
		return s
	}
	if e.sessions == nil {
		e.sessions = map[*tape.Session]*excerptSession{}
	}
	s := &excerptSession{
		inFlight:      map[int]bool{},
		unfinished:    map[*tape.Call]bool{},
		childSelected: map[*tape.Call]bool{},
		awaitRetry:    map[int][]tape.Part{},
	}
	e.sessions[recorded] = s
	return s
}

// addLine keeps the lines and messages that no later endCall will write.
func (e *Excerpt) addLine(line *tape.Line, parts []tape.Part) error {
	isTraffic := line.From != ""
	if line.End != nil {
		e.endStrays(e.sessionOf(line.Session), true)
	}
	isWantedStderr := line.From == tape.Stderr && e.StderrFrom > 0 && line.Number >= e.StderrFrom
	if !isTraffic || isWantedStderr {
		e.ready = append(e.ready, tape.Part{Line: line})
		return nil
	}
	s := e.sessionOf(line.Session)
	if isStray(line, parts) {
		e.addStray(s, tape.Part{Line: line})
	}
	fromClient := line.From == tape.Client
	for _, part := range parts {
		isStandalone := part.Role == tape.Notification && part.Call == nil
		switch {
		case fromClient && part.Role == tape.Request:
			s.inFlight[part.Call.N] = true
		case s.unfinished[part.Call]:
			e.ready = append(e.ready, part)
			if part.Role == tape.Answer && part.Call.From == tape.Client {
				delete(s.unfinished, part.Call)
			}
		case isStandalone && (fromClient || s.lastKept):
			e.ready = append(e.ready, part)
		}
	}
	return nil
}

// endCall decides whether to keep a call that has ended.
func (e *Excerpt) endCall(call *tape.Call, selected bool) error {
	s := e.sessionOf(call.Session)
	isChild := call.From == tape.Server && call.Parent != 0
	if isChild && s.inFlight[call.Parent] {
		s.childSelected[call] = selected // it is written or dropped when its parent ends
		return nil
	}
	if isChild && s.unfinished[call] {
		delete(s.unfinished, call) // it was written with its parent
		return nil
	}

	answersNothing := call.From == tape.Client && call.Request.Line == nil && call.Label == ""
	if answersNothing && !selected {
		e.addStray(s, call.Answer)
		return nil
	}

	kept := selected || mcp.IsHandshake(call.Method)
	if call.From == tape.Client {
		e.endStrays(s, kept)
		delete(s.inFlight, call.N)
		s.lastKept = kept
	} else if !isChild && s.lastKept {
		kept = true
	}

	earlierAttempts := s.awaitRetry[call.Parent]
	delete(s.awaitRetry, call.Parent)
	if kept {
		return e.keep(s, call, selected, earlierAttempts)
	}
	return e.drop(s, call, earlierAttempts)
}

// keep queues a call for writing, after the earlier attempts that it retries.
func (e *Excerpt) keep(s *excerptSession, call *tape.Call, selected bool, earlierAttempts []tape.Part) error {
	parts, err := e.messagesOf(s, call, selected, true)
	if err != nil {
		return err
	}
	e.ready = append(e.ready, earlierAttempts...)
	e.ready = append(e.ready, parts...)

	mayGetMore := call.Status == tape.Cancelled || call.Status == tape.Open
	// If an edit gave the call an answer, that replaces any answer that comes late.
	hasAnswer := len(parts) >= 2 && parts[1].Role == tape.Answer
	if mayGetMore && !hasAnswer {
		s.unfinished[call] = true
	}
	return nil
}

// drop leaves a call out. It still keeps the call's selected children, and saves the call if a retry may need it.
func (e *Excerpt) drop(s *excerptSession, call *tape.Call, earlierAttempts []tape.Part) error {
	mayBeRetried := call.Status == tape.InputRequired
	if call.Related == nil && !mayBeRetried {
		return nil
	}
	parts, err := e.messagesOf(s, call, false, false)
	if err != nil {
		return err
	}
	if mayBeRetried {
		s.awaitRetry[call.N] = append(earlierAttempts, parts...)
	}
	return nil
}

// messagesOf returns a call's request and answer, followed by its related messages.
// If the call is not kept, it queues the call's selected children for writing.
func (e *Excerpt) messagesOf(s *excerptSession, call *tape.Call, selected, kept bool) ([]tape.Part, error) {
	parts, err := e.requestAndAnswer(call, selected)
	if err != nil {
		return nil, err
	}
	for _, part := range call.Related {
		if part.Role != tape.Request {
			parts = append(parts, part)
			continue
		}
		child := part.Call
		childSelected := s.childSelected[child]
		delete(s.childSelected, child)
		childParts, err := e.requestAndAnswer(child, childSelected)
		if err != nil {
			return nil, err
		}
		parts = append(parts, childParts...)
		if !kept && childSelected {
			e.ready = append(e.ready, childParts...)
		}
		if kept && !child.Ended() {
			s.unfinished[child] = true
		}
	}
	return parts, nil
}

// requestAndAnswer returns whichever of the two a call has, edited if the call was selected.
func (e *Excerpt) requestAndAnswer(call *tape.Call, selected bool) ([]tape.Part, error) {
	request, answer := call.Request, call.Answer
	if selected && e.Edit != nil {
		var err error
		request, answer, err = e.edit(call)
		if err != nil {
			return nil, fmt.Errorf("call %d: %w", call.N, err)
		}
	}
	isMissing := func(part tape.Part) bool { return part.Line == nil }
	return slices.DeleteFunc([]tape.Part{request, answer}, isMissing), nil
}

// flush writes the queued messages in the order that they were read.
func (e *Excerpt) flush() error {
	slices.SortStableFunc(e.ready, func(a, b tape.Part) int { return a.Line.Number - b.Line.Number })
	for line := range e.lines.linesOf(e.ready) {
		if err := e.Write(line); err != nil {
			return err
		}
		if line.End != nil {
			delete(e.sessions, line.Session)
		}
	}
	clear(e.ready)
	e.ready = e.ready[:0]
	return nil
}
