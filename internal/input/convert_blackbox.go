package input

import (
	"regexp"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const (
	blackbox = "mcp-blackbox"
	// blackboxMaxText is how many UTF-16 units it keeps of a line that is not JSON. It leaves no mark.
	blackboxMaxText = 4000
)

// blackboxCut matches the end of a JSON string that mcp-blackbox shortened to "start…[N more chars]".
var blackboxCut = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:…|\\u2026)\[\d+ more chars\]"`)
})

// blackboxHeader reads the header of an mcp-blackbox session.
func (c *converter) blackboxHeader(raw []byte) bool {
	if rawjson.GetString(raw, "type") != "session" || rawjson.Get(raw, "started") == nil {
		return c.readBody == nil && c.headlessBlackbox(raw)
	}
	server := rawjson.Get(raw, "server")
	c.unknownFields(blackbox, raw, []string{"type", "started", "server"})
	c.unknownFields(blackbox, server, []string{"command", "args"})
	var command []string
	if program := rawjson.GetString(server, "command"); program != "" {
		command = append([]string{program}, foreignStrings(rawjson.Get(server, "args"))...)
	}
	c.startSession("", raw, foreignTime(rawjson.Get(raw, "started")), tape.Header{Command: command})
	c.readBody = c.blackboxLine
	return true
}

// headlessBlackbox starts a session for a line whose header is missing, as it is after grep.
func (c *converter) headlessBlackbox(raw []byte) bool {
	if rawjson.Get(raw, "t") == nil || rawjson.Get(raw, "dir") == nil || rawjson.Get(raw, "msg") == nil {
		return false
	}
	c.startSession("", raw, time.Unix(0, 0), tape.Header{})
	c.readBody = c.blackboxLine
	return c.blackboxLine(raw)
}

func (c *converter) blackboxLine(raw []byte) bool {
	if !rawjson.IsObject(raw) || !rawjson.IsDocument(raw) {
		return false
	}
	at := foreignTimeAfter(c.start, rawjson.Get(raw, "t"))
	data := labelPlaceholders(foreignPayload(raw, "msg", "text"), "[redacted]")
	line := c.newLine(at, rawjson.GetString(raw, "dir"), data)
	if line == nil {
		c.unknownLine(blackbox, raw, "type", "dir")
		return false
	}
	c.unknownFields(blackbox, raw, []string{"t", "dir", "msg", "text"})
	line.Cut = blackboxCut().Match(line.Msg)
	if line.Cut {
		c.warnOnce("mcp-blackbox cut long strings short")
	}
	if text := rawjson.GetString(raw, "text"); len(utf16.Encode([]rune(text))) == blackboxMaxText {
		c.warnOnce("mcp-blackbox kept only the start of long lines that are not JSON")
	}
	c.emit(line)
	return true
}
