package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"math/big"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// checkFraming checks that a line holds a message, or a batch where the protocol version has batches.
func (s *session) checkFraming(line *tape.Line, parts []tape.Part) {
	excerpt := line.Text[:min(len(line.Text), 100)]
	isBatch := bytes.HasPrefix(line.Msg, []byte("["))
	switch {
	case line.Text != nil && isStdout(line):
		s.found(strayStdout, "stdout has a line that is not JSON-RPC: %q", excerpt)
	case line.Text != nil && mustBeJSON(line):
		s.found(malformed, "the %s sent text that is not JSON: %q", line.From, excerpt)
	case isBatch && len(parts) == 0:
		s.found(malformed, "the batch is empty")
	case isBatch && s.version != "" && s.version != "2025-03-26":
		s.found(wrongEra, "a batch, which %s does not have", s.version)
	}
}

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
		s.checkHandshake(m)
		s.checkCapabilities(m)
		s.checkSchemas(m)
	}
}

func (s *session) checkEnvelope(m mcp.Message) {
	fault := envelopeFault(m)
	if fault == "" {
		return
	}
	// JSON with nothing of JSON-RPC in it is most likely a structured log line.
	isOtherJSON := m.Kind == mcp.Malformed && m.ID == nil && rawjson.Get(m.Raw, "jsonrpc") == nil
	if isOtherJSON && isStdout(s.part.Line) {
		s.found(strayStdout, "stdout has a line that is not JSON-RPC: %.100s", m.Raw)
	} else {
		s.found(malformed, "%s", fault)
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
