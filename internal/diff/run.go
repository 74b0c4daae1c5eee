// Package diff compares two recorded runs, call by call.
package diff

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A Run is a tape's calls, reduced to what aligning them takes. Payloads stay in its file.
type Run struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	mcp.Peers
	Calls int `json:"calls"`

	file    string
	servers []string // the names of the sessions that are compared, sorted
	// hasTraffic and hasOthers say whether the file has a header or a message, and whether it has any other line.
	hasTraffic, hasOthers bool
	sessions              []*session
	items                 pages[item]
	shelf                 shelf
	// The client's calls and the server's are aligned apart, since how they interleave is chance.
	client, server sequence
	// housekeeping has the numbers of the handshakes and lists, whose order across servers is chance.
	housekeeping map[int32]bool
	// unselected has the numbers of the calls that the selection leaves out. Only rules are tried on them.
	unselected []int32
}

type session struct {
	*tape.Session
	index    int32
	started  time.Time
	rules    []*tape.Line
	named    []compare.Rule // the same rules, for reports
	portable subst.Table
	activity mcp.Activity
	polls    mcp.Polls[*item]
	lists    compare.Pages[*item]
	// skipped means that it holds only a probe, and another session holds more.
	skipped bool
}

// Read reads a run. The file must stay open while the Run is in use.
func Read(f *input.File) (*Run, error) { return read(f, math.MaxInt) }

// Skim is Read for the second run of a comparison, most of whose calls are usually never loaded.
// It takes less memory, but Compare reads a long tape again to find the calls that it needs.
func Skim(f *input.File) (*Run, error) {
	const callsShelved = 150_000
	if f.ReaderAt() == nil {
		return Read(f)
	}
	return read(f, callsShelved)
}

// A reader builds a Run.
type reader struct {
	*Run
	known map[*tape.Session]*session
	// callsShelved is how many calls are put on the shelf as they are read.
	callsShelved int
}

func read(f *input.File, callsShelved int) (*Run, error) {
	r := &reader{
		Run:          &Run{file: f.Name, shelf: shelf{file: f.ReaderAt()}, housekeeping: map[int32]bool{}},
		known:        map[*tape.Session]*session{},
		callsShelved: callsShelved,
	}
	r.client.items = &r.items
	r.server.items = &r.items
	err := f.Read(input.Handler{
		Line:    r.addLine,
		Call:    r.add,
		Dropped: r.addUnselected,
	})
	for _, s := range r.sessions {
		s.named = compare.RulesOn(r.file, s.rules)
	}
	r.skipProbes()
	r.servers = r.serverNames()
	r.client.numbers = r.inOrder(r.client.numbers)
	r.server.numbers = r.inOrder(r.server.numbers)
	r.Calls = r.client.len() + r.server.len()
	return r.Run, err
}

func (r *reader) addLine(line *tape.Line, _ []tape.Part) error {
	if line.From != "" || line.Header != nil {
		r.hasTraffic = true
	} else {
		r.hasOthers = true
	}
	if line.Session != nil && (line.Rule != nil || line.Header != nil) {
		if s := r.sessionOf(line.Session); line.Rule != nil {
			s.rules = append(s.rules, line.WithRaw(bytes.Clone(line.Raw)))
		}
	}
	return nil
}

func (r *reader) sessionOf(recorded *tape.Session) *session {
	if s := r.known[recorded]; s != nil {
		return s
	}
	s := &session{Session: recorded, index: int32(len(r.sessions))}
	s.portable.AddDir(input.Cwd(recorded), subst.StableCwd)
	r.known[recorded] = s
	r.sessions = append(r.sessions, s)
	if s.index == 0 {
		r.ID = recorded.ID
		r.Name = recorded.Name()
	}
	return s
}

func (r *reader) add(call *tape.Call) error {
	s := r.sessionOf(call.Session)
	if call.Method == mcp.Ping {
		return nil // when either side sends one is chance
	}
	if line := input.Omitted(call); line != nil {
		return input.OmittedError(r.file, line)
	}
	r.Note(call.Method, call.Params, call.Result)
	if mcp.IsFailedProbe(call.Method, call.Status == tape.OK) {
		return nil
	}
	s.activity.Note(call.Method)

	if s.started.IsZero() || call.Time.Before(s.started) {
		s.started = call.Time
	}

	it := r.items.at(int32(call.N))
	*it = newItem(call, s)
	// A tape that is still being recorded may have the answer by the time that it is read again.
	if call.N <= r.callsShelved || call.Answer.Line == nil {
		r.shelf.put(it, call)
	}
	if mcp.IsHousekeeping(call.Method) {
		r.housekeeping[it.n] = true
	}
	r.addPage(s, it, call)
	if earlier, repeats := s.polls.Add(it, call.Method, call.Params, call.Result); repeats {
		earlier.dropped = true
	}
	if call.From == tape.Server {
		r.server.numbers = append(r.server.numbers, it.n)
	} else {
		r.client.numbers = append(r.client.numbers, it.n)
	}
	return nil
}

func (r *reader) addUnselected(call *tape.Call) error {
	r.Note(call.Method, call.Params, call.Result)
	it := r.items.at(int32(call.N))
	*it = item{n: int32(call.N), session: r.sessionOf(call.Session).index}
	r.shelf.put(it, call)
	r.unselected = append(r.unselected, it.n)
	return nil
}

func (r *Run) skipProbes() {
	var withCalls []*session
	for _, s := range r.sessions {
		s.skipped = true
		if s.activity != (mcp.Activity{}) {
			withCalls = append(withCalls, s)
		}
	}
	for s := range mcp.SkipProbes(withCalls, func(s *session) mcp.Activity { return s.activity }) {
		s.skipped = false
	}
}

// inOrder returns the calls that are to be compared, session by session and then by time.
func (r *Run) inOrder(numbers []int32) []int32 {
	numbers = slices.DeleteFunc(numbers, func(n int32) bool {
		it := r.items.at(n)
		return it.dropped || r.sessions[it.session].skipped
	})
	slices.SortFunc(numbers, func(m, n int32) int {
		a, b := r.items.at(m), r.items.at(n)
		return cmp.Or(int(a.session-b.session), cmp.Compare(a.start, b.start), int(m-n))
	})
	return numbers
}
