package input

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// blackboxPlaceholder matches "[redacted]", and captures the JSON key before it if there is one.
var blackboxPlaceholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:([\w.-]+)\\*":\s*\\*")?\[redacted\]`)
})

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
	if !rawjson.IsDocument(raw) {
		return false
	}
	at := foreignTimeAfter(c.start, rawjson.Get(raw, "t"))
	data := convertBlackboxPlaceholders(foreignPayload(raw, "msg", "text"))
	line := c.newLine(at, rawjson.GetString(raw, "dir"), data)
	if line == nil {
		return false
	}
	line.Cut = blackboxCut().Match(line.Msg)
	c.emit(line)
	return true
}

// convertBlackboxPlaceholders turns "token":"[redacted]" into "token":"[redacted:token]".
func convertBlackboxPlaceholders(data []byte) []byte {
	const theirs = "[redacted]"
	if !bytes.Contains(data, []byte(theirs)) {
		return data
	}
	return blackboxPlaceholder().ReplaceAllFunc(data, func(match []byte) []byte {
		key := blackboxPlaceholder().FindSubmatch(match)[1]
		ours := subst.Placeholder(subst.Label(string(key)))
		return slices.Concat(match[:len(match)-len(theirs)], []byte(ours))
	})
}
