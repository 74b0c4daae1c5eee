package report

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// longestOpening is how many requests make a session count as working, even if all are housekeeping.
const longestOpening = 100

// A Stable rewrites lines so that two recordings of the same calls are the same bytes.
//
// It writes the sessions of one server one after another, so it buffers a session until the earlier ones end.
// Once a tape shows a second server, it keeps the order of calls across sessions instead. Which server
// starts first is often a race, so a session's opening is then written just before its first real call.
type Stable struct {
	// LastNumber is the number of the last session written. Set it to start after those of another tape.
	LastNumber int

	write    func(*tape.Line) error
	pairer   tape.Pairer
	sessions map[*tape.Session]*stableSession
	queue    []*stableSession // the sessions that are not fully written, oldest first
	shared   *stableGroup     // of all working sessions; nil while they are written one after another

	firstName  string
	hasStarted bool
	hasWork    bool
}

type stableSession struct {
	*tape.Session
	group     *stableGroup
	number    int         // 0 until its first line is written
	paths     subst.Table // replaces the working directory
	exchanges map[int]int // the new number of each HTTP exchange
	requests  int
	isWorking bool
	ended     bool
}

// IsStable reports whether lines are in the stable form, or were written by hand: none has a time.
func IsStable(lines []*tape.Line) bool {
	return !slices.ContainsFunc(lines, func(line *tape.Line) bool { return !line.Time.IsZero() })
}

// NewStable returns a Stable that gives its lines to write.
func NewStable(write func(*tape.Line) error) *Stable {
	w := &Stable{write: write, sessions: map[*tape.Session]*stableSession{}}
	w.pairer.KeepRelated = true
	w.pairer.OnEnd = func(call *tape.Call) { w.sessions[call.Session].group.noteEnd(call) }
	return w
}

// Interleave keeps the order of calls across sessions from now on, even if all have one name.
func (w *Stable) Interleave() {
	if w.shared != nil {
		return
	}
	w.shared = newStableGroup()
	for _, s := range w.queue {
		if s.isWorking {
			w.share(s)
			w.shared.flush()
		}
	}
}

func (w *Stable) share(s *stableSession) {
	w.shared.takeOver(s.group)
	s.group = w.shared
}

// Write takes the next line.
func (w *Stable) Write(line *tape.Line) error {
	if line.Session == nil {
		return w.write(line)
	}
	s := w.sessionOf(line.Session)
	isTraffic := line.From != ""
	requests := clientRequests(line)
	// A new request starts a new group. Decide that before pairing, which may end more calls.
	if !isTraffic || len(requests) > 0 {
		s.group.flushUnlessAllInFlight()
	}
	w.noteRequests(s, requests)
	g := s.group
	parts := w.pairer.Add(line)
	switch {
	case line.End != nil:
		w.end(s, line)
	case !isTraffic:
		g.addBeforeCalls(line)
	case len(parts) == 0 && isStrayOutput(line):
		g.strayText = append(g.strayText, tape.Part{Line: line})
	}
	for _, part := range parts {
		g.add(part)
	}
	return w.drain()
}

// Flush writes the calls so far of an interleaved tape, also those that are in flight.
func (w *Stable) Flush() error {
	w.shared.flush()
	return w.drain()
}

// Close writes what is still buffered.
func (w *Stable) Close() error {
	w.pairer.Close()
	w.hasWork = true
	if w.shared != nil {
		if err := w.Flush(); err != nil {
			return err
		}
		// The sessions that never worked, such as probes, come last.
		w.queue = slices.DeleteFunc(w.queue, func(s *stableSession) bool { return s.isWorking })
		slices.SortStableFunc(w.queue, func(a, b *stableSession) int { return strings.Compare(a.Name(), b.Name()) })
		w.shared = nil
	}
	for _, s := range w.queue {
		s.group.flush()
		s.ended = true
	}
	return w.drain()
}

func (w *Stable) sessionOf(recorded *tape.Session) *stableSession {
	if s := w.sessions[recorded]; s != nil {
		return s
	}
	if !w.hasStarted {
		w.hasStarted = true
		w.firstName = recorded.Name()
	}
	if recorded.Name() != w.firstName {
		w.Interleave()
	}
	s := &stableSession{Session: recorded, group: newStableGroup(), exchanges: map[int]int{}}
	s.paths.AddDir(input.Cwd(recorded), subst.StableCwd)
	w.sessions[recorded] = s
	w.queue = append(w.queue, s)
	return s
}

// noteRequests notices the first real call of a session.
func (w *Stable) noteRequests(s *stableSession, requests []mcp.Message) {
	if s.isWorking {
		return
	}
	s.requests += len(requests)
	isWork := func(m mcp.Message) bool { return !mcp.IsHousekeeping(m.Method) }
	if s.requests <= longestOpening && !slices.ContainsFunc(requests, isWork) {
		return
	}
	s.isWorking = true
	w.hasWork = true
	if w.shared != nil {
		w.shared.flushUnlessAllInFlight()
		w.share(s)
	}
}

func (w *Stable) end(s *stableSession, line *tape.Line) {
	s.group.flush()
	if line.End.IsCrash() {
		s.group.out = append(s.group.out, tape.Part{Line: line})
	}
	s.ended = true
}

// drain writes the lines that are ready. Of sessions that follow one another, it stops at the first that has not ended.
func (w *Stable) drain() error {
	if w.shared != nil {
		return w.writeOut(w.shared)
	}
	for w.hasWork && len(w.queue) > 0 {
		s := w.queue[0]
		if err := w.writeOut(s.group); err != nil || !s.ended {
			return err
		}
		delete(w.sessions, s.Session)
		w.queue[0] = nil
		w.queue = w.queue[1:]
	}
	return nil
}

func (w *Stable) writeOut(g *stableGroup) error {
	if len(g.out) == 0 {
		return nil
	}
	// The directory is taken for a path in a request, and in what answers a request that had it.
	dealsInPaths := map[*tape.Line]bool{}
	for _, part := range g.out {
		if part.Line.From == tape.Server && w.sessions[part.Line.Session].hasDirIn(part.Call) {
			dealsInPaths[part.Line] = true
		}
	}
	for line := range input.LinesOf(g.out) {
		s := w.sessions[line.Session]
		if s.number == 0 {
			w.LastNumber++
			s.number = w.LastNumber
		}
		if err := w.write(s.stabilize(line, line.From != tape.Server || dealsInPaths[line])); err != nil {
			return err
		}
	}
	g.out = nil
	return nil
}

func clientRequests(line *tape.Line) []mcp.Message {
	if line.From != tape.Client || line.Msg == nil {
		return nil
	}
	return mcp.RequestsIn(line.Msg)
}

// isStrayOutput reports whether a line without messages is worth keeping. Stderr and empty HTTP bodies are not.
func isStrayOutput(line *tape.Line) bool {
	isEmptyBody := line.HTTP != nil && line.Text == nil
	return line.From != tape.Stderr && !isEmptyBody
}

// hasDirIn reports whether the request of a call, which may be nil, has the session's directory.
func (s *stableSession) hasDirIn(call *tape.Call) bool {
	return call != nil && bytes.Contains(call.Params, []byte(input.Cwd(s.Session))) && s.paths.Matches(call.Params) != nil
}

// stabilize removes from a line what differs between recordings.
func (s *stableSession) stabilize(line *tape.Line, dealsInPaths bool) *tape.Line {
	raw := rawjson.Delete(line.Editable(), "time", "latency_ms")
	if line.Header != nil {
		raw = rawjson.Delete(raw, "command", "url")
	}
	raw = rawjson.Set(raw, rawjson.Quote(strconv.Itoa(s.number)), "session")
	if line.HTTP != nil && line.HTTP.Exchange != 0 {
		exchange := s.renumberExchange(line.HTTP.Exchange)
		raw = rawjson.Set(raw, []byte(strconv.Itoa(exchange)), "http", "exchange")
	}
	if dealsInPaths {
		return &tape.Line{Raw: s.paths.JSON(raw)}
	}
	return &tape.Line{Raw: s.paths.Cautious().JSON(raw)}
}

// renumberExchange numbers HTTP exchanges from 1, in the order that they are written.
func (s *stableSession) renumberExchange(recorded int) int {
	if s.exchanges[recorded] == 0 {
		next := len(s.exchanges) + 1
		s.exchanges[recorded] = next
	}
	return s.exchanges[recorded]
}
