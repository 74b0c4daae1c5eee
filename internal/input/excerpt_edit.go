package input

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// edit returns a call's request and answer as Edit rewrites them, on lines that agree with the new messages.
func (e *Excerpt) edit(call *tape.Call) (request, answer tape.Part, err error) {
	request, answer = call.Request, call.Answer
	request.Msg, answer.Msg, err = e.Edit.Edit(call)
	if err != nil {
		return request, answer, err
	}
	hasNewRequest := !bytes.Equal(request.Msg, call.Request.Msg)
	hasNewAnswer := !bytes.Equal(answer.Msg, call.Answer.Msg)
	if hasNewRequest || hasNewAnswer {
		e.Edited++
	}
	if hasNewRequest {
		err = checkRequest(request.Msg, call)
		request.Line = e.rename(call, mcp.Parse(request.Msg))
	}
	if hasNewAnswer && err == nil {
		err = checkAnswer(answer.Msg)
		answer = tape.Part{Line: lineForAnswer(call, answer.Msg), Msg: answer.Msg, Role: tape.Answer, Call: call}
	}
	if err != nil {
		err = fmt.Errorf("`%s` gives an invalid message: %w", e.Edit, err)
	}
	return request, answer, err
}

func checkRequest(msg []byte, call *tape.Call) error {
	if params := rawjson.Get(msg, "params"); params != nil && !rawjson.IsObject(params) {
		return errors.New(".params must be an object")
	}
	if call.Name != "" && mcp.Parse(msg).Name == "" {
		return fmt.Errorf("%s needs the name or URI of what it is for", call.Method)
	}
	return nil
}

func checkAnswer(msg []byte) error {
	result, failure := rawjson.Get(msg, "result"), rawjson.Get(msg, "error")
	_, hasCode := rawjson.Int(rawjson.Get(failure, "code"))
	switch {
	case result == nil && failure == nil:
		return errors.New("an answer needs a .result or an .error")
	case result != nil && !rawjson.IsObject(result):
		return term.Hint(errors.New(".result must be an object"), `for example: .result = {content: [{type: "text", text: "hi"}]}`)
	case failure != nil && (!hasCode || !rawjson.IsString(rawjson.Get(failure, "message"))):
		return term.Hint(errors.New(".error must have a whole number as its code, and a text as its message"),
			`for example: .error = {code: -32603, message: "down"}`)
	}
	return nil
}

// rename gives a call the name in its edited request, and returns the line for that request.
func (e *Excerpt) rename(call *tape.Call, request mcp.Message) *tape.Line {
	line := call.Request.Line
	if request.Label() == call.Label {
		return line
	}
	call.Name = request.Name
	call.Label = request.Label()
	e.lines.relabels = true
	if line.HTTP == nil || line.HTTP.Headers["mcp-name"] == "" {
		return line
	}
	header := rawjson.Quote(mcp.EncodeHeader(request.Name))
	return line.WithRaw(rawjson.Replace(line.Editable(), header, "http", "headers", "mcp-name"))
}

// lineForAnswer returns the line that takes a call's edited answer.
func lineForAnswer(call *tape.Call, msg []byte) *tape.Line {
	line := call.Answer.Line
	if call.Answer.Msg == nil {
		line = newAnswerLine(call, msg)
	}
	isErrorStatus := line.HTTP != nil && line.HTTP.Status >= http.StatusBadRequest
	if isErrorStatus && rawjson.Get(msg, "result") != nil {
		ok := []byte(strconv.Itoa(http.StatusOK))
		line = line.WithRaw(rawjson.Replace(line.Editable(), ok, "http", "status"))
	}
	return line
}

// newAnswerLine returns a line for the answer to a call that had none, or only an HTTP status.
func newAnswerLine(call *tape.Call, msg []byte) *tape.Line {
	from := tape.Server
	if call.From == tape.Server {
		from = tape.Client
	}
	request := call.Request.Line
	line := tape.NewLine(call.Session, call.Time.Add(call.Latency), from, msg)
	line.Number = request.Number // so that flush puts it right after the request
	switch {
	case call.Answer.Line != nil:
		line.HTTP = call.Answer.Line.HTTP
	case request.HTTP != nil && from == tape.Server:
		line.HTTP = &tape.HTTP{Exchange: request.HTTP.Exchange, Status: http.StatusOK}
	}
	if rawjson.Get(request.Editable(), "label") != nil {
		var labeller tape.Pairer
		labeller.Add(request)
		labeller.Add(line)
	}
	return line
}
