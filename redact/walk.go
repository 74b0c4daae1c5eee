package redact

import (
	"bytes"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
)

// maxNesting bounds JSON inside text inside JSON; deeper text is read as prose.
// Each level doubles the backslashes before a quote, so no line of a tape has room for so many.
const maxNesting = 32

// A position is what the keys that lead to a value say about it.
type position struct {
	place   place
	class   nameClass
	name    []byte // the key that gave the class
	nesting int
}

type walker struct {
	*Redactor
	vault   *vault
	preview *preview // of the JSON that is scanned, or nil
	scanner rawjson.Scanner
	edits   []rawjson.Edit
}

// findInJSON returns the edits that hide the secrets in the valid JSON raw.
func (r *Redactor) findInJSON(v *vault, raw []byte, at position, p *preview) []rawjson.Edit {
	w := walker{Redactor: r, vault: v, preview: p, scanner: rawjson.ScanEnvelope(raw)}
	w.value(at)
	return w.edits
}

// value consumes a value, and returns it if it is a string.
func (w *walker) value(at position) []byte {
	switch c := w.scanner.Peek(); {
	case at.class == keptName || at.place == structural:
		w.scanner.Value()
	case c == '{':
		w.object(at)
	case c == '[':
		w.array(at)
	default:
		raw := w.scanner.Value()
		w.scalar(raw, at)
		if c == '"' && len(raw) < maxName {
			return raw[1 : len(raw)-1]
		}
	}
	return nil
}

func (w *walker) object(at position) {
	var pairName []byte // of {"name": "API_KEY", "value": ...}
	w.scanner.Object(func(key []byte) {
		child := position{place: placeOf(key, at.place), name: key, nesting: at.nesting}
		if child.place != structural && at.place != inSchemaProperties {
			child.class = w.classify(key)
		}
		switch {
		case at.place == inSchemaProperties, child.class == keptName:
			// The child inherits nothing.
		case at.class == userSecretName, at.class == secretName && string(key) == "value":
			child.class = at.class
			child.name = at.name
		case string(key) == "pass" && (at.class == secretName || string(at.name) == "auth"):
			child.class = secretName
		case pairName != nil && string(key) == "value" && w.classify(pairName) >= secretName:
			child.class = secretName
			child.name = pairName
		}
		text := w.value(child)
		if string(key) == "name" || string(key) == "key" {
			pairName = text
		}
	})
}

func (w *walker) array(at position) {
	var previous []byte
	w.scanner.Array(func() {
		child := at
		isFlag := len(previous) > 1 && previous[0] == '-' && urlSafeChars.containsAll(previous)
		isHeader := string(at.name) == "headers" && bytes.IndexByte(previous, ':') < 0 // [name, value]
		if (isFlag || isHeader) && w.classify(previous) >= secretName {
			child.class = secretName
			child.name = previous
		}
		previous = w.value(child)
	})
}

func (w *walker) scalar(raw []byte, at position) {
	start := w.scanner.Offset() - len(raw)
	var hidden string
	switch {
	case rawjson.IsNumber(raw) && (at.class >= secretName || w.vault.tracked.longestAt(raw) == len(raw)):
		hidden = w.hide(w.vault, string(at.name), string(raw))
	case !rawjson.IsString(raw) || len(raw) == len(`""`):
		return
	case isWholeSecret(raw, at):
		hidden = w.hideWhole(w.vault, string(at.name), rawjson.Text(raw))
	default:
		w.inString(raw, start, at)
		return
	}
	w.edits = append(w.edits, rawjson.Edit{Start: start, End: start + len(raw), Text: `"` + hidden + `"`})
}

// inString finds the secrets inside the JSON string raw.
func (w *walker) inString(raw []byte, start int, at position) {
	s, previewed := w.preview.stringAt(start, w.triggers)
	if !previewed {
		s.text.bytes = w.textOf(raw, at)
	}
	if isBinary(at.name, s.text.bytes) || isToolLabel(at.name, s.text.bytes) {
		return
	}
	if edits := w.findInText(w.vault, s.text, at); len(edits) > 0 {
		w.edits = rawjson.RequoteFrom(w.edits, raw, start, edits, s.marks)
	}
}

// isWholeSecret reports whether all of the JSON string raw is a secret, because of its key.
func isWholeSecret(raw []byte, at position) bool {
	if at.class >= secretName && !subst.HasPlaceholder(raw) && !isMasked(rawjson.Text(raw)) {
		return true
	}
	return string(at.name) == "auth" && isBasic(rawjson.Text(raw))
}

// textOf unescapes into a reused buffer, unless an outer string is using it.
func (w *walker) textOf(raw []byte, at position) []byte {
	if at.nesting > 0 || bytes.IndexByte(raw, '\\') < 0 {
		return rawjson.Text(raw)
	}
	w.scratch = rawjson.Unquote(w.scratch[:0], raw)
	return w.scratch
}

// hideWhole also tracks secrets inside value, such as the token in "Bearer abc".
func (r *Redactor) hideWhole(v *vault, name string, value []byte) string {
	hidden := r.hide(v, name, string(value))
	inner, _ := r.scanText(v, searchedText{bytes: value}, triggerShape|triggerName)
	for _, s := range inner {
		v.remember(s.name, string(value[s.start:s.end]), false)
	}
	return hidden
}

// isMasked reports whether a secret-named value is a mask or a ${REFERENCE}.
func isMasked(text []byte) bool {
	if len(bytes.Trim(text, "*•")) == 0 {
		return true
	}
	return bytes.HasPrefix(text, []byte("${")) && bytes.HasSuffix(text, []byte("}"))
}

// isBinary reports whether text is an image or the like, where a match is chance.
func isBinary(key, text []byte) bool {
	return (string(key) == "data" || string(key) == "blob") && len(text) > 256 && base64Chars.containsAll(text)
}

// isToolLabel reports whether text is a line's label that holds only a method and a tool or prompt name.
func isToolLabel(key, text []byte) bool {
	if string(key) != "label" {
		return false
	}
	for _, method := range []string{"tools/call ", "prompts/get "} {
		if name, ok := bytes.CutPrefix(text, []byte(method)); ok {
			return dottedChars.containsAll(name)
		}
	}
	return false
}
