package input

import (
	"bytes"
	"regexp"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

type claudePatterns struct{ line, traffic, method, id, code, cut *regexp.Regexp }

var claude = sync.OnceValue(func() claudePatterns {
	return claudePatterns{
		line:    regexp.MustCompile(`(?s)^(\d{4}-\d\d-\d\dT[\d:.]+Z) \[([^\]]+)\] \[(\w+)\] (.*)$`),
		traffic: regexp.MustCompile(`(?s)^Message from (client|server): (.*)$`),
		method:  regexp.MustCompile(`\bmethod(?:=|":)("[\w/.-]+")`),
		id:      regexp.MustCompile(`(?:\bid=|"id":)(-?\d+\b|"[^"\\]*"|[\w-]+)`),
		code:    regexp.MustCompile(`\berror(?:\(code=|":\{"code":)(-?\d+)`),
		cut:     regexp.MustCompile(`\[\d+ chars truncated\]`),
	}
})

// claudeLog reads a line of Claude Desktop's mcp-server-NAME.log.
func (c *converter) claudeLog(raw []byte) bool {
	if raw[0] < '0' || raw[0] > '9' {
		return false
	}
	fields := claude().line.FindSubmatch(raw)
	if fields == nil {
		return false
	}
	at, _ := time.Parse(time.RFC3339Nano, string(fields[1]))
	name, text := string(fields[2]), bytes.TrimSuffix(fields[4], []byte(" { metadata: undefined }"))
	// The app's own mcp.log mixes all servers.
	if c.session = c.sessions[name]; c.session == nil || bytes.HasPrefix(text, []byte("Initializing server")) {
		if c.open("", raw, at, tape.Header{Name: name}); c.sessions == nil {
			c.sessions = map[string]*tape.Session{}
		}
		c.sessions[name] = c.session
	}
	c.lastTime, c.format = at, c.claudeStderr
	if traffic := claude().traffic.FindSubmatch(text); traffic != nil {
		c.emit(c.claudeMessage(tape.Side(traffic[1]), traffic[2]))
	} else if string(fields[3]) != "info" {
		c.claudeStderr(text)
	}
	return true
}

// claudeStderr takes any other line for the server's stderr, which the log has without a time.
func (c *converter) claudeStderr(raw []byte) bool { return c.add(c.lastTime, "stderr", raw) }

// claudeMessage keeps enough of a message that was cut or only summarized to pair and time it.
func (c *converter) claudeMessage(from tape.Side, text []byte) *tape.Line {
	isWhole := rawjson.IsDocument(text)
	if isWhole && !claude().cut.Match(text) {
		return tape.NewLine(c.session, c.lastTime, from, text)
	}
	omitted := "the payload, which Claude Desktop does not log"
	if bytes.HasPrefix(text, []byte("{")) {
		omitted = "a part of the payload, which Claude Desktop cut from its log"
	}
	if !isWhole {
		text = outline(text)
	}
	line := tape.NewLine(c.session, c.lastTime, from, text)
	line.Omitted = omitted
	return line
}

func outline(text []byte) []byte {
	find := func(pattern *regexp.Regexp) []byte {
		// The envelope's members stand before the payload, or at the very end.
		const reach = 80
		for _, end := range [][]byte{text[:min(len(text), reach)], text[max(0, len(text)-reach):]} {
			if match := pattern.FindSubmatch(end); match != nil {
				return match[1]
			}
		}
		return nil
	}
	id := find(claude().id)
	if id != nil && rawjson.Check(id) != nil {
		id = rawjson.Quote(string(id))
	}
	if method := find(claude().method); method != nil {
		return mcp.NewRequest(id, rawjson.String(method), nil)
	}
	if code, failed := rawjson.Int(find(claude().code)); failed {
		return mcp.NewError(id, code, "", nil)
	}
	return mcp.NewResult(id, []byte("{}"))
}
