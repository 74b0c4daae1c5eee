// Package mcp says what Model Context Protocol messages mean: their kinds,
// their labels, and what differs between the two protocol eras.
package mcp

import (
	"bytes"
	"slices"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// MissingNewline is the "omitted" of a tape's line that says that the server's last message on stdout had no newline.
const MissingNewline = "a newline, which the server did not send"

// Kind is the JSON-RPC role of a message.
type Kind uint8

// The kinds of message.
const (
	Malformed Kind = iota
	Request
	Notification
	Answer
)

// A Message is one JSON-RPC message. Its byte fields are slices of Raw, and are
// nil where the message lacks that member.
type Message struct {
	Raw, ID, Params, Result, Error []byte

	Method string
	Name   string // the tool name, prompt name or resource URI
	Kind   Kind

	IsError       bool // the result reports a tool error
	InputRequired bool // the result asks the client to retry with more input
}

// Parse reads one message. Anything else is Malformed.
func Parse(raw []byte) Message {
	s := rawjson.Scan(raw)
	m := scanMessage(&s)
	if s.End() != nil {
		return Message{Raw: raw}
	}
	return m
}

// Split reads a message or a batch of them.
func Split(raw []byte) ([]Message, error) {
	s := rawjson.Scan(raw)
	_, messages := Scan(&s, nil)
	return messages, s.End()
}

// RequestsIn returns the requests in a message or batch.
func RequestsIn(raw []byte) []Message {
	messages, _ := Split(raw)
	return slices.DeleteFunc(messages, func(m Message) bool { return m.Kind != Request })
}

// maxMalformed is how many of an array's elements that are no messages are told apart.
const maxMalformed = 10

// Scan consumes a message or a batch, and appends its messages to dst. An array may also be stray
// data of any size. So after ten Malformed elements, each run of them is one Message, with commas in its Raw.
func Scan(s *rawjson.Scanner, dst []Message) (raw []byte, messages []Message) {
	if s.Peek() != '[' {
		m := scanMessage(s)
		return m.Raw, append(dst, m)
	}
	malformed := 0
	runStart := -1 // of the run that the last message holds
	raw = s.Array(func() {
		m := scanMessage(s)
		switch {
		case m.Kind != Malformed:
			runStart = -1
		case runStart >= 0:
			dst[len(dst)-1] = Message{Raw: s.Since(runStart)}
			return
		case malformed < maxMalformed:
			malformed++
		default:
			runStart = s.Offset() - len(m.Raw)
		}
		dst = append(dst, m)
	})
	return raw, dst
}

func scanMessage(s *rawjson.Scanner) (m Message) {
	var method, name, uri []byte
	m.Raw = s.Object(func(key []byte) {
		switch string(key) {
		case "id":
			m.ID = s.Value()
		case "method":
			method = s.Value()
		case "error":
			m.Error = s.Value()
		case "params":
			m.Params = s.Object(func(key []byte) {
				switch value := s.Value(); string(key) {
				case "name":
					name = value
				case "uri":
					uri = value
				}
			})
		case "result":
			m.Result = s.Object(func(key []byte) {
				switch value := s.Value(); string(key) {
				case "isError":
					m.IsError = string(value) == "true"
				case "resultType":
					m.InputRequired = string(value) == `"input_required"`
				}
			})
		default:
			s.Value()
		}
	})
	if string(m.Error) == "null" && m.Result != nil {
		m.Error = nil
	}
	m.Method = methodName(rawjson.Text(method))
	switch {
	case m.Method != "" && m.ID != nil:
		m.Kind = Request
	case m.Method != "":
		m.Kind = Notification
	case m.Result != nil || m.Error != nil:
		m.Kind = Answer
	}
	switch m.Method {
	case CallTool, GetPrompt:
		m.Name = rawjson.String(name)
	case ReadResource, Subscribe, Unsubscribe, ResourceUpdated:
		m.Name = rawjson.String(uri)
	}
	return m
}

// methodName saves an allocation for the method that most messages have.
func methodName(text []byte) string {
	if string(text) == CallTool {
		return CallTool
	}
	return string(text)
}

// Label returns the method, with the tool name, prompt name or resource URI.
func (m *Message) Label() string {
	if m.Name == "" {
		return m.Method
	}
	return m.Method + " " + m.Name
}

// IDKey returns the same string for ids or progress tokens of the same value,
// and different ones for 1 and "1".
func IDKey(id []byte) string {
	switch {
	case rawjson.IsString(id):
		return `"` + string(rawjson.Text(id))
	case rawjson.IsNumber(id):
		return rawjson.CanonicalNumber(string(id))
	}
	return string(id)
}

// NewRequest returns a request, or a notification if id is nil.
func NewRequest(id []byte, method string, params []byte) []byte {
	return envelope(id, "method", rawjson.Quote(method), params)
}

// NewBatch returns messages as one batch.
func NewBatch(messages [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(messages, []byte(",")), []byte("]"))
}

// NewResult returns a successful answer.
func NewResult(id, result []byte) []byte { return envelope(id, "result", result, nil) }

// NewError returns an error answer. Data may be nil.
func NewError(id []byte, code int, message string, data any) []byte {
	body := map[string]any{"code": code, "message": message}
	if data != nil {
		body["data"] = data
	}
	if id == nil {
		id = []byte("null")
	}
	return envelope(id, "error", rawjson.Encode(body), nil)
}

func envelope(id []byte, key string, value, params []byte) []byte {
	out := []byte(`{"jsonrpc":"2.0",`)
	if id != nil {
		out = slices.Concat(out, []byte(`"id":`), id, []byte(","))
	}
	out = slices.Concat(out, rawjson.Quote(key), []byte(":"), value)
	if params != nil {
		out = slices.Concat(out, []byte(`,"params":`), params)
	}
	return append(out, '}')
}

// ErrorCode returns the code of a JSON-RPC error object, or 0.
func ErrorCode(errorObject []byte) int {
	code, _ := rawjson.Int(rawjson.Get(errorObject, "code"))
	return code
}
