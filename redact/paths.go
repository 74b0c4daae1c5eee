package redact

import (
	"bytes"
	"fmt"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// hidePaths hides what Options.Paths point at in the messages of line.
func (r *Redactor) hidePaths(line *tape.Line) (*tape.Line, error) {
	// The pairer keeps requests, and a recorder reuses the memory of its lines.
	own := line.WithRaw(bytes.Clone(line.Bytes()))
	var edits []rawjson.Edit
	done := 0
	for _, part := range r.pairer.Add(own) {
		start := done + bytes.Index(own.Msg[done:], part.Msg)
		done = start + len(part.Msg)
		if part.Role != tape.Request && part.Role != tape.Answer {
			continue
		}
		msg, err := r.hidePathsIn(part)
		if err != nil {
			return line, err
		}
		if !bytes.Equal(msg, part.Msg) {
			edits = append(edits, rawjson.Edit{Start: start, End: done, Text: string(msg)})
		}
	}
	if len(edits) == 0 {
		return line, nil
	}
	edited := line.WithMsg(rawjson.Apply(own.Msg, edits))
	if line.Raw == nil {
		edited.Raw = nil // still new, so that a Pairer labels it
	}
	return edited, nil
}

// hidePathsIn returns a request or answer with the values at Options.Paths hidden.
func (r *Redactor) hidePathsIn(part tape.Part) ([]byte, error) {
	msg := rawjson.NewEditor(part.Msg)
	for _, expr := range r.options.Paths {
		paths, err := expr.Paths(part.Call)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if !isInPayload(path) {
				continue
			}
			msg.EditAt(path, func(raw []byte) []byte {
				return r.hideAll(part.Line.Session, raw, lastKey(path))
			})
		}
	}
	return msg.Bytes(), nil
}

func isInPayload(path []any) bool {
	return len(path) > 0 && (path[0] == "params" || path[0] == "result" || path[0] == "error")
}

// hideAll hides every string and number in the JSON raw.
func (r *Redactor) hideAll(session *tape.Session, raw []byte, name string) []byte {
	at := position{class: userSecretName, name: []byte(name)}
	return rawjson.Apply(raw, r.findInJSON(r.vaultOf(session), raw, at, nil))
}

func lastKey(path []any) string {
	for len(path) > 1 {
		if _, isKey := path[len(path)-1].(string); isKey {
			break
		}
		path = path[:len(path)-1]
	}
	return fmt.Sprint(path[len(path)-1])
}
