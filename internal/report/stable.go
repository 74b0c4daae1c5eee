package report

import (
	"slices"
	"strconv"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A Stable rewrites lines so that two recordings of the same calls are the same bytes.
// It writes one session after another, so it buffers a session until the earlier ones end.
type Stable struct {
	write    func(*tape.Line) error
	pairer   tape.Pairer
	sessions map[*tape.Session]*stableSession
	queue    []*stableSession // the sessions that are not fully written, oldest first
	count    int              // of the sessions so far
}

// A stableSession puts one session's messages in an order that does not depend on timing.
// It collects the calls that overlap into a group, and writes a group's requests before its answers.
type stableSession struct {
	number    int
	paths     subst.Table // replaces the working directory
	exchanges map[int]int // the new number of each HTTP exchange
	ended     bool
	out       []*tape.Line // rewritten, and ready to be written

	// The current group.
	strayText  []tape.Part         // output that is not a message
	fromClient []tape.Part         // requests, and notifications that belong to no call
	inFlight   map[*tape.Call]bool // the client's calls that have not ended
	endedCalls []*tape.Call        // those that have, and whose answers are not written yet
	standalone []tape.Part         // other messages that are not written as part of a call

	// unanswered holds the calls that were written without an answer, and may still get messages.
	unanswered map[*tape.Call]bool
}

// IsStable reports whether lines are in the stable form, or were written by hand: none has a time.
func IsStable(lines []*tape.Line) bool {
	return !slices.ContainsFunc(lines, func(line *tape.Line) bool { return !line.Time.IsZero() })
}

// NewStable returns a Stable that gives its lines to write.
func NewStable(write func(*tape.Line) error) *Stable {
	w := &Stable{write: write, sessions: map[*tape.Session]*stableSession{}}
	w.pairer.KeepRelated = true
	w.pairer.OnEnd = func(call *tape.Call) { w.sessions[call.Session].noteEnd(call) }
	return w
}

// Write takes the next line.
func (w *Stable) Write(line *tape.Line) error {
	if line.Session == nil {
		return w.write(line)
	}
	s := w.sessionOf(line.Session)
	isTraffic := line.From != ""
	// A new request starts a new group. Decide that before pairing, which may end more calls.
	if !isTraffic || hasClientRequest(line) {
		s.flushUnlessAllInFlight()
	}
	parts := w.pairer.Add(line)
	switch {
	case line.End != nil:
		s.end(line)
		delete(w.sessions, line.Session)
	case !isTraffic:
		s.emit(tape.Part{Line: line})
	case len(parts) == 0 && isStrayOutput(line):
		s.strayText = append(s.strayText, tape.Part{Line: line})
	}
	for _, part := range parts {
		s.add(part)
	}
	return w.drain()
}

// Close writes what is still buffered.
func (w *Stable) Close() error {
	w.pairer.Close()
	for _, s := range w.queue {
		s.flushGroup()
		s.ended = true
	}
	return w.drain()
}

func (w *Stable) sessionOf(recorded *tape.Session) *stableSession {
	if s := w.sessions[recorded]; s != nil {
		return s
	}
	w.count++
	s := &stableSession{
		number:     w.count,
		exchanges:  map[int]int{},
		inFlight:   map[*tape.Call]bool{},
		unanswered: map[*tape.Call]bool{},
	}
	s.paths.AddDir(input.Cwd(recorded), subst.StableCwd)
	w.sessions[recorded] = s
	w.queue = append(w.queue, s)
	return s
}

// drain writes the lines that are ready, and stops at the first session that has not ended.
func (w *Stable) drain() error {
	for len(w.queue) > 0 {
		s := w.queue[0]
		for _, line := range s.out {
			if err := w.write(line); err != nil {
				return err
			}
		}
		s.out = nil
		if !s.ended {
			break
		}
		w.queue[0] = nil
		w.queue = w.queue[1:]
	}
	return nil
}

func hasClientRequest(line *tape.Line) bool {
	return line.From == tape.Client && line.Msg != nil && len(mcp.RequestsIn(line.Msg)) > 0
}

// isStrayOutput reports whether a line without messages is worth keeping. Stderr and empty HTTP bodies are not.
func isStrayOutput(line *tape.Line) bool {
	isEmptyBody := line.HTTP != nil && line.Text == nil
	return line.From != tape.Stderr && !isEmptyBody
}

// isServerCrash is false if the server exited cleanly or was stopped. Which of those happens first is a race.
func isServerCrash(end *tape.End) bool {
	switch end.Signal {
	case "":
		return end.Code != 0 && end.Code < 128 // a shell reports a signal as 128 plus its number
	case "SIGTERM", "SIGKILL", "SIGINT", "SIGHUP":
		return false
	}
	return true
}

// add puts a message in the current group. It skips the answers and related messages
// of the group's calls, because flushGroup gets those from the calls.
func (s *stableSession) add(part tape.Part) {
	fromClient := part.Line.From == tape.Client
	switch {
	case fromClient && part.Role == tape.Request:
		s.fromClient = append(s.fromClient, part)
		s.inFlight[part.Call] = true
		if part.Call.Ended() { // by a later message of the same batch
			s.noteEnd(part.Call)
		}
	case fromClient && part.Call == nil:
		// A notification must stay after what it may react to, as initialized follows the answer to initialize.
		if len(s.endedCalls) > 0 || len(s.standalone) > 0 {
			s.flushUnlessAllInFlight()
		}
		s.fromClient = append(s.fromClient, part)
	case !s.willWrite(part.Call):
		s.standalone = append(s.standalone, part)
	}
}

// willWrite reports whether flushGroup will get a new message of call from the call itself.
func (s *stableSession) willWrite(call *tape.Call) bool {
	if call == nil || s.unanswered[call] || call.Request.Line == nil {
		return false
	}
	// The server's request is written with the client's call that it is part of, if there is one.
	return call.From == tape.Client || call.Parent != 0
}

func (s *stableSession) noteEnd(call *tape.Call) {
	if s.inFlight[call] {
		delete(s.inFlight, call)
		s.endedCalls = append(s.endedCalls, call)
	}
}

// flushUnlessAllInFlight keeps the group open while none of its calls has ended: the next request overlaps them all.
func (s *stableSession) flushUnlessAllInFlight() {
	if len(s.inFlight) == 0 || len(s.endedCalls) > 0 {
		s.flushGroup()
	}
}

// flushGroup emits the requests so far and then, in the same order, the rest of each call that has ended.
func (s *stableSession) flushGroup() {
	var answers []tape.Part
	slices.SortFunc(s.endedCalls, func(a, b *tape.Call) int { return a.N - b.N })
	for _, call := range s.endedCalls {
		answers = s.appendAfterRequest(answers, call)
	}
	s.emit(s.strayText...)
	s.emit(s.fromClient...)
	s.emit(answers...)
	s.emit(s.standalone...)

	s.strayText = nil
	s.fromClient = nil
	s.endedCalls = nil
	s.standalone = nil
}

// appendAfterRequest appends what follows a call's request: its related messages, then its answer.
func (s *stableSession) appendAfterRequest(parts []tape.Part, call *tape.Call) []tape.Part {
	for _, part := range call.Related {
		parts = append(parts, part)
		if part.Role == tape.Request {
			parts = s.appendAfterRequest(parts, part.Call)
		}
	}
	if call.Answer.Line == nil {
		s.unanswered[call] = true
		return parts
	}
	return append(parts, call.Answer)
}

func (s *stableSession) end(line *tape.Line) {
	s.flushGroup()
	if isServerCrash(line.End) {
		s.emit(tape.Part{Line: line})
	}
	s.ended = true
}

func (s *stableSession) emit(parts ...tape.Part) {
	for line := range input.LinesOf(parts) {
		s.out = append(s.out, s.stabilize(line))
	}
}

// stabilize removes from a line what differs between recordings.
func (s *stableSession) stabilize(line *tape.Line) *tape.Line {
	raw := rawjson.Delete(line.Editable(), "time", "latency_ms")
	if line.Header != nil {
		raw = rawjson.Delete(raw, "command", "url")
	}
	raw = rawjson.Set(raw, rawjson.Quote(strconv.Itoa(s.number)), "session")
	if line.HTTP != nil && line.HTTP.Exchange != 0 {
		exchange := s.renumberExchange(line.HTTP.Exchange)
		raw = rawjson.Set(raw, []byte(strconv.Itoa(exchange)), "http", "exchange")
	}
	return &tape.Line{Raw: s.paths.JSON(raw)}
}

// renumberExchange numbers HTTP exchanges from 1, in the order that they are written.
func (s *stableSession) renumberExchange(recorded int) int {
	if s.exchanges[recorded] == 0 {
		next := len(s.exchanges) + 1
		s.exchanges[recorded] = next
	}
	return s.exchanges[recorded]
}
