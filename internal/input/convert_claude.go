package input

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

type claudePatterns struct{ line, traffic, method, id, code, cut *regexp.Regexp }

var claudeRegexps = sync.OnceValue(func() claudePatterns {
	return claudePatterns{
		line:    regexp.MustCompile(`(?s)^(\d{4}-\d\d-\d\dT[\d:.]+Z) \[([^\]]+)\] \[(\w+)\] (.*)$`),
		traffic: regexp.MustCompile(`(?s)^Message from (client|server): (.*)$`),
		method:  regexp.MustCompile(`\bmethod(?:=|":)("[\w/.-]+")`),
		id:      regexp.MustCompile(`(?:\bid=|"id":)(-?\d+\b|"[^"\\]*"|[\w-]+)`),
		code:    regexp.MustCompile(`\berror(?:\(code=|":\{"code":)(-?\d+)`),
		cut:     regexp.MustCompile(`\[\d+ chars truncated\]`),
	}
})

// claudeRoutineNotes are in every log, and say only that a session began or ended.
var claudeRoutineNotes = []string{
	"Server started and connected successfully",
	"Shutting down server...",
	"Client transport closed",
	"Server transport closed",
}

// claudeLine reads a line of Claude Desktop's mcp-server-NAME.log.
func (c *converter) claudeLine(raw []byte) bool {
	if raw[0] < '0' || raw[0] > '9' {
		return false
	}
	fields := claudeRegexps().line.FindSubmatch(raw)
	if fields == nil {
		return false
	}
	at, _ := time.Parse(time.RFC3339Nano, string(fields[1]))
	name := string(fields[2])
	level := string(fields[3])
	text := bytes.TrimSuffix(fields[4], []byte(" { metadata: undefined }"))

	// The app's own mcp.log mixes all servers.
	isStart := bytes.HasPrefix(text, []byte("Initializing server"))
	if c.claudeSessions[name] == nil || isStart {
		c.startSession("", raw, at, tape.Header{Name: name})
		c.claudeSessions[name] = c.session
	}
	c.session = c.claudeSessions[name]
	c.claudeTime = at
	c.readBody = c.claudeStderr

	if traffic := claudeRegexps().traffic.FindSubmatch(text); traffic != nil {
		c.emit(c.claudeMessage(tape.Side(traffic[1]), traffic[2]))
	} else if level != "info" {
		c.claudeStderr(text)
	} else if !isStart && !slices.Contains(claudeRoutineNotes, string(text)) {
		c.warnOnce("Claude Desktop's own notes at the level info are not carried over")
	}
	return true
}

// claudeStderr treats any other line as the server's stderr. Such lines have no time of their own.
func (c *converter) claudeStderr(raw []byte) bool {
	return c.emitTraffic(c.claudeTime, "stderr", raw)
}

// claudeMessage returns the line for a logged message. If the log truncated or summarized
// the message, the line is marked as Omitted, but can still be paired and timed.
func (c *converter) claudeMessage(from tape.Side, text []byte) *tape.Line {
	isWhole := rawjson.IsDocument(text)
	if isWhole && !claudeRegexps().cut.Match(text) {
		return tape.NewLine(c.session, c.claudeTime, from, text)
	}
	omitted := "the payload, which Claude Desktop does not log"
	if bytes.HasPrefix(text, []byte("{")) {
		omitted = "a part of the payload, which Claude Desktop cut from its log"
	}
	if !isWhole {
		text = claudeEnvelope(text)
	}
	line := tape.NewLine(c.session, c.claudeTime, from, text)
	line.Omitted = omitted
	c.warnOnce("some messages lack %s", omitted)
	return line
}

// claudeEnvelope builds a message without a payload from the id, method and error code in text.
func claudeEnvelope(text []byte) []byte {
	find := func(pattern *regexp.Regexp) []byte {
		// The envelope's members come before the payload, or at the very end.
		const reach = 80
		for _, end := range [][]byte{text[:min(len(text), reach)], text[max(0, len(text)-reach):]} {
			if match := pattern.FindSubmatch(end); match != nil {
				return match[1]
			}
		}
		return nil
	}
	id := find(claudeRegexps().id)
	if id != nil && rawjson.Check(id) != nil {
		id = rawjson.Quote(string(id))
	}
	if method := find(claudeRegexps().method); method != nil {
		return mcp.NewRequest(id, rawjson.String(method), nil)
	}
	if code, failed := rawjson.Int(find(claudeRegexps().code)); failed {
		return mcp.NewError(id, code, "", nil)
	}
	return mcp.NewResult(id, []byte("{}"))
}
