package tape

import (
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"time"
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
		w.buf = append(w.buf[:0], line.Raw...)
	} else if w.buf = line.appendTo(w.buf[:0]); len(w.buf) > MaxLineSize {
		note := *line
		note.Msg, note.Text = nil, nil
		note.Omitted = fmt.Sprintf("a line of %d bytes, which is over the limit", len(line.Msg)+len(line.Text))
		w.buf = note.appendTo(nil)
	}
	w.buf = append(w.buf, '\n')
	_, w.err = w.out.Write(w.buf)
	return w.err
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
	o.text("omitted", l.Omitted)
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

// An object appends the members of a JSON object, leaving out empty ones.
type object struct {
	buf   []byte
	empty int // len(buf) while there are no members
}

func openObject(dst []byte) object { return object{append(dst, '{'), len(dst) + 1} }

func (o *object) close() []byte { return append(o.buf, '}') }

func (o *object) comma() []byte {
	if len(o.buf) > o.empty {
		return append(o.buf, ',')
	}
	return o.buf
}

func (o *object) key(key string) []byte {
	return append(append(append(o.comma(), '"'), key...), '"', ':')
}

func (o *object) raw(key string, value []byte) {
	if value != nil {
		o.buf = append(o.key(key), value...)
	}
}

func (o *object) text(key, value string) {
	if value != "" {
		o.buf = rawjson.AppendQuote(o.key(key), value)
	}
}

func (o *object) int(key string, value int) { o.buf = strconv.AppendInt(o.key(key), int64(value), 10) }

func (o *object) time(key string, value time.Time) {
	// TimeLayout in two steps: only RFC3339 has a fast path.
	const million = 1_000_000
	o.buf = value.UTC().AppendFormat(append(o.key(key), '"'), time.RFC3339)
	point := len(o.buf) - len("Z")
	o.buf = append(strconv.AppendInt(o.buf[:point], int64(million+value.Nanosecond()/1000), 10), 'Z', '"')
	o.buf[point] = '.'
}

// inline appends the fields of a struct as members of this object.
func (o *object) inline(fields any) {
	if encoded := rawjson.Marshal(fields); len(encoded) > len("{}") {
		o.buf = append(o.comma(), encoded[1:len(encoded)-1]...)
	}
}

func milliseconds(d time.Duration) []byte {
	return strconv.AppendFloat(make([]byte, 0, 16), float64(d.Microseconds())/1000, 'f', -1, 64)
}
