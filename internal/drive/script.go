package drive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// scriptSession is the session id under which bare requests pass through the tape reader.
const scriptSession = "(script)"

var (
	errNotRequest  = errors.New(`not a JSON-RPC request: it needs a "method"`)
	errRuleTooLate = errors.New("a rule must come before the requests")
	errUnknownLine = errors.New(`skipped, since it is neither a request with a "method" nor a line of a tape`)
)

// A Script is a tape, JSON-RPC requests one a line, or a tape with such requests appended.
type Script struct {
	// tape is nil if the script has only requests. Then steps yields each as it is read.
	tape     *input.Tape
	appended []step
	steps    <-chan step
	isLive   bool // the next request may be long in coming
	// skipped names the first line of an unknown kind, which may be a mistyped request.
	skipped error

	failed chan error
}

// hasUnsent reports whether a request is left after the playing has ended.
func (s *Script) hasUnsent() bool {
	for !s.isLive || len(s.steps) > 0 {
		next, isLeft := <-s.steps
		if !isLeft || next.send != nil {
			return isLeft
		}
	}
	return false
}

// Err returns the fault that ended the requests early, if any.
func (s *Script) Err() error {
	select {
	case err := <-s.failed:
		return err
	default:
		return nil
	}
}

// ReadScript reads f until it knows which kind of script it is. A tape is read to
// its end. Requests go on being read in the background, so a person can type them.
func ReadScript(f *input.File) (*Script, error) {
	r := &scriptReader{
		file:      f,
		loader:    input.NewLoader(f.Source),
		wrapper:   &requestWrapper{onTape: map[string]bool{}, used: map[string]bool{}, other: f.Convert},
		steps:     make(chan step, 2), // the first request's send and await, which nobody takes yet
		streaming: make(chan struct{}),
	}
	r.asTape = r.loader.Handler()
	f.Convert = r.wrapper.convert

	script := &Script{steps: r.steps, isLive: f.IsLive(), failed: make(chan error, 1)}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer close(r.steps)
		if err := f.Read(input.Handler{KeepRelated: true, Line: r.addLine, Call: r.addCall}); err != nil {
			script.failed <- err
		}
	}()
	select {
	case <-r.streaming:
		script.skipped = r.skipped
		return script, nil
	case <-ended:
	}
	script.skipped = r.skipped
	if r.hasRequests && !r.hasTape {
		return script, nil
	}
	script.tape = r.loader.Tape()
	script.appended = r.appended
	return script, script.Err()
}

// A scriptReader loads the tape that its input starts with, if any, and makes steps of the bare requests.
type scriptReader struct {
	file    *input.File
	loader  *input.Loader
	asTape  input.Handler
	wrapper *requestWrapper

	hasTape, hasRequests bool
	skipped              error
	appended             []step
	steps                chan step
	streaming            chan struct{} // closed at the first bare request, if no tape came before it
}

func (r *scriptReader) addLine(line *tape.Line, parts []tape.Part) error {
	switch {
	case isScriptSession(line.Session) && len(parts) > 0:
		return r.addRequest(parts[0])
	case r.hasRequests && line.Rule != nil:
		return &tape.Error{File: r.file.Name, Line: line.Number, Err: errRuleTooLate}
	case r.hasRequests || isDamagedRequest(line):
		return &tape.Error{File: r.file.Name, Line: line.Number, Err: cmp.Or(line.Damage, errNotRequest)}
	case line.Session == nil && line.Damage == nil && r.skipped == nil:
		r.skipped = &tape.Error{File: r.file.Name, Line: line.Number, Err: errUnknownLine}
	}
	r.hasTape = r.hasTape || line.Session != nil
	for _, part := range parts {
		if part.Role == tape.Request && line.From == tape.Client {
			r.wrapper.onTape[mcp.IDKey(part.Call.ID)] = true
		}
	}
	return r.asTape.Line(line, parts)
}

func isScriptSession(session *tape.Session) bool {
	return session != nil && session.ID == scriptSession
}

func isDamagedRequest(line *tape.Line) bool {
	hasKey := func(key string) bool { return bytes.Contains(line.Raw, rawjson.Quote(key)) }
	return line.Damage != nil && hasKey("method") && !hasKey("msg")
}

func (r *scriptReader) addCall(call *tape.Call) error {
	if isScriptSession(call.Session) {
		return nil
	}
	return r.asTape.Call(call)
}

func (r *scriptReader) addRequest(part tape.Part) error {
	if !r.hasRequests && !r.hasTape {
		close(r.streaming)
	}
	r.hasRequests = true
	if part.Role != tape.Request && part.Role != tape.Notification {
		return &tape.Error{File: r.file.Name, Line: part.Line.Number, Err: errNotRequest}
	}
	if part.Call != nil {
		part.Call = new(*part.Call) // the reader goes on changing its own
	}
	r.addStep(step{send: []tape.Part{part}, scripted: true})
	if part.Role == tape.Request {
		r.addStep(step{await: part.Call})
	}
	return nil
}

func (r *scriptReader) addStep(s step) {
	if r.hasTape {
		r.appended = append(r.appended, s)
	} else {
		r.steps <- s
	}
}

// A requestWrapper turns bare requests into tape lines, and fills in jsonrpc and id.
type requestWrapper struct {
	other  func([]byte) ([][]byte, bool) // reads other tools' formats
	onTape map[string]bool               // the ids of the tape that the requests follow
	used   map[string]bool               // those of the requests
	lastID int
}

func (w *requestWrapper) convert(raw []byte) ([][]byte, bool) {
	if bytes.HasPrefix(raw, []byte("#")) {
		return nil, true
	}
	m := mcp.Parse(raw)
	if m.Kind == mcp.Malformed {
		return w.other(raw)
	}
	if m.ID == nil && !mcp.IsNotification(m.Method) {
		m.ID = w.unusedID()
		raw = prepend(raw, "id", m.ID)
	} else if m.Kind == mcp.Request && w.onTape[mcp.IDKey(m.ID)] {
		m.ID = w.unusedID()
		raw = rawjson.Set(raw, m.ID, "id")
	}
	w.used[mcp.IDKey(m.ID)] = true
	if rawjson.Get(raw, "jsonrpc") == nil {
		raw = prepend(raw, "jsonrpc", []byte(`"2.0"`))
	}
	line := fmt.Appendf(nil, `{"session":%q,"from":"client","msg":%s}`, scriptSession, raw)
	return [][]byte{line}, true
}

func (w *requestWrapper) unusedID() []byte {
	for {
		w.lastID++
		id := []byte(strconv.Itoa(w.lastID))
		if key := mcp.IDKey(id); !w.used[key] && !w.onTape[key] {
			return id
		}
	}
}

func prepend(object []byte, key string, value []byte) []byte {
	return slices.Concat(fmt.Appendf(nil, `{%q:%s,`, key, value), object[1:])
}
