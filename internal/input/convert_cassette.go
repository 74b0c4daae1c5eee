package input

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// cassettePlaceholder matches "[REDACTED:rule:hash]", and captures the rule.
var cassettePlaceholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[REDACTED:([\w.-]+):[\w-]+\]`)
})

// cassetteHeader reads the header of an mcp-cassette recording.
func (c *converter) cassetteHeader(raw []byte) bool {
	if rawjson.Get(raw, "cassetteVersion") == nil {
		return false
	}
	c.cassetteLabels = map[string]string{}
	raw = c.convertCassettePlaceholders(raw)
	header := tape.Header{
		Transport: rawjson.GetString(raw, "transport"),
		Command:   foreignStrings(rawjson.Get(raw, "command")),
		URL:       rawjson.GetString(raw, "url"),
	}
	if address, err := url.Parse(header.URL); err == nil {
		header.Name = address.Hostname()
	}
	c.startSession("", raw, foreignTime(rawjson.Get(raw, "startedAt")), header)
	c.readBody = c.cassetteLine
	return true
}

func (c *converter) cassetteLine(raw []byte) bool {
	if !rawjson.IsDocument(raw) || rawjson.Get(raw, "dir") == nil {
		return false
	}
	raw = c.convertCassettePlaceholders(raw)
	frames := [][]byte{raw}
	if rawjson.GetString(raw, "type") == "chunks" {
		frames = rawjson.Elements(rawjson.Get(raw, "chunks"))
	}
	direction := rawjson.GetString(raw, "dir")
	for _, frame := range frames {
		at := foreignTimeAfter(c.start, rawjson.Get(frame, "t"))
		data := foreignPayload(frame, "frame", "data", "text", "raw")
		if line := c.newLine(at, direction, data); line != nil {
			c.cassetteLines = append(c.cassetteLines, line)
		}
	}
	// mcp-cassette writes an HTTP stream only when it ends, so an HTTP session is buffered whole and then sorted.
	if c.session.Header.Transport == "stdio" {
		c.flushCassette()
	}
	return true
}

// flushCassette emits the buffered lines in order of time.
func (c *converter) flushCassette() {
	slices.SortStableFunc(c.cassetteLines, func(a, b *tape.Line) int { return a.Time.Compare(b.Time) })
	for _, line := range c.cassetteLines {
		c.emit(line)
	}
	c.cassetteLines = nil
}

// convertCassettePlaceholders turns "[REDACTED:bearer:9f]" into "[redacted:bearer]".
func (c *converter) convertCassettePlaceholders(raw []byte) []byte {
	if !bytes.Contains(raw, []byte("[REDACTED:")) {
		return raw
	}
	return cassettePlaceholder().ReplaceAllFunc(raw, func(match []byte) []byte {
		return []byte(subst.Placeholder(c.cassetteLabel(match)))
	})
}

// cassetteLabel numbers the secrets of one rule: the first hash is "bearer", the second "bearer#2".
func (c *converter) cassetteLabel(placeholder []byte) string {
	if label := c.cassetteLabels[string(placeholder)]; label != "" {
		return label
	}
	rule := subst.Label(string(cassettePlaceholder().FindSubmatch(placeholder)[1]))
	label := rule
	for n := 2; c.cassetteLabels[label] != ""; n++ {
		label = rule + "#" + strconv.Itoa(n)
	}
	c.cassetteLabels[string(placeholder)] = label
	c.cassetteLabels[label] = label // marks it as taken
	return label
}
