package tape

import (
	"bytes"
	"slices"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// tidy handles a physical line that is not simply a tape line.
func (r *Reader) tidy(line *Line) error {
	text := bytes.TrimSpace(bytes.TrimPrefix(line.Raw, []byte("\ufeff")))
	if r.document.isOpen() {
		if r.document.accepts(line) {
			return r.extendDocument(text)
		}
		if err := r.closeDocument(); err != nil {
			return err
		}
		return r.take(line)
	}
	switch string(text) {
	case "", "[", "]", "[]", "--": // "--" parts the groups that grep -A prints
		return nil
	}
	if bytes.HasPrefix(text, []byte("```")) || bytes.HasPrefix(text, []byte("~~~")) {
		return r.passOver(line)
	}
	if opensDocument(text) {
		r.document = document{number: line.Number, indent: indentOf(line.Raw)}
		return r.extendDocument(text)
	}
	return r.takeValue(line.Number, text)
}

// takeValue handles one line or one whole document, in whatever wrapping.
func (r *Reader) takeValue(number int, text []byte) error {
	line := parseAt(number, text)
	if line.Damage == nil && line.isTapeLine() {
		return r.emit(line)
	}
	if converted, known := r.convert(text); known {
		r.started, r.lastNumber = true, number
		return r.takeAll(number, converted)
	}
	if line.Damage == nil {
		return r.takeUnknown(line)
	}
	if item, ok := bytes.CutSuffix(text, []byte(",")); ok && rawjson.IsDocument(item) {
		return r.takeValue(number, item)
	}
	if text[0] == '[' && rawjson.IsDocument(text) {
		return r.takeAll(number, rawjson.Elements(text))
	}
	if origin, rest := cutGrepPrefix(text); rest != nil {
		r.origin = origin
		return r.takeValue(number, rest)
	}
	if pieces := splitJoined(text); pieces != nil {
		return r.takeAll(number, pieces)
	}
	return r.damaged(line)
}

func (r *Reader) takeAll(number int, values [][]byte) error {
	for _, value := range values {
		if err := r.takeValue(number, value); err != nil {
			return err
		}
	}
	return nil
}

// takeUnknown handles a JSON object that is no tape line.
func (r *Reader) takeUnknown(line *Line) error {
	switch {
	case r.started:
		return r.emit(line)
	case rawjson.Get(line.Raw, "jsonrpc") != nil:
		return r.errorAt(line, ErrBareMessages)
	case r.preamble == nil:
		r.preamble = line
	}
	return r.emit(line)
}

func (r *Reader) convert(text []byte) ([][]byte, bool) {
	if r.Convert == nil {
		return nil, false
	}
	return r.Convert(text)
}

func parseAt(number int, raw []byte) *Line { return (&Line{Number: number}).WithRaw(raw) }

func looksLikeTapeLine(text []byte) bool {
	return bytes.HasPrefix(text, []byte("{")) && slices.ContainsFunc([]string{`"session"`, `"from"`, `"tape"`, `"method"`}, func(key string) bool {
		return bytes.Contains(text, []byte(key))
	})
}

// cutGrepPrefix parts "file:12:{...}" into a key for the file and the line.
// Two files may use one session id, so the key keeps their sessions apart.
func cutGrepPrefix(text []byte) (origin string, rest []byte) {
	start := bytes.Index(text, []byte(`{"`))
	if start < 2 || text[0] == '{' || (text[start-1] != ':' && text[start-1] != '-') || !looksLikeTapeLine(text[start:]) {
		return "", nil
	}
	return string(bytes.TrimRight(text[:start], "0123456789:-")) + ":", text[start:]
}

// splitJoined parts lines that lost the line end between them, as when cat
// joins a torn tape, or one without a final newline, to the next.
func splitJoined(text []byte) [][]byte {
	s := rawjson.ScanEnvelope(text)
	if first := s.Value(); rawjson.IsObject(first) {
		if rest := bytes.TrimPrefix(text[len(first):], []byte("\ufeff")); looksLikeTapeLine(rest) {
			return [][]byte{first, rest}
		}
	}
	for _, opening := range []string{`{"time":"`, `{"session":"`} {
		if start := bytes.LastIndex(text, []byte(opening)); start > 0 && text[0] == '{' {
			if last := parseAt(0, text[start:]); last.Damage == nil && last.isTapeLine() && last.sessionID != nil {
				return [][]byte{text[:start], text[start:]}
			}
		}
	}
	return nil
}

// A document is a JSON object spread over several lines, as jq prints it.
type document struct {
	data   []byte
	number int
	indent int
	depth  int
}

func (d *document) isOpen() bool { return d.data != nil }

// accepts reports whether line continues the document. A whole tape line that
// is not indented under it means that the document was cut short.
func (d *document) accepts(line *Line) bool {
	return line.Damage != nil || !line.isTapeLine() || indentOf(line.Raw) > d.indent
}

func indentOf(raw []byte) int { return len(raw) - len(bytes.TrimLeft(raw, " \t")) }

func opensDocument(text []byte) bool {
	return text[len(text)-1] == '{' && len(bytes.Trim(text, "[{}], \t")) == 0
}

func (r *Reader) extendDocument(text []byte) error {
	d := &r.document
	if len(d.data)+len(text) > MaxLineSize {
		return &Error{r.name, d.number, errLineTooLong}
	}
	inString := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case d.depth == 0 && c != '{':
			continue // the brackets and commas of an array around the objects
		case inString && c == '\\' && i+1 < len(text):
			d.data = append(d.data, c)
			i++
			c = text[i]
		case c == '"':
			inString = !inString
		case inString:
		case c == ' ' || c == '\t':
			continue
		case c == '{' || c == '[':
			d.depth++
		case c == '}' || c == ']':
			d.depth--
		}
		if d.data = append(d.data, c); d.depth == 0 {
			number, indent := d.number, d.indent
			if err := r.closeDocument(); err != nil {
				return err
			}
			d.number, d.indent = number, indent
		}
	}
	if d.depth > rawjson.MaxDepth+1 {
		return &Error{r.name, d.number, rawjson.ErrTooDeep}
	}
	return nil
}

func (r *Reader) closeDocument() error {
	d := r.document
	r.document = document{}
	return r.takeValue(d.number, d.data)
}
