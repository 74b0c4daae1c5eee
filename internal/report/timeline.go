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

// The widths of a timeline, in columns.
const (
	timelineDefaultWidth = 160
	timelineFixedWidth   = 44 // the number, time, latency and status
	timelineMinWidth     = timelineFixedWidth + 16
	timelineStatusWidth  = 14
	timelineMinDetail    = 8
)

// timelineLongestGap is the silence after which another server is taken for a part of another run.
const timelineLongestGap = time.Minute

// A Timeline prints a line for each call and for each line of other output.
type Timeline struct {
	Out term.Screen
	// CallsOnly leaves out stderr and stray stdout.
	CallsOnly bool

	// current has, by the server's name, the session that its last line was from.
	current map[string]*tape.Session
	starts  map[*tape.Session]time.Time
	// last is the session of the last line, and lastTime that line's time.
	last     *tape.Session
	lastTime time.Time

	calls   int
	errors  int
	pending int
}

// Add prints one entry.
func (t *Timeline) Add(entry input.Entry) {
	if entry.Call != nil {
		t.addCall(entry.Call)
	} else {
		t.addLine(entry.Line)
	}
}

func (t *Timeline) addCall(call *tape.Call) {
	t.calls++
	if call.Status.IsError() {
		t.errors++
	} else if call.Status == tape.NoAnswer {
		t.pending++
	}
	t.printCall(call, string(call.Status))
}

func (t *Timeline) addLine(line *tape.Line) {
	if line.Header != nil {
		t.enterSession(line.Session, line.Time)
		return
	}
	if t.CallsOnly && line.End == nil {
		return
	}
	if note := NoteOn(line); note.Label != "" {
		t.printNote(line, note)
	}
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

func (t *Timeline) columns() int {
	return max(cmp.Or(t.Out.Columns, timelineDefaultWidth), timelineMinWidth)
}

// serverPrefix names a line's server, once the tape has shown more than one.
func (t *Timeline) serverPrefix(session *tape.Session) string {
	if len(t.current) < 2 {
		return ""
	}
	return cmp.Or(session.Name(), "(no name)") + ": "
}

// enterSession prints a heading whenever a server's session changes, and returns the time since its start.
func (t *Timeline) enterSession(session *tape.Session, at time.Time) string {
	start, seen := t.starts[session]
	if !seen {
		if t.starts == nil {
			t.starts = map[*tape.Session]time.Time{}
			t.current = map[string]*tape.Session{}
		}
		start = t.startFor(session, at)
		t.starts[session] = start
	}
	t.last = session
	t.lastTime = at
	if session != t.current[session.Name()] {
		t.current[session.Name()] = session
		heading := term.Clip(sessionHeading(session, at, seen), t.columns())
		t.Out.Line("%s", t.Out.Paint(term.Bold, heading))
	}
	if at.IsZero() || start.IsZero() {
		return ""
	}
	return fmt.Sprintf("%.3fs", at.Sub(start).Seconds())
}

// startFor returns the time that a new session's times count from. The servers of one run share a clock.
func (t *Timeline) startFor(session *tape.Session, at time.Time) time.Time {
	hasServers := len(t.current) > 1 || (t.last != nil && t.last.Name() != session.Name())
	if hasServers && !at.IsZero() && at.Sub(t.lastTime).Abs() < timelineLongestGap {
		return t.starts[t.last]
	}
	return at
}

// sessionHeading names a session. The first time, it also gives the session's start and server.
func sessionHeading(session *tape.Session, start time.Time, seen bool) string {
	header := cmp.Or(session.Header, &tape.Header{})
	fields := []string{strings.TrimSpace("session " + session.ID), header.Name}
	if !seen {
		if !start.IsZero() {
			fields = append(fields, start.Local().Format(time.DateTime))
		}
		fields = append(fields, cmp.Or(header.URL, strings.Join(header.Command, " ")))
	}
	fields = slices.DeleteFunc(fields, func(field string) bool { return field == "" })
	return strings.Join(fields, "  ")
}

// statusColor returns the color that a status is shown in.
func statusColor(status tape.Status) term.Color {
	switch {
	case status == tape.OK:
		return term.Green
	case status.IsError():
		return term.Red
	case status == tape.Unsupported:
		return term.Dim
	}
	return term.Yellow
}

func (t *Timeline) printCall(call *tape.Call, status string) {
	since := t.enterSession(call.Session, call.Time)
	latency := term.Milliseconds(term.LatencyOf(call.Latency, call.Timed))
	status = term.Pad(term.Clip(status, timelineStatusWidth), timelineStatusWidth)
	status = t.Out.Paint(statusColor(call.Status), status)

	room := t.columns() - timelineFixedWidth
	label := cmp.Or(call.Label, "(request missing)")
	if call.From == tape.Server {
		label = "← " + label
	}
	label = term.Clip(t.serverPrefix(call.Session)+label, room)
	detail := t.callDetail(call, room-term.Width(label)-1)
	t.Out.Line("%5d %10s %8s  %s  %s %s", call.N, since, latency, status, label, detail)
}

// callDetail returns a call's error or a summary of its params, clipped to room columns.
func (t *Timeline) callDetail(call *tape.Call, room int) string {
	if room < timelineMinDetail {
		return ""
	}
	if call.Status.IsError() {
		return t.Out.Paint(term.Red, term.Clip(mcp.ErrorText(call.Result, call.Error), room))
	}
	return t.Out.Paint(term.Dim, term.Clip(mcp.Gist(call.Method, call.Params), room))
}

func (t *Timeline) printNote(line *tape.Line, note Note) {
	since := t.enterSession(line.Session, line.Time)
	color := term.Dim
	if note.Unusual {
		color = term.Yellow
	}
	text := t.serverPrefix(line.Session) + note.Text
	if t.Out.Columns > 0 {
		text = term.Clip(text, t.columns()-timelineFixedWidth)
	}
	text = term.Pad(note.Label, timelineStatusWidth) + "  " + term.Safe(text)
	t.Out.Line("%5s %10s %8s  %s", "", since, "", t.Out.Paint(color, text))
}
