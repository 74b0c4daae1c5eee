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

var blackboxPlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:([\w.-]+)\\*":\s*\\*")?\[redacted\]`) })

// blackbox reads the header of an mcp-blackbox session.
func (c *converter) blackbox(raw []byte) bool {
	if rawjson.GetString(raw, "type") != "session" || rawjson.Get(raw, "started") == nil {
		return c.format == nil && c.headlessBlackbox(raw)
	}
	server := rawjson.Get(raw, "server")
	var command []string
	if program := rawjson.GetString(server, "command"); program != "" {
		command = append([]string{program}, stringList(rawjson.Get(server, "args"))...)
	}
	c.open("", raw, timeOf(rawjson.Get(raw, "started")), tape.Header{Command: command})
	c.format = c.blackboxLine
	return true
}

// headlessBlackbox reads lines that grep has parted from their header.
func (c *converter) headlessBlackbox(raw []byte) bool {
	if rawjson.Get(raw, "t") == nil || rawjson.Get(raw, "dir") == nil || rawjson.Get(raw, "msg") == nil {
		return false
	}
	c.open("", raw, time.Unix(0, 0), tape.Header{})
	c.format = c.blackboxLine
	return c.blackboxLine(raw)
}

func (c *converter) blackboxLine(raw []byte) bool {
	if !rawjson.IsDocument(raw) {
		return false
	}
	data := payload(raw, "msg", "text")
	const theirs = "[redacted]"
	if bytes.Contains(data, []byte(theirs)) {
		data = blackboxPlaceholder().ReplaceAllFunc(data, func(match []byte) []byte {
			key := blackboxPlaceholder().FindSubmatch(match)[1]
			return slices.Concat(match[:len(match)-len(theirs)], []byte(subst.Placeholder(subst.Label(string(key)))))
		})
	}
	return c.add(after(c.start, rawjson.Get(raw, "t")), rawjson.GetString(raw, "dir"), data)
}
