package tape

import (
	"bytes"

	"github.com/mcptape/mcptape/internal/rawjson"
)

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
