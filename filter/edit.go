package filter

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// Edit runs the expression on call, and returns its request and answer with the
// params, result and error that come out. Whatever it did not change keeps its
// bytes. Setting .error removes the result, and setting .result the error. An
// expression with no output changes nothing. A call without an answer can be given one.
func (e *Expr) Edit(call *tape.Call) (request, answer []byte, err error) {
	request = call.Request.Msg
	answer = call.Answer.Msg
	original := valueOf(call, allFields)
	outputs, opened, err := e.plainFirst(original, sizeOf(call))
	if err != nil || len(outputs) == 0 {
		return request, answer, err
	}
	for _, other := range outputs[1:] {
		if !isSame(other, outputs[0]) {
			return request, answer, fmt.Errorf("`%s` gives several different calls for one", e.source)
		}
	}
	edited, err := e.editedCall(outputs[0], original, opened)
	if err != nil {
		return request, answer, err
	}
	if err := e.checkFields(call, original, edited); err != nil {
		return request, answer, err
	}
	dropOldOutcome(original, edited)
	hasNewOutcome := !isSame(edited["result"], original["result"]) || !isSame(edited["error"], original["error"])
	if answer == nil && hasNewOutcome {
		answer = emptyAnswer(call.ID)
	}
	request = patchMember(request, "params", original, edited)
	answer = patchMember(answer, "result", original, edited)
	answer = patchMember(answer, "error", original, edited)
	return request, answer, nil
}

func isSame(a, b any) bool { return bytes.Equal(rawjson.Encode(a), rawjson.Encode(b)) }

// checkFields refuses a change that the call's messages cannot hold.
func (e *Expr) checkFields(call *tape.Call, original, edited map[string]any) error {
	isNew := func(field string) bool { return edited[field] != nil && !isSame(edited[field], original[field]) }
	fields := slices.Concat(slices.Sorted(maps.Keys(edited)), slices.Sorted(maps.Keys(original)))
	for _, field := range fields {
		isPayload := field == "params" || field == "result" || field == "error"
		if isPayload || isSame(edited[field], original[field]) {
			continue
		}
		err := fmt.Errorf("`%s` changes .%s, but only .params, .result and .error can be edited", e.source, field)
		if field == "latency_ms" {
			return term.Hint(err, "replay and test slow a call down with --fault 'delay=2s if EXPR'")
		}
		return err
	}
	switch {
	case isNew("result") && isNew("error"):
		return fmt.Errorf("`%s` sets both .result and .error, but an answer has only one", e.source)
	case isNew("params") && call.Request.Msg == nil:
		return fmt.Errorf("`%s` sets .params, but the call's request is not on the tape", e.source)
	}
	return nil
}

// emptyAnswer returns an answer that has neither a result nor an error yet.
func emptyAnswer(id []byte) []byte {
	return rawjson.Delete(mcp.NewResult(id, []byte("null")), "result")
}

// dropOldOutcome keeps only the new one if an edit left both a result and an error.
func dropOldOutcome(original, edited map[string]any) {
	if edited["error"] == nil || edited["result"] == nil {
		return
	}
	if isSame(edited["error"], original["error"]) {
		delete(edited, "error")
	} else {
		delete(edited, "result")
	}
}

// patchMember returns msg with the edited value of key.
func patchMember(msg []byte, key string, original, edited map[string]any) []byte {
	switch {
	case msg == nil, edited[key] == nil && original[key] == nil:
		return msg
	case edited[key] == nil:
		return rawjson.Delete(msg, key)
	}
	patched := rawjson.Patch(rawjson.Get(msg, key), edited[key])
	return rawjson.Set(msg, patched, key)
}

// editedCall refuses an output that is not the call, since `.result.items | sort`
// in place of `.result.items |= sort` would otherwise make any two calls equal.
func (e *Expr) editedCall(output any, original map[string]any, opened bool) (map[string]any, error) {
	if opened {
		output = rawjson.Close(output, original)
	}
	edited, ok := output.(map[string]any)
	if !ok || edited["from"] == nil || edited["n"] == nil {
		return nil, fmt.Errorf("`%s` must give the whole call; edit a part of it with = or |=", e.source)
	}
	return edited, nil
}
