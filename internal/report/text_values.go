package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"unicode"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

// A valueWriter writes each scalar of a JSON value on a line, after a subject and its path.
// A path has no indexes, since one more element would change those after it.
type valueWriter struct {
	out     io.Writer
	subject string
	// isInText means that the value is inside JSON text, where how a string is escaped is part of that text.
	isInText bool
	err      error
}

// namingKeys has the key that names each element, for the protocol's lists.
var namingKeys = map[string]string{
	".result.tools":             "name",
	".result.prompts":           "name",
	".result.resources":         "uri",
	".result.resourceTemplates": "uriTemplate",
}

func (w *valueWriter) write(text string) {
	if w.err == nil {
		_, w.err = io.WriteString(w.out, text)
	}
}

func (w *valueWriter) line(path, sign string, value []byte) {
	w.write(w.subject + " " + visible(strings.TrimSpace(path+" "+sign+" "+string(value))) + "\n")
}

// field writes a field of a tape's line. Its path has no dot in front, unlike one into a message.
func (w *valueWriter) field(key string, raw []byte) { w.value(strings.TrimPrefix(step(key), "."), raw) }

func step(key string) string {
	isOdd := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if key == "" || strings.ContainsFunc(key, isOdd) {
		return "." + string(rawjson.Quote(key))
	}
	return "." + key
}

func (w *valueWriter) value(path string, raw []byte) {
	switch {
	case rawjson.IsString(raw):
		w.text(path, raw)
	case raw[0] != '{' && raw[0] != '[':
		w.line(path, "=", raw)
	case len(bytes.TrimSpace(raw[1:])) == 1:
		w.line(path, "=", rawjson.Compact(raw))
	case raw[0] == '{':
		for key, member := range rawjson.Members(raw) {
			w.value(path+step(key), member)
		}
	default:
		for element := range rawjson.EachElement(raw) {
			w.element(path, element)
		}
	}
}

// element marks the start of one that may take several lines.
func (w *valueWriter) element(list string, raw []byte) {
	path := list + "[]"
	if key := namingKeys[list]; key != "" && rawjson.GetString(raw, key) != "" {
		path = fmt.Sprintf("%s[%s]", list, rawjson.Quote(term.Clip(rawjson.GetString(raw, key), widestName)))
	}
	if raw[0] == '{' || raw[0] == '[' || bytes.ContainsRune(rawjson.Text(raw), '\n') {
		w.line(path+":", "", nil)
	}
	w.value(path, raw)
}

func (w *valueWriter) text(path string, raw []byte) {
	text := rawjson.Text(raw)
	if rawjson.IsDocument(text) {
		w.line(path, "is JSON text,", []byte(layoutOf(text)))
		wasInText := w.isInText
		w.isInText = true
		w.value(path, bytes.TrimSpace(text))
		w.isInText = wasInText
		return
	}
	if !w.isInText {
		raw = rawjson.AppendQuote(nil, text)
	}
	pieces := splitAtLineEnds(raw[1 : len(raw)-1])
	if len(pieces) == 1 {
		w.line(path, "=", raw)
		return
	}
	for _, piece := range pieces {
		w.line(path, "|", fmt.Appendf(nil, `"%s"`, piece))
	}
}

// splitAtLineEnds splits the inside of a JSON string at each \n.
func splitAtLineEnds(escaped []byte) [][]byte {
	var pieces [][]byte
	start := 0
	for i := 0; i < len(escaped); i++ {
		if escaped[i] != '\\' {
			continue
		}
		i++
		if escaped[i] == 'n' {
			pieces = append(pieces, escaped[start:i-1])
			start = i + 1
		}
	}
	return append(pieces, escaped[start:])
}

// layoutOf describes the white space in JSON text. The usual layouts have a name, which stays when a value changes.
func layoutOf(text []byte) string {
	body, hasLineEnd := bytes.CutSuffix(text, []byte("\n"))
	if hasLineEnd && !bytes.HasSuffix(body, []byte("\n")) {
		return layoutOf(body) + ", with a line end"
	}
	compact := rawjson.Compact(text)
	if bytes.Equal(text, compact) {
		return "compact"
	}
	if _, rest, isBroken := bytes.Cut(text, []byte("\n")); isBroken {
		indent := rest[:len(rest)-len(bytes.TrimLeft(rest, " \t"))]
		var indented bytes.Buffer
		if json.Indent(&indented, compact, "", string(indent)) == nil && bytes.Equal(text, indented.Bytes()) {
			return fmt.Sprintf("indented by %q", indent)
		}
	}
	isSpaced := true
	sum := crc32.NewIEEE()
	s := rawjson.Scan(text)
	for usualGap := ""; ; {
		start := s.Offset()
		token := s.Token()
		if token == nil {
			isSpaced = isSpaced && start == len(text)
			_, _ = sum.Write(text[start:])
			break
		}
		gap := text[start : s.Offset()-len(token)]
		isSpaced = isSpaced && string(gap) == usualGap
		_, _ = fmt.Fprintf(sum, "%s,", gap)
		usualGap = ""
		if token[0] == ',' || token[0] == ':' {
			usualGap = " "
		}
	}
	if isSpaced {
		return "spaced"
	}
	return fmt.Sprintf("layout %08x", sum.Sum32())
}

// visible spells out each character that shows as nothing or as a plain space, and each byte that is not UTF-8.
func visible(text string) string { return term.Safe(term.RevealKeys(text)) }
