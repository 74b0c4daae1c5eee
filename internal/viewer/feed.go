// Package viewer shows tapes in a browser: served live, or as one offline file.
// The page only draws; pairing, selection, statistics and comparison are done here.
package viewer

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

const maxGist = 200

// The kinds of row.
const (
	kindCall    = "call"
	kindNotice  = "notification"
	kindSession = "session"
	kindNote    = "note"
	kindStray   = "stray"
)

// A row is one line of the page's table. Payloads stay in the tape.
type row struct {
	feed     *feed
	kind     string
	from     tape.Side
	at       time.Time
	label    string
	gist     string
	children []*row

	// For a call.
	n            int
	method, tool string
	sample       report.Sample
	waiting      bool
	hidden       bool // --select has dropped it
	call         tape.Shelved

	line   tape.Bookmark // for the other kinds
	index  int           // in the feed's rows
	parent *row
	// matched is what the search with this number found, once the call has ended.
	searched int
	matched  bool
}

// A feed is one tape, read for as long as it grows. The library's lock guards it.
type feed struct {
	key, name string
	source    input.Source
	started   time.Time
	// stream supplies a tape that is not a file; copy then keeps its bytes.
	stream io.Reader
	copy   lockedBuffer

	file    *input.File
	state   fs.FileInfo // of the file, when it had been read to its end
	reading bool
	problem string
	rows    []*row
	top     []*row // the rows without a parent
	calls   []*row // by number, from 1
	errors  int
	used    time.Time
	// isRecent means that it was running when it was first seen, or has started since.
	isRecent bool
}

type lockedBuffer struct {
	mu   sync.Mutex
	data []byte
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.data = append(b.data, p...)
	return len(p), nil
}

// reopen reads the tape anew as it stands, for the packages that take a whole file.
func (f *feed) reopen(in input.Input) (*input.File, error) {
	f.copy.mu.Lock()
	defer f.copy.mu.Unlock()
	in.Stdin, in.Follow, in.Warn, in.Idle, in.Interrupted = bytes.NewReader(f.copy.data), false, nil, nil, nil
	return in.Open(f.source)
}

// read fills the feed. Each change is made inside locked.
func (f *feed) read(locked func(func())) error {
	shelf := f.file.Shelf()
	ended := func(kept bool) func(*tape.Call) error {
		return func(call *tape.Call) error {
			locked(func() { f.end(call, shelf, kept) })
			return nil
		}
	}
	return f.file.Read(input.Handler{Call: ended(true), Dropped: ended(false), Line: func(line *tape.Line, parts []tape.Part) error {
		locked(func() { f.addLine(line, parts, shelf) })
		return nil
	}})
}

func (f *feed) add(r *row, parent int) {
	r.feed, r.index, f.rows = f, len(f.rows), append(f.rows, r)
	if r.gist = strings.Clone(term.Head(r.gist, maxGist)); parent > 0 {
		r.parent = f.calls[parent-1]
		r.parent.children = append(r.parent.children, r)
	} else {
		f.top = append(f.top, r)
	}
}

func (f *feed) addLine(line *tape.Line, parts []tape.Part, shelf io.ReaderAt) {
	for _, part := range parts {
		switch call := part.Call; {
		case part.Role == tape.Request || (part.Role == tape.Answer && call.N > len(f.calls)):
			f.addCall(call, shelf)
		case part.Role == tape.Answer && call.Status == tape.Cancelled:
			f.calls[call.N-1].call = tape.Shelve(call, shelf)
		case part.Role == tape.Notification && part.Msg != nil:
			m, parent := mcp.Parse(part.Msg), 0
			if call != nil {
				parent = call.N
			}
			f.add(&row{kind: kindNotice, from: line.From, at: line.Time, label: m.Label(), gist: mcp.Gist(m.Method, m.Params), line: tape.Mark(part, shelf)}, parent)
		case part.Role == tape.Malformed:
			f.add(&row{kind: kindStray, from: line.From, at: line.Time, label: "not JSON-RPC", gist: string(part.Msg), line: tape.Mark(part, shelf)}, 0)
		}
	}
	if len(parts) > 0 {
		return
	}
	if r := noteOn(line); r != nil {
		r.from, r.at, r.line = line.From, line.Time, tape.Mark(tape.Part{Line: line}, shelf)
		if f.add(r, 0); line.Header != nil && f.source.Path == "" && len(f.rows) == 1 {
			f.name = cmp.Or(line.Header.Name, f.name)
		}
	}
}

func noteOn(line *tape.Line) *row {
	switch {
	case line.Damage != nil:
		return &row{kind: kindStray, label: "damaged line", gist: string(line.Raw)}
	case line.Header != nil:
		return &row{kind: kindSession, label: cmp.Or(line.Header.Name, "session"), gist: cmp.Or(line.Header.URL, strings.Join(line.Header.Command, " "))}
	}
	note := report.NoteOn(line)
	if note.Label == "" {
		return nil
	}
	return &row{kind: map[bool]string{false: kindNote, true: kindStray}[note.Unusual], label: note.Label, gist: note.Text}
}

func (f *feed) addCall(call *tape.Call, shelf io.ReaderAt) {
	r := &row{
		kind: kindCall, from: call.From, at: call.Time, label: cmp.Or(call.Label, "(request missing)"), gist: mcp.Gist(call.Method, call.Params),
		n: call.N, method: call.Method, waiting: true, sample: report.SampleOf(call), call: tape.Shelve(call, shelf),
	}
	if call.Method == mcp.CallTool {
		r.tool = call.Name
	}
	f.calls = append(f.calls, r)
	f.add(r, call.Parent)
}

func (f *feed) end(call *tape.Call, shelf io.ReaderAt, kept bool) {
	r := f.calls[call.N-1]
	r.waiting, r.hidden, r.sample, r.call = false, !kept, report.SampleOf(call), tape.Shelve(call, shelf)
	if call.Status.IsError() {
		r.gist = strings.Clone(term.Head(mcp.ErrorText(call.Result, call.Error), maxGist))
		f.errors++
	}
}

// status is what the page calls the state of a call.
func (r *row) status() string {
	if r.waiting && r.sample.Status != tape.Open {
		return "waiting"
	}
	return string(r.sample.Status)
}

// key names a row in a link: a call by its number, which every command knows it by.
func (r *row) key() string {
	if r.kind == kindCall {
		return r.feed.key + "/" + strconv.Itoa(r.n)
	}
	return r.feed.key + "/line" + strconv.Itoa(r.index)
}
