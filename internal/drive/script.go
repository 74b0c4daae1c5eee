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
	// Tape is set if the script is a tape. Otherwise Plan runs each request as it is read.
	Tape *input.Tape
	Plan *Plan

	failed chan error
}

// Err returns the fault that ended a Plan's requests early, if any.
func (s *Script) Err() error {
	select {
	case err := <-s.failed:
		return err
	default:
		return nil
	}
}

// ReadScript reads f until it knows which kind of script it is.
func ReadScript(f *input.File) (*Script, error) {
	steps := make(chan step, 2)
	s := &Script{failed: make(chan error, 1)}
	isBare, ended := make(chan struct{}), make(chan struct{})
	loader := input.NewLoader(f.Source)
	handler := loader.Handler()
	loadLine, bare := handler.Line, false
	handler.Line = func(line *tape.Line, parts []tape.Part) error {
		switch {
		case line.Session != nil && line.Session.ID == scriptSession:
			if !bare {
				bare = true
				close(isBare)
			}
			return addScripted(steps, f, parts[0])
		case bare || (line.Damage != nil && bytes.Contains(line.Raw, []byte(`"method"`)) && !bytes.Contains(line.Raw, []byte(`"msg"`))):
			return &tape.Error{File: f.Name, Line: line.Number, Err: cmp.Or(line.Damage, errNotRequest)}
		}
		return loadLine(line, parts)
	}
	loadCall := handler.Call
	handler.Call = func(call *tape.Call) error {
		if bare {
			return nil
		}
		return loadCall(call)
	}
	f.Convert = (&requestWrapper{used: map[string]bool{}, other: f.Convert}).convert
	go func() {
		if err := f.Read(handler); err != nil {
			s.failed <- err
		}
		close(steps)
		close(ended)
	}()
	select {
	case <-isBare:
	case <-ended:
	}
	select {
	case <-isBare:
		s.Plan = &Plan{script: steps}
		return s, nil
	default:
		s.Tape = loader.Tape()
		return s, s.Err()
	}
}

func addScripted(steps chan<- step, f *input.File, part tape.Part) error {
	if part.Role != tape.Request && part.Role != tape.Notification {
		return &tape.Error{File: f.Name, Line: part.Line.Number, Err: errNotRequest}
	}
	if part.Call != nil {
		recorded := *part.Call // the reader goes on changing its own
		part.Call = &recorded
	}
	if steps <- (step{send: []tape.Part{part}, scripted: true}); part.Role == tape.Request {
		steps <- step{await: part.Call}
	}
	return nil
}

// A requestWrapper turns bare requests into tape lines, and fills in jsonrpc and id.
type requestWrapper struct {
	other  func([]byte) ([][]byte, bool)
	used   map[string]bool
	lastID int
}

func (w *requestWrapper) convert(raw []byte) ([][]byte, bool) {
	m := mcp.Parse(raw)
	switch {
	case bytes.HasPrefix(raw, []byte("#")):
		return nil, true
	case m.Kind == mcp.Malformed && w.other != nil:
		return w.other(raw)
	case m.Kind == mcp.Malformed:
		return nil, false
	case m.ID == nil && !mcp.IsNotification(m.Method):
		for w.lastID++; w.used[mcp.IDKey([]byte(strconv.Itoa(w.lastID)))]; {
			w.lastID++
		}
		m.ID = []byte(strconv.Itoa(w.lastID))
		raw = prepend(raw, "id", m.ID)
	}
	if w.used[mcp.IDKey(m.ID)] = true; rawjson.Get(raw, "jsonrpc") == nil {
		raw = prepend(raw, "jsonrpc", []byte(`"2.0"`))
	}
	return [][]byte{wrap(raw)}, true
}

func prepend(object []byte, key string, value []byte) []byte {
	return slices.Concat(fmt.Appendf(nil, `{%q:%s,`, key, value), object[1:])
}

func wrap(msg []byte) []byte {
	return fmt.Appendf(nil, `{"session":%q,"from":"client","msg":%s}`, scriptSession, msg)
}
