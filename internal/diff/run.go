// Package diff compares two recorded runs, call by call.
package diff

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A Run is a tape's calls, reduced to what aligning them takes. Payloads stay in its file.
type Run struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	mcp.Peers
	Calls int `json:"calls"`

	file     string
	sessions map[*tape.Session]*session
	// The client's calls and the server's are aligned apart, since how they interleave is chance.
	client, server []*item
}

type session struct {
	*tape.Session
	index    int
	rules    []*tape.Line
	portable subst.Table
	activity mcp.Activity
	polls    mcp.Polls[*item]
	// skipped means that it holds only a probe, and another session holds more.
	skipped bool
}

// An item is one call, with hashes that decide most comparisons without its payloads.
type item struct {
	call                   tape.Shelved
	session                *session
	label, request, answer uint64
	start, end             int64 // in microseconds, or else line numbers
	n                      int32
	// literal means that equal hashes are enough: no directory was replaced to make them.
	literal, dropped bool
}

func (it *item) sameHashes(other *item) bool {
	return it.request == other.request && it.answer == other.answer
}

func (it *item) overlaps(other *item) bool {
	return it.session == other.session && it.start < other.end && other.start < it.end
}

var seed = maphash.MakeSeed()

// Read reads a run. The file must stay open while the Run is in use.
func Read(f *input.File) (*Run, error) {
	r := &Run{file: f.Name, sessions: map[*tape.Session]*session{}}
	file := f.ReaderAt()
	err := f.Read(input.Handler{
		Line: func(line *tape.Line, _ []tape.Part) error {
			if line.Session != nil && (line.Rule != nil || line.Header != nil) {
				if s := r.sessionOf(line.Session); line.Rule != nil {
					s.rules = append(s.rules, line.WithRaw(bytes.Clone(line.Raw)))
				}
			}
			return nil
		},
		Call:    func(call *tape.Call) error { return r.add(call, file) },
		Dropped: func(call *tape.Call) error { r.Note(call.Method, call.Params, call.Result); return nil },
	})
	r.skipProbes()
	r.client = inOrder(r.client)
	r.server = inOrder(r.server)
	r.Calls = len(r.client) + len(r.server)
	return r, err
}

func (r *Run) sessionOf(recorded *tape.Session) *session {
	if s := r.sessions[recorded]; s != nil {
		return s
	}
	s := &session{Session: recorded, index: len(r.sessions)}
	s.portable.AddDir(input.Cwd(recorded), subst.StableCwd)
	r.sessions[recorded] = s
	if s.index == 0 {
		r.ID = recorded.ID
		r.Name = cmp.Or(recorded.Header, &tape.Header{}).Name
	}
	return s
}

func (r *Run) add(call *tape.Call, file io.ReaderAt) error {
	if line := input.Omitted(call); line != nil {
		return input.OmittedError(r.file, line)
	}
	s := r.sessionOf(call.Session)
	r.Note(call.Method, call.Params, call.Result)
	isKeepAlive := call.From == tape.Server && call.Method == mcp.Ping
	if isKeepAlive || mcp.IsFailedProbe(call.Method, call.Status == tape.OK) {
		return nil
	}
	s.activity.Note(call.Method)

	it := &item{call: tape.Shelve(call, file), session: s, n: int32(call.N), literal: true}
	it.start, it.end = spanOf(call)
	it.hash(trimmed(call))
	if earlier, repeats := s.polls.Add(it, call.Method, call.Params, call.Result); repeats {
		earlier.dropped = true
	}
	if call.From == tape.Server {
		r.server = append(r.server, it)
	} else {
		r.client = append(r.client, it)
	}
	return nil
}

// trimmed leaves out who the client is, which the report's header shows, and an answer that came too late to matter.
func trimmed(call *tape.Call) *tape.Call {
	if call.Method != mcp.Initialize && call.Status.IsAnswered() {
		return call
	}
	less := *call
	less.Params = rawjson.Delete(call.Params, "clientInfo")
	if !call.Status.IsAnswered() {
		less.Result, less.Error = nil, nil
	}
	return &less
}

func (it *item) hash(call *tape.Call) {
	label, params := call.Label, call.Params
	if cwd := input.Cwd(call.Session); len(cwd) > 1 {
		// Search for the folder's own name alone, since the separators before it may be escaped.
		step := []byte(cwd[strings.LastIndexAny(cwd, `/\`)+1:])
		if bytes.Contains(params, step) {
			label = it.session.portable.Text(label)
			params = it.session.portable.JSON(params)
			it.literal = false
		}
	}
	it.label = maphash.String(seed, label)
	it.request = it.label + compare.NewRequest(params).Hash()
	it.answer = maphash.Comparable(seed, [3]uint64{
		maphash.Bytes(seed, call.Result),
		maphash.Bytes(seed, call.Error),
		maphash.String(seed, string(call.Status)),
	})
}

func spanOf(call *tape.Call) (start, end int64) {
	first := cmp.Or(call.Request.Line, call.Answer.Line)
	position := func(line *tape.Line) int64 {
		if first.Time.IsZero() {
			return int64(line.Number)
		}
		return line.Time.UnixMicro()
	}
	if call.Answer.Line == nil {
		return position(first), math.MaxInt64
	}
	return position(first), position(call.Answer.Line)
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

// inOrder returns the items that are to be compared, session by session and then by time.
func inOrder(items []*item) []*item {
	items = slices.DeleteFunc(items, func(it *item) bool { return it.dropped || it.session.skipped })
	slices.SortFunc(items, func(a, b *item) int {
		return cmp.Or(a.session.index-b.session.index, cmp.Compare(a.start, b.start), int(a.n-b.n))
	})
	return items
}
