package tape

import (
	"encoding/base64"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// A Writer writes lines, each with one call to the underlying writer, so that
// several processes can append to one file. It is not safe for concurrent use.
type Writer struct {
	out io.Writer
	buf []byte
	err error
}

// NewWriter returns a Writer that does no buffering of its own.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

// Write writes one line. A new line that would be longer than MaxLineSize is
// written as a note of what was left out. After an error nothing more is
// written, so a torn line is always the last.
func (w *Writer) Write(line *Line) error {
	if w.err != nil {
		return w.err
	}
	if line.Raw != nil {
		w.buf = append(w.buf[:0], line.rawAsUTF8()...)
	} else {
		w.buf = encodeLatin1(line.appendTo(w.buf[:0]))
		if len(w.buf) > MaxLineSize {
			w.buf = line.withoutContent().Bytes()
		}
	}
	w.buf = append(w.buf, '\n')
	_, w.err = w.out.Write(w.buf)
	return w.err
}

// rawAsUTF8 returns Raw, encoded if it is not UTF-8. A damaged line is
// returned as it is, and so is one that would become too long to read.
func (l *Line) rawAsUTF8() []byte {
	if l.Damage != nil || utf8.Valid(l.Raw) {
		return l.Raw
	}
	if encoded := encodeLatin1(l.Editable()); len(encoded) <= MaxLineSize {
		return encoded
	}
	return l.Raw
}

// withoutContent returns a copy of a line that is too long, with a note in place of its content.
func (l *Line) withoutContent() *Line {
	note := *l
	note.Msg = nil
	note.Text = nil
	note.Omitted = fmt.Sprintf("a line of %d bytes, which is over the limit", len(l.Msg)+len(l.Text))
	return &note
}

func (l *Line) appendTo(dst []byte) []byte {
	o := openObject(dst)
	if !l.Time.IsZero() {
		o.time("time", l.Time)
	}
	if l.Session != nil {
		o.text("session", l.Session.ID)
	}
	if l.Header != nil {
		o.int("tape", Version)
		o.inline(l.Header)
	}
	if l.Rule != nil {
		o.inline(l.Rule)
	}
	o.text("from", string(l.From))
	o.raw("label", l.label)
	o.raw("status", l.status)
	o.raw("latency_ms", l.latency)
	if l.HTTP != nil {
		o.raw("http", rawjson.Marshal(l.HTTP))
	}
	o.text("omitted", rawjson.ReplaceSurrogates(l.Omitted))
	if l.Cut {
		o.raw("cut", []byte("true"))
	}
	o.raw("msg", l.Msg)
	switch {
	case l.Text != nil && utf8.Valid(l.Text):
		o.buf = rawjson.AppendQuote(o.key("text"), l.Text)
	case l.Text != nil:
		o.text("base64", base64.StdEncoding.EncodeToString(l.Text))
	case l.End != nil && l.End.Signal != "":
		o.text("signal", l.End.Signal)
	case l.End != nil:
		o.int("exit", l.End.Code)
	}
	return o.close()
}
