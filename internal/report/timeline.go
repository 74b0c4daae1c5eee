package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

const (
	defaultColumns = 160
	// fixedColumns is what the number, time, latency and status take.
	fixedColumns = 44
)

// A Timeline prints a line for each call and for each line of other output.
type Timeline struct {
	Out term.Screen
	// CallsOnly leaves out stderr and stray stdout.
	CallsOnly bool

	current *tape.Session
	starts  map[*tape.Session]time.Time
	calls   int
	errors  int
	pending int
}

// Add prints one entry.
func (t *Timeline) Add(entry input.Entry) {
	if call := entry.Call; call != nil {
		t.calls++
		if call.Status.IsError() {
			t.errors++
		} else if call.Status == tape.NoAnswer {
			t.pending++
		}
		t.printCall(call, string(call.Status))
		return
	}
	line := entry.Line
	if note := NoteOn(line); line.Header != nil {
		t.enter(line.Session, line.Time)
	} else if note.Label != "" && (!t.CallsOnly || line.End != nil) {
		t.printNote(line, note)
	}
}

// A Note is what a timeline says of a line without a message. It has no Label if there is nothing to say.
type Note struct {
	Label, Text string
	Unusual     bool
}

// NoteOn describes a line that has no message.
func NoteOn(line *tape.Line) Note {
	switch {
	case line.End != nil && line.Session.Header != nil && line.Session.Header.Transport == "http":
	case line.End != nil:
		return Note{"end", "the server " + line.End.Describe(), *line.End != tape.End{}}
	case line.Omitted != "":
		return Note{"left out", line.Omitted, true}
	case line.HTTP != nil && line.From == tape.Server && (line.Text != nil || line.HTTP.Status >= 400):
		return Note{fmt.Sprintf("HTTP %d", line.HTTP.Status), string(line.Text), true}
	case line.Text != nil:
		return Note{map[tape.Side]string{tape.Stderr: "stderr", tape.Server: "stdout", tape.Client: "client"}[line.From], string(line.Text), line.From != tape.Stderr}
	}
	return Note{}
}

// Waiting prints a call that has no answer yet.
func (t *Timeline) Waiting(call *tape.Call) { t.printCall(call, "waiting") }

// Finish prints the totals.
func (t *Timeline) Finish() {
	totals := term.Count(t.calls, "call") + ", " + term.Count(t.errors, "error")
	if t.pending > 0 {
		totals += fmt.Sprintf(", %d without an answer", t.pending)
	}
	t.Out.Line("%s", t.Out.Paint(term.Dim, totals))
}

func (t *Timeline) columns() int { return max(cmp.Or(t.Out.Columns, defaultColumns), fixedColumns+16) }

// enter prints a heading whenever the session changes, and returns the time since its start.
func (t *Timeline) enter(session *tape.Session, at time.Time) string {
	start, seen := t.starts[session]
	if !seen {
		if t.starts == nil {
			t.starts = map[*tape.Session]time.Time{}
		}
		start, t.starts[session] = at, at
	}
	if session != t.current {
		t.current = session
		t.Out.Line("%s", t.Out.Paint(term.Bold, term.Clip(heading(session, start, seen), t.columns())))
	}
	if at.IsZero() || start.IsZero() {
		return ""
	}
	return fmt.Sprintf("%.3fs", at.Sub(start).Seconds())
}

func heading(session *tape.Session, start time.Time, again bool) string {
	fields := []string{strings.TrimSpace("session " + session.ID)}
	header := cmp.Or(session.Header, &tape.Header{})
	if fields = append(fields, header.Name); !again {
		if !start.IsZero() {
			fields = append(fields, start.Local().Format(time.DateTime))
		}
		fields = append(fields, cmp.Or(header.URL, strings.Join(header.Command, " ")))
	}
	return strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), "  ")
}

// statusColor returns the color that a status is shown in.
func statusColor(status tape.Status) term.Color {
	switch {
	case status == tape.OK:
		return term.Green
	case status.IsError():
		return term.Red
	}
	return term.Yellow
}

func (t *Timeline) printCall(call *tape.Call, status string) {
	since := t.enter(call.Session, call.Time)
	label, room := cmp.Or(call.Label, "(request missing)"), t.columns()-fixedColumns
	if call.From == tape.Server {
		label = "← " + label
	}
	label = term.Clip(label, room)
	detail, color := mcp.Gist(call.Method, call.Params), term.Dim
	if call.Status.IsError() {
		detail, color = mcp.ErrorText(call.Result, call.Error), term.Red
	}
	if room -= term.Width(label) + 1; room < 8 {
		detail = ""
	}
	t.Out.Line("%5d %10s %8s  %s  %s %s", call.N, since, term.Milliseconds(term.LatencyOf(call.Latency, call.Timed)),
		t.Out.Paint(statusColor(call.Status), term.Pad(term.Clip(status, 14), 14)), label, t.Out.Paint(color, term.Clip(detail, room)))
}

func (t *Timeline) printNote(line *tape.Line, note Note) {
	since, text, color := t.enter(line.Session, line.Time), note.Text, term.Dim
	if note.Unusual {
		color = term.Yellow
	}
	if t.Out.Columns > 0 {
		text = term.Clip(text, t.columns()-fixedColumns)
	}
	t.Out.Line("%5s %10s %8s  %s", "", since, "", t.Out.Paint(color, term.Pad(note.Label, 14)+"  "+term.Safe(text)))
}
