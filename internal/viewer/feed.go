package viewer

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

const maxGist = 200

// A feed is one tape, read for as long as it grows. The library's lock guards it.
type feed struct {
	key, name string
	source    input.Source
	started   time.Time
	// stream supplies a tape that is not a file; copy then keeps its bytes.
	stream io.Reader
	copy   lockedBuffer
	// hide, if set, hides the secrets in the label and gist of each call.
	hide func(string) string

	// hasServers means that a session has another name than firstServer.
	firstServer string
	hasServers  bool

	file    *input.File
	state   fs.FileInfo // of the file when reading began; set when reading ends
	reading bool
	problem string
	rows    []*row
	top     []*row // the rows without a parent
	calls   []*row // by number, from 1
	errors  int
	used    time.Time
	// isRecent means that it was running when it was first seen, or has started since.
	isRecent bool
	// flaw is as for report.FlawOf. It is not known before the recording has ended.
	flaw        string
	isFlawKnown bool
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

// reader reads what has been written so far.
func (b *lockedBuffer) reader() io.Reader {
	b.mu.Lock()
	defer b.mu.Unlock()
	return bytes.NewReader(b.data)
}

// reopen opens what the tape holds at this moment, for the packages that take a whole file.
func (f *feed) reopen(in input.Input) (*input.File, error) {
	in.Stdin = f.copy.reader()
	in.Follow = false
	in.Warn = nil
	in.Idle = nil
	in.Interrupted = nil
	return in.Open(f.source)
}

// withoutLock is the update for a feed that nothing else can reach.
func withoutLock(change func()) { change() }

// read fills the feed. Each change is made inside update.
func (f *feed) read(update func(change func())) error {
	file := f.file.ReaderAt()
	return f.file.Read(input.Handler{
		Line: func(line *tape.Line, parts []tape.Part) error {
			update(func() { f.addLine(line, parts, file) })
			return nil
		},
		Call: func(call *tape.Call) error {
			update(func() { f.endCall(call, file, false) })
			return nil
		},
		Dropped: func(call *tape.Call) error {
			update(func() { f.endCall(call, file, true) })
			return nil
		},
	})
}

// add appends r, under the call whose number is parent unless that is 0.
func (f *feed) add(r *row, parent int) {
	r.feed = f
	r.index = len(f.rows)
	r.gist = cutGist(r.gist)
	f.rows = append(f.rows, r)
	if parent > 0 {
		owner := f.calls[parent-1]
		r.depth = owner.depth + 1
		owner.children = append(owner.children, r)
	} else {
		f.top = append(f.top, r)
	}
}

// cutGist returns a copy, so that a row does not keep a whole payload in memory.
func cutGist(gist string) string {
	start := gist[:min(len(gist), maxGist+utf8.UTFMax)]
	marked := strings.ToValidUTF8(start, "\ufffd") // Head would drop a byte that is not UTF-8
	return strings.Clone(term.Head(marked, maxGist))
}

// shown applies hide. It must come before cutGist, since half of a secret is not recognized.
func (f *feed) shown(text string) string {
	if f.hide == nil {
		return text
	}
	return f.hide(text)
}

func (f *feed) addLine(line *tape.Line, parts []tape.Part, file io.ReaderAt) {
	if len(parts) == 0 {
		f.addNote(line, file)
	}
	for _, part := range parts {
		f.addPart(line, part, file)
	}
}

func (f *feed) addPart(line *tape.Line, part tape.Part, file io.ReaderAt) {
	call := part.Call
	lacksRequest := part.Role == tape.Answer && call.N > len(f.calls)
	switch {
	case part.Role == tape.Request || lacksRequest:
		f.addCall(call, file)
	case part.Role == tape.Answer && call.Status == tape.Cancelled:
		f.calls[call.N-1].call = tape.Shelve(call, file) // the call ended before this answer came
	case part.Role == tape.Notification && part.Msg != nil:
		m := mcp.Parse(part.Msg)
		r := &row{kind: kindNotification, label: m.Label(), gist: mcp.Gist(m.Method, m.Params)}
		r.setLine(line, tape.Mark(part, file))
		parent := 0
		if call != nil {
			parent = call.N
		}
		f.add(r, parent)
	case part.Role == tape.Malformed:
		r := &row{kind: kindStray, label: "not JSON-RPC", gist: string(part.Msg)}
		r.setLine(line, tape.Mark(part, file))
		f.add(r, 0)
	}
}

func (r *row) setLine(line *tape.Line, mark tape.Bookmark) {
	r.session = line.Session
	r.from = line.From
	r.at = line.Time
	r.line = mark
}

// addNote adds a line that holds no message.
func (f *feed) addNote(line *tape.Line, file io.ReaderAt) {
	r := noteOn(line)
	if r == nil {
		return
	}
	r.setLine(line, tape.Mark(tape.Part{Line: line}, file))
	f.add(r, 0)
	if line.Header != nil {
		f.firstServer = cmp.Or(f.firstServer, r.server())
		f.hasServers = f.hasServers || r.server() != f.firstServer
	}
	startsStream := f.source.Path == "" && len(f.rows) == 1
	if startsStream && line.Header != nil {
		f.name = cmp.Or(line.Header.Name, f.name)
	}
}

// noteOn returns the row for a line that holds no message, or nil if the line is not worth showing.
func noteOn(line *tape.Line) *row {
	if errors.Is(line.Damage, tape.ErrConflict) {
		return &row{kind: kindStray, label: "merge conflict", gist: string(line.Raw)}
	}
	if line.Damage != nil {
		return &row{kind: kindStray, label: "damaged line", gist: string(line.Raw)}
	}
	if header := line.Header; header != nil {
		server := cmp.Or(header.URL, strings.Join(header.Command, " "))
		return &row{kind: kindSession, label: cmp.Or(header.Name, "session"), gist: server}
	}
	note := report.NoteOn(line)
	if note.Label == "" {
		return nil
	}
	kind := kindNote
	if note.Unusual {
		kind = kindStray
	}
	return &row{kind: kind, label: note.Label, gist: note.Text}
}

func (f *feed) addCall(call *tape.Call, file io.ReaderAt) {
	r := &row{
		session: call.Session,
		kind:    kindCall,
		from:    call.From,
		at:      call.Time,
		label:   cmp.Or(f.shown(call.Label), "(request missing)"),
		gist:    f.shown(mcp.Gist(call.Method, call.Params)),
		n:       call.N,
		method:  call.Method,
		waiting: true,
		sample:  report.SampleOf(call),
		call:    tape.Shelve(call, file),
	}
	if call.Method == mcp.CallTool {
		r.tool = call.Name
	}
	f.calls = append(f.calls, r)
	f.add(r, call.Parent)
}

func (f *feed) endCall(call *tape.Call, file io.ReaderAt, dropped bool) {
	r := f.calls[call.N-1]
	r.waiting = false
	r.dropped = dropped
	r.sample = report.SampleOf(call)
	r.call = tape.Shelve(call, file)
	if call.Status.IsError() {
		r.gist = cutGist(f.shown(mcp.ErrorText(call.Result, call.Error)))
		f.errors++
	}
}
