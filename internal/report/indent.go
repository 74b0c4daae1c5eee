package report

import (
	"bytes"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

// A jsonPrinter indents JSON for reading, and keeps the order of keys and the spelling of
// numbers. It expands strings that hold JSON or several lines.
type jsonPrinter struct{ out term.Screen }

// value prints raw between key and comma, either of which may be empty.
func (p jsonPrinter) value(raw []byte, indent, key, comma string) {
	text := rawjson.Text(raw)
	isMultiline := bytes.Contains(bytes.TrimRight(text, "\n"), []byte("\n"))
	switch {
	case rawjson.IsDocument(text):
		p.value(bytes.TrimSpace(text), indent, key+p.out.Paint(term.Dim, "(JSON text) "), comma)
	case isMultiline:
		p.out.Line("%s%s%s", indent, key, p.out.Paint(term.Dim, "(text)"))
		for line := range strings.SplitSeq(string(text), "\n") {
			p.out.Line("%s  %s %s", indent, p.out.Paint(term.Dim, "|"), term.SafeLines(line))
		}
	case raw[0] == '{' || raw[0] == '[':
		p.container(raw, indent, key, comma)
	default:
		p.out.Line("%s%s%s%s", indent, key, term.Safe(string(raw)), comma)
	}
}

// container is value for an object or an array.
func (p jsonPrinter) container(raw []byte, indent, key, comma string) {
	opening, closing := raw[0], raw[len(raw)-1]
	keys, values := p.children(raw)
	if len(values) == 0 {
		p.out.Line("%s%s%c%c%s", indent, key, opening, closing, comma)
		return
	}
	p.out.Line("%s%s%c", indent, key, opening)
	for i, value := range values {
		separator := ","
		if i == len(values)-1 {
			separator = ""
		}
		p.value(value, indent+"  ", keys[i], separator)
	}
	p.out.Line("%s%c%s", indent, closing, comma)
}

// children returns the values in a container, and their keys ready to print. An array's keys are empty.
func (p jsonPrinter) children(raw []byte) (keys []string, values [][]byte) {
	if raw[0] == '[' {
		values = rawjson.Elements(raw)
		return make([]string, len(values)), values
	}
	for key, value := range rawjson.Members(raw) {
		quoted := term.Safe(string(rawjson.Quote(key)))
		keys = append(keys, p.out.Paint(term.Cyan, quoted)+": ")
		values = append(values, value)
	}
	return keys, values
}
