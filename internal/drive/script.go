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

var errNotRequest = errors.New(`not a JSON-RPC request: it needs a "method"`)

// A Script is a tape, or JSON-RPC requests one a line.
type Script struct {
	// tape is set if the script is a tape. Otherwise steps yields each request as it is read.
	tape  *input.Tape
	steps <-chan step

	failed chan error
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
		file:         f,
		loader:       input.NewLoader(f.Source),
		steps:        make(chan step, 2), // the first request's send and await, which nobody takes yet
		firstRequest: make(chan struct{}),
	}
	r.asTape = r.loader.Handler()
	f.Convert = (&requestWrapper{used: map[string]bool{}, other: f.Convert}).convert

	script := &Script{steps: r.steps, failed: make(chan error, 1)}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer close(r.steps)
		if err := f.Read(input.Handler{KeepRelated: true, Line: r.addLine, Call: r.addCall}); err != nil {
			script.failed <- err
		}
	}()
	select {
	case <-r.firstRequest:
	case <-ended:
	}
	if r.hasRequests() {
		return script, nil
	}
	script.tape = r.loader.Tape()
	return script, script.Err()
}

// A scriptReader loads its input as a tape, unless and until it meets a bare request.
type scriptReader struct {
	file         *input.File
	loader       *input.Loader
	asTape       input.Handler
	steps        chan step
	firstRequest chan struct{} // closed at the first bare request
}

func (r *scriptReader) hasRequests() bool {
	select {
	case <-r.firstRequest:
		return true
	default:
		return false
	}
}

func (r *scriptReader) addLine(line *tape.Line, parts []tape.Part) error {
	switch {
	case line.Session != nil && line.Session.ID == scriptSession:
		if !r.hasRequests() {
			close(r.firstRequest)
		}
		return r.addRequest(parts[0])
	case r.hasRequests() || isDamagedRequest(line):
		return &tape.Error{File: r.file.Name, Line: line.Number, Err: cmp.Or(line.Damage, errNotRequest)}
	}
	return r.asTape.Line(line, parts)
}

func isDamagedRequest(line *tape.Line) bool {
	hasKey := func(key string) bool { return bytes.Contains(line.Raw, rawjson.Quote(key)) }
	return line.Damage != nil && hasKey("method") && !hasKey("msg")
}

func (r *scriptReader) addCall(call *tape.Call) error {
	if r.hasRequests() {
		return nil
	}
	return r.asTape.Call(call)
}

func (r *scriptReader) addRequest(part tape.Part) error {
	if part.Role != tape.Request && part.Role != tape.Notification {
		return &tape.Error{File: r.file.Name, Line: part.Line.Number, Err: errNotRequest}
	}
	if part.Call != nil {
		part.Call = new(*part.Call) // the reader goes on changing its own
	}
	r.steps <- step{send: []tape.Part{part}, scripted: true}
	if part.Role == tape.Request {
		r.steps <- step{await: part.Call}
	}
	return nil
}

// A requestWrapper turns bare requests into tape lines, and fills in jsonrpc and id.
type requestWrapper struct {
	other  func([]byte) ([][]byte, bool) // reads other tools' formats
	used   map[string]bool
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
		if id := []byte(strconv.Itoa(w.lastID)); !w.used[mcp.IDKey(id)] {
			return id
		}
	}
}

func prepend(object []byte, key string, value []byte) []byte {
	return slices.Concat(fmt.Appendf(nil, `{%q:%s,`, key, value), object[1:])
}
