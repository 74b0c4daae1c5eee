package report

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// widestName is the most of a name that each line repeats. One may be a whole data: URI.
const widestName = 100

// Text writes tapes with one value a line, for a diff of lines. One file may hold
// anything, since git gives up on a whole diff if its textconv program fails.
func Text(out io.Writer, in *input.Input, sources []input.Source) error {
	w := &textWriter{values: valueWriter{out: out}, sessions: map[*tape.Session]*numbering{}}
	lenient := *in
	lenient.KeepText = true
	lenient.Intercept = w.writeRefused
	err := lenient.Lines(sources, w.write)
	fault, isFault := errors.AsType[*tape.Error](err)
	switch {
	case !isFault || len(sources) > 1:
		return cmp.Or(err, w.values.err)
	case fault.Line == 0:
		return w.values.err // it is no tape, and all of it has been written
	}
	if in.Warn != nil {
		in.Warn(err)
	}
	w.start("unreadable")
	w.values.field("error", rawjson.Quote(fault.Err.Error()))
	if content, err := os.ReadFile(sources[0].Path); err == nil {
		// So that a change in the part which cannot be read still shows.
		w.values.field("sha256", fmt.Appendf(nil, `"%x"`, sha256.Sum256(content)))
	}
	return w.values.err
}

// A textWriter writes each line of a tape as a paragraph. It leaves out the times, and whatever follows
// from the lines before, so that a new call changes nothing about the calls after it.
type textWriter struct {
	values   valueWriter
	pairer   tape.Pairer
	sessions map[*tape.Session]*numbering
	current  *tape.Session
}

// start begins a paragraph, each of whose lines has the given subject.
func (w *textWriter) start(subject string) {
	if w.values.subject != "" {
		w.values.write("\n")
	}
	w.values.subject = visible(term.Clip(subject, widestName))
}

// writeRefused writes what would make a reader give up, and reports whether raw is such a line.
func (w *textWriter) writeRefused(raw []byte) bool {
	err := rawjson.Check(raw)
	switch {
	case errors.Is(err, rawjson.ErrTooDeep):
		w.writeDamaged(raw)
	case err == nil && (rawjson.Get(raw, "jsonrpc") != nil || rawjson.Get(raw, "tape") != nil):
		w.writeOther(raw)
	default:
		return false
	}
	return true
}

func (w *textWriter) writeDamaged(raw []byte) {
	w.start("text")
	w.values.line("", "=", rawjson.Quote(string(raw)))
}

func (w *textWriter) writeOther(raw []byte) {
	w.start("other")
	w.values.value("", raw)
}

func (w *textWriter) write(line *tape.Line) error {
	switch {
	case line.Damage != nil:
		w.writeDamaged(line.Raw)
	case line.Header != nil:
		w.writeFields("session", line, line.Editable())
	case line.Rule != nil:
		w.writeFields("rule", line, line.Editable())
	case line.End != nil:
		w.pairer.Add(line)
		w.writeFields("end", line, line.Editable())
		delete(w.sessions, line.Session)
	case line.From != "":
		w.writeTraffic(line)
	default:
		w.writeOther(line.Editable())
	}
	return w.values.err
}

// writeFields writes the fields of a line. It gives the session only where that changes.
func (w *textWriter) writeFields(subject string, line *tape.Line, fields []byte) {
	w.start(subject)
	for key, value := range rawjson.Members(fields) {
		switch {
		case key == "time", key == "latency_ms", key == "session" && line.Session == w.current:
		case key == "msg" && rawjson.IsObject(value):
			w.values.value("", value)
		default:
			w.values.field(key, value)
		}
	}
	w.current = line.Session
}

var arrows = map[tape.Side]string{tape.Client: ">", tape.Server: "<", tape.Stderr: "stderr"}

func (w *textWriter) writeTraffic(line *tape.Line) {
	if w.sessions[line.Session] == nil {
		w.sessions[line.Session] = &numbering{}
	}
	numbers := w.sessions[line.Session]
	fields := numbers.withoutExchange(line, rawjson.Delete(line.Editable(), "from"))
	label := rawjson.GetString(fields, "label")
	if parts := w.pairer.Add(line); len(parts) == 1 && rawjson.IsObject(line.Msg) {
		if own := labelOf(parts[0]); own == label {
			fields = rawjson.Delete(fields, "label")
		} else {
			label = cmp.Or(own, label)
		}
		fields = numbers.withoutToken(numbers.withoutID(parts[0], fields))
	}
	if rawjson.GetString(fields, "status") == string(tape.OK) {
		fields = rawjson.Delete(fields, "status")
	}
	subject := arrows[line.From]
	if label != "" {
		subject += " " + label
	}
	w.writeFields(subject, line, fields)
}

func labelOf(part tape.Part) string {
	if part.Role == tape.Request || part.Role == tape.Answer {
		return part.Call.Label
	}
	message := mcp.Parse(part.Msg)
	return message.Label()
}
