package report

import (
	"fmt"
	"io"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A Document writes the JSON form of a timeline, {calls, sessions}. It streams the calls, and holds the sessions.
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
	if s := d.known[session]; s != nil {
		return s
	}
	s := &sessionJSON{ID: session.ID}
	if session.Header != nil {
		s.Header = *session.Header
	}
	if !at.IsZero() {
		s.Time = at.UTC().Format(tape.TimeLayout)
	}
	if d.known == nil {
		d.known = map[*tape.Session]*sessionJSON{}
	}
	d.known[session] = s
	d.sessions = append(d.sessions, s)
	return s
}

// Add takes one entry.
func (d *Document) Add(entry input.Entry) error {
	if entry.Call != nil {
		return d.addCall(entry.Call)
	}
	d.addLine(entry.Line)
	return nil
}

func (d *Document) addLine(line *tape.Line) {
	s := d.sessionOf(line.Session, line.Time)
	if line.End == nil {
		return
	}
	if line.End.Signal != "" {
		s.Signal = line.End.Signal
	} else {
		s.Exit = &line.End.Code
	}
}

func (d *Document) addCall(call *tape.Call) error {
	s := d.sessionOf(call.Session, call.Time)
	s.Note(call.Method, call.Params, call.Result)
	s.Calls++
	d.calls++
	separator := ","
	if d.calls == 1 {
		separator = `{"calls":[`
	}
	encoded, _ := call.MarshalJSON()
	_, err := fmt.Fprintf(UTF8Writer(d.Out), "%s\n%s", separator, encoded)
	return err
}

// Finish ends the document.
func (d *Document) Finish() error {
	opening := "\n"
	if d.calls == 0 {
		opening = `{"calls":[`
	}
	sessions := append([]*sessionJSON{}, d.sessions...) // [] rather than null
	_, err := fmt.Fprintf(UTF8Writer(d.Out), "%s],\"sessions\":%s}\n", opening, rawjson.Marshal(sessions))
	return err
}
