package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"math/big"
	"strconv"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const notJSONRPC = "stdout has a line that is not JSON-RPC"

// checkFraming checks that a line holds a message, or a batch where the protocol version has batches.
func (s *session) checkFraming(line *tape.Line, parts []tape.Part) {
	isBatch := bytes.HasPrefix(line.Msg, []byte("["))
	switch {
	case line.Omitted == mcp.MissingNewline:
		s.foundMissingNewline()
	case line.Text != nil && isStdout(line):
		s.foundQuoting(strayStdout, quoted(line.Text), notJSONRPC)
	case line.Text != nil && mustBeJSON(line):
		s.foundQuoting(malformed, quoted(line.Text), "the %s sent text that is not JSON", line.From)
	case isBatch && len(parts) == 0:
		s.found(malformed, "the batch is empty")
	case isBatch && s.version != "" && s.version != "2025-03-26":
		s.found(wrongEra, "a batch, which %s does not have", s.version)
	}
}

// foundMissingNewline is about the server's last message, of which the current line says that it never ended.
func (s *session) foundMissingNewline() {
	s.part.Msg = s.lastOutput.Msg
	s.part.Role = s.lastOutput.Role
	if s.onFault != nil {
		s.part.Call = s.lastOutput.Call
	}
	unended := malformed
	unended.cure = "write a newline after each message"
	s.foundQuoting(unended, string(s.lastExcerpt), "a message on stdout does not end with a newline")
}

func excerptOf(text []byte) []byte { return text[:min(len(text), 100)] }

func quoted(text []byte) string { return strconv.Quote(string(excerptOf(text))) }

func isStdout(line *tape.Line) bool { return line.From == tape.Server && line.HTTP == nil }

// mustBeJSON is false for stderr, and for the body of an HTTP redirect, error or 202 Accepted.
func mustBeJSON(line *tape.Line) bool {
	if line.From == tape.Stderr {
		return false
	}
	return line.HTTP == nil || (line.HTTP.Status < 300 && line.HTTP.Status != 202)
}

func (s *session) checkMessage(m mcp.Message) {
	if s.part.Line.Omitted == "" {
		s.checkEnvelope(m)
	} else {
		s.lacksPayloads = true
	}
	switch {
	case m.Kind == mcp.Request:
		s.claimID(s.part.Call)
	case m.Kind == mcp.Answer && s.part.Call.Request.Line == nil:
		s.checkUnpairedAnswer(m)
	case m.Method == mcp.Progress:
		s.checkProgress(m)
	}
	if !s.lacksPayloads {
		s.checkPayload(m)
	}
}

func (s *session) checkPayload(m mcp.Message) {
	s.inPayload = true
	s.checkHandshake(m)
	s.checkCapabilities(m)
	s.checkSchemas(m)
	s.inPayload = false
}

func (s *session) checkEnvelope(m mcp.Message) {
	fault := envelopeFault(m)
	if fault == "" {
		s.checkPayloadShape(m)
		return
	}
	// JSON with nothing of JSON-RPC in it is most likely a structured log line.
	isOtherJSON := m.Kind == mcp.Malformed && m.ID == nil && rawjson.Get(m.Raw, "jsonrpc") == nil
	if isOtherJSON && isStdout(s.part.Line) {
		s.foundQuoting(strayStdout, fmt.Sprintf("%.100s", m.Raw), notJSONRPC)
	} else {
		s.found(malformed, "%s", fault)
	}
}

func (s *session) checkPayloadShape(m mcp.Message) {
	if fault := payloadFault(m); fault != "" {
		s.inPayload = true
		s.found(malformed, "%s", fault)
		s.inPayload = false
	}
}

// envelopeFault returns the first way in which m is not valid JSON-RPC for MCP, or "".
func envelopeFault(m mcp.Message) string {
	needsID := m.Kind == mcp.Request || m.Result != nil
	switch {
	case m.Kind == mcp.Malformed:
		return "the message is no request, notification or answer"
	case rawjson.GetString(m.Raw, "jsonrpc") != "2.0":
		return `the message lacks "jsonrpc": "2.0"`
	case needsID && !isValidID(m.ID):
		return fmt.Sprintf("the id must be a string or an integer, not %s", cmp.Or(string(m.ID), "missing"))
	case m.Kind == mcp.Request && mcp.IsNotification(m.Method):
		return m.Method + " has an id"
	}
	return ""
}

// payloadFault is envelopeFault for the params, the result and the error.
func payloadFault(m mcp.Message) string {
	switch {
	case m.Params != nil && !rawjson.IsObject(m.Params):
		return "params must be an object"
	case m.Result != nil && m.Error != nil:
		return "the answer has both a result and an error"
	case m.Result != nil && !rawjson.IsObject(m.Result):
		return "the result must be an object"
	case m.Error != nil && !isValidError(m.Error):
		return "an error needs an integer code and a message"
	}
	return ""
}

func isValidID(id []byte) bool {
	_, isInteger := new(big.Int).SetString(string(id), 10)
	return isInteger || rawjson.IsString(id)
}

func isValidError(object []byte) bool {
	_, hasCode := rawjson.Int(rawjson.Get(object, "code"))
	return hasCode && rawjson.IsString(rawjson.Get(object, "message"))
}
