package check

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A lineUpdate is one of the server's recorded lines, with the edits of a session.
type lineUpdate struct {
	line  *tape.Line
	parts []tape.Part
	edits map[*tape.Call]edit
}

// updatedLines returns the new line for each one that holds the server's half of an edited call.
func updatedLines(parts []tape.Part, edits map[*tape.Call]edit) map[*tape.Line]*tape.Line {
	updates := map[*tape.Line]*lineUpdate{}
	for call := range edits {
		line := fromServer(call).Line
		updates[line] = &lineUpdate{line: line, edits: edits}
	}
	for _, part := range parts {
		if u := updates[part.Line]; u != nil {
			u.parts = append(u.parts, part)
		}
	}
	updated := map[*tape.Line]*tape.Line{}
	for line, u := range updates {
		updated[line] = u.apply()
	}
	return updated
}

func (u *lineUpdate) editOf(part tape.Part) (_ edit, ok bool) {
	e, ok := u.edits[part.Call]
	return e, ok && part.Role == fromServer(part.Call).Role
}

func (u *lineUpdate) apply() *tape.Line {
	raw := u.withResponse(u.line.Raw)
	switch isCut := u.isCut(); {
	case isCut && !u.line.Cut:
		raw = rawjson.Set(raw, []byte("true"), "cut")
	case !isCut && u.line.Cut:
		raw = rawjson.Delete(raw, "cut")
	}
	// An HTTP error is the answer to each request that its body, if any, does not answer.
	standsForAnswers := slices.ContainsFunc(u.parts, func(part tape.Part) bool { return part.Msg == nil })
	if standsForAnswers {
		return u.line.WithRaw(rawjson.Delete(raw, "text", "base64")).WithMsg(u.writeAnswers())
	}
	return u.line.WithRaw(raw).WithMsg(u.replaceMessages())
}

// replaceMessages returns the line's message or batch with the edits made, and every other byte kept.
func (u *lineUpdate) replaceMessages() []byte {
	var replacements []rawjson.Edit
	end := 0
	for _, part := range u.parts {
		start := end + bytes.Index(u.line.Msg[end:], part.Msg)
		end = start + len(part.Msg)
		if e, ok := u.editOf(part); ok {
			replacements = append(replacements, rawjson.Edit{Start: start, End: end, Text: string(e.msg)})
		}
	}
	return rawjson.Apply(u.line.Msg, replacements)
}

// writeAnswers returns a message for each call that the line answers.
func (u *lineUpdate) writeAnswers() []byte {
	var answers [][]byte
	asBatch := false
	for _, part := range u.parts {
		if part.Role != tape.Answer {
			continue
		}
		answer := messageOf(part.Call)
		if e, ok := u.editOf(part); ok {
			answer = e.msg
		}
		answers = append(answers, answer)
		asBatch = asBatch || wasInBatch(part.Call)
	}
	if asBatch || len(answers) > 1 {
		return mcp.NewBatch(answers)
	}
	return answers[0]
}

func wasInBatch(call *tape.Call) bool {
	return call.Request.Line != nil && bytes.HasPrefix(call.Request.Line.Msg, []byte("["))
}

// isCut reports whether the new line still has a value that another recorder cut short.
func (u *lineUpdate) isCut() bool {
	return slices.ContainsFunc(u.parts, func(part tape.Part) bool {
		if e, ok := u.editOf(part); ok {
			return e.cut
		}
		return compare.IsCut(u.line, part.Msg)
	})
}

// withResponse gives the line the live HTTP status and headers, if an error came, went, or has another status.
func (u *lineUpdate) withResponse(raw []byte) []byte {
	if u.line.HTTP == nil {
		return raw
	}
	for _, part := range u.parts {
		e, ok := u.editOf(part)
		if !ok || part.Role != tape.Answer {
			continue
		}
		overStdio := &tape.HTTP{Status: http.StatusOK, Headers: map[string]string{"content-type": "application/json"}}
		live := cmp.Or(e.http, overStdio)
		wasError, isError := u.line.HTTP.Status >= http.StatusBadRequest, live.Status >= http.StatusBadRequest
		// An error status would also end the batch's other calls, whose answers may be on later lines.
		endsOthers := !wasError && wasInBatch(part.Call)
		if (wasError || isError) && live.Status != u.line.HTTP.Status && !endsOthers {
			raw = rawjson.Set(raw, []byte(strconv.Itoa(live.Status)), "http", "status")
			return rawjson.Set(raw, rawjson.Marshal(live.Headers), "http", "headers")
		}
	}
	return raw
}
