package redact

import (
	"bytes"
	"slices"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
)

// maxNesting bounds JSON inside text inside JSON; deeper text is read as prose.
const maxNesting = 8

// A place is where a value stands in a tape line, as far as the protocol cares.
type place uint8

const (
	inPayload place = iota
	inLine
	inMessage
	inParams
	inTool
	inSchema
	inSchemaProperties
	structural // ids, methods, tool names and the like: hiding them breaks the tape
)

// A position is all that the way down to a value says about it.
type position struct {
	place   place
	class   nameClass
	name    []byte // the key that gave the class
	nesting int
}

type walker struct {
	*Redactor
	vault   *vault
	scanner rawjson.Scanner
	edits   []rawjson.Edit
}

// findInJSON returns the edits that hide the secrets in the valid JSON raw.
func (r *Redactor) findInJSON(v *vault, raw []byte, at position) []rawjson.Edit {
	w := walker{Redactor: r, vault: v, scanner: rawjson.ScanEnvelope(raw)}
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
		case at.place == inSchemaProperties:
		case child.class == keptName:
		case at.class == userSecretName, at.class == secretName && string(key) == "value":
			child.class, child.name = at.class, at.name
		case string(key) == "pass" && (at.class == secretName || string(at.name) == "auth"):
			child.class = secretName
		case pairName != nil && string(key) == "value" && w.classify(pairName) >= secretName:
			child.class, child.name = secretName, pairName
		}
		if text := w.value(child); string(key) == "name" || string(key) == "key" {
			pairName = text
		}
	})
}

func (w *walker) array(at position) {
	var previous []byte
	w.scanner.Array(func() {
		child := at
		isFlag := len(previous) > 1 && previous[0] == '-' && urlSafeChars.span(previous) == len(previous)
		isHeader := string(at.name) == "headers" && bytes.IndexByte(previous, ':') < 0 // [name, value]
		if (isFlag || isHeader) && w.classify(previous) >= secretName {
			child.class, child.name = secretName, previous
		}
		previous = w.value(child)
	})
}

func placeOf(key []byte, parent place) place {
	switch parent {
	case inLine:
		switch string(key) {
		case "msg":
			return inMessage
		case "time", "session", "tape", "transport", "from", "status", "latency_ms", "text", "base64", "exit", "signal", "ignore", "normalize", "carry":
			return structural
		}
	case inMessage:
		switch string(key) {
		case "jsonrpc", "id", "method":
			return structural
		case "params":
			return inParams
		}
	case inParams, inTool:
		if string(key) == "name" || string(key) == "requestId" {
			return structural
		}
	case inSchemaProperties:
		return inSchema
	case inSchema:
		switch string(key) {
		case "properties", "$defs", "definitions", "patternProperties":
			return inSchemaProperties
		case "type", "required", "format", "$ref", "$schema", "x-mcp-header":
			return structural
		}
		return inSchema
	}
	switch string(key) {
	case "tools":
		return inTool
	case "inputSchema", "outputSchema", "requestedSchema":
		return inSchema
	case "progressToken", "io.modelcontextprotocol/subscriptionId", "mcp-method":
		return structural
	}
	return inPayload
}

func (w *walker) scalar(raw []byte, at position) {
	start := w.scanner.Offset() - len(raw)
	var hidden string
	switch {
	case rawjson.IsNumber(raw) && (at.class >= secretName || w.vault.knownLength(raw) == len(raw)):
		hidden = w.hide(w.vault, string(at.name), string(raw))
	case !rawjson.IsString(raw) || len(raw) == len(`""`):
		return
	case at.class >= secretName && !subst.HasPlaceholder(raw) && !isMasked(rawjson.Text(raw)), string(at.name) == "auth" && isBasic(rawjson.Text(raw)):
		hidden = w.hideWhole(w.vault, string(at.name), rawjson.Text(raw))
	default:
		if text := w.textOf(raw, at); !isBinary(at.name, text) && !isToolLabel(at.name, text) {
			w.edits = rawjson.Requote(w.edits, raw, start, w.findInText(w.vault, text, at))
		}
		return
	}
	w.edits = append(w.edits, rawjson.Edit{Start: start, End: start + len(raw), Text: `"` + hidden + `"`})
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
	inner, _ := r.scanText(v, value, triggerShape|triggerName)
	for _, s := range inner {
		v.remember(s.name, string(value[s.start:s.end]), false)
	}
	return hidden
}

// isMasked reports whether a secret-named value is a mask or a ${REFERENCE}.
func isMasked(text []byte) bool {
	return len(bytes.Trim(text, "*•")) == 0 || (bytes.HasPrefix(text, []byte("${")) && bytes.HasSuffix(text, []byte("}")))
}

// isBinary reports whether text is an image or the like, where a match is chance.
func isBinary(key, text []byte) bool {
	return (string(key) == "data" || string(key) == "blob") && len(text) > 256 && base64Chars.span(text) == len(text)
}

func isToolLabel(key, text []byte) bool {
	return string(key) == "label" && slices.ContainsFunc([]string{"tools/call ", "prompts/get "}, func(method string) bool {
		name, ok := bytes.CutPrefix(text, []byte(method))
		return ok && dottedChars.span(name) == len(name)
	})
}
