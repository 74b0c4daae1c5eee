package filter

import (
	"bytes"
	"fmt"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// Edit runs the expression on call, and returns its request and answer with the
// params, result and error that come out. Whatever it did not change keeps its
// bytes. Setting .error removes the result, and setting .result the error. An
// expression with no output changes nothing. A call without an answer can be given one.
func (e *Expr) Edit(call *tape.Call) (request, answer []byte, err error) {
	request, answer = call.Request.Msg, call.Answer.Msg
	original := valueOf(call, allFields)
	outputs, opened, err := e.plainFirst(original, sizeOf(call))
	if err != nil || len(outputs) == 0 {
		return request, answer, err
	}
	edited, err := e.editedCall(outputs[0], original, opened)
	if err != nil {
		return request, answer, err
	}
	for _, field := range []string{"id", "method", "name", "label", "status"} {
		if !bytes.Equal(rawjson.Encode(edited[field]), rawjson.Encode(original[field])) {
			return request, answer, fmt.Errorf("`%s` changes .%s, but only .params, .result and .error can be edited", e.source, field)
		}
	}
	if answer == nil && original["error"] == nil && (edited["result"] != nil || edited["error"] != nil) {
		answer = rawjson.Delete(mcp.NewResult(call.ID, []byte("null")), "result")
	}
	if edited["error"] != nil && edited["result"] != nil {
		if original["error"] != nil {
			delete(edited, "error")
		} else {
			delete(edited, "result")
		}
	}
	patch := func(msg []byte, key string) []byte {
		switch {
		case msg == nil || (edited[key] == nil && original[key] == nil):
			return msg
		case edited[key] == nil:
			return rawjson.Delete(msg, key)
		}
		return rawjson.Set(msg, rawjson.Patch(rawjson.Get(msg, key), edited[key]), key)
	}
	return patch(request, "params"), patch(patch(answer, "result"), "error"), nil
}
