package report

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A Document writes {calls, sessions}, each call as it comes.
type Document struct {
	Out      io.Writer
	sessions []*sessionJSON
	known    map[*tape.Session]*sessionJSON
	calls    int
}

type sessionJSON struct {
	ID string `json:"id"`
	tape.Header
	Time string `json:"time,omitempty"`
	mcp.Peers
	Calls  int    `json:"calls"`
	Exit   *int   `json:"exit,omitempty"`
	Signal string `json:"signal,omitempty"`
}

func (d *Document) sessionOf(session *tape.Session, at time.Time) *sessionJSON {
	s := d.known[session]
	if s == nil {
		s = &sessionJSON{ID: session.ID, Header: *cmp.Or(session.Header, &tape.Header{})}
		if !at.IsZero() {
			s.Time = at.UTC().Format(tape.TimeLayout)
		}
		if d.known == nil {
			d.known = map[*tape.Session]*sessionJSON{}
		}
		d.known[session], d.sessions = s, append(d.sessions, s)
	}
	return s
}

// Add takes one entry.
func (d *Document) Add(entry input.Entry) error {
	call := entry.Call
	if call == nil {
		if s, end := d.sessionOf(entry.Line.Session, entry.Line.Time), entry.Line.End; end != nil && end.Signal != "" {
			s.Signal = end.Signal
		} else if end != nil {
			s.Exit = &end.Code
		}
		return nil
	}
	s := d.sessionOf(call.Session, call.Time)
	s.Note(call.Method, call.Params, call.Result)
	s.Calls++
	separator := ","
	if d.calls++; d.calls == 1 {
		separator = `{"calls":[`
	}
	encoded, _ := call.MarshalJSON()
	_, err := fmt.Fprintf(d.Out, "%s\n%s", separator, encoded)
	return err
}

// Finish ends the document.
func (d *Document) Finish() error {
	opening := "\n"
	if d.calls == 0 {
		opening = `{"calls":[`
	}
	_, err := fmt.Fprintf(d.Out, "%s],\"sessions\":%s}\n", opening, rawjson.Marshal(append([]*sessionJSON{}, d.sessions...)))
	return err
}
