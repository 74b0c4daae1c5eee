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

var cassettePlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[REDACTED:([\w.-]+):[\w-]+\]`) })

// cassette reads the header of an mcp-cassette recording.
func (c *converter) cassette(raw []byte) bool {
	if rawjson.Get(raw, "cassetteVersion") == nil {
		return false
	}
	c.labels = map[string]string{}
	raw = c.withOurPlaceholders(raw)
	header := tape.Header{Transport: rawjson.GetString(raw, "transport"), Command: stringList(rawjson.Get(raw, "command")), URL: rawjson.GetString(raw, "url")}
	if address, err := url.Parse(header.URL); err == nil {
		header.Name = address.Hostname()
	}
	c.open("", raw, timeOf(rawjson.Get(raw, "startedAt")), header)
	c.format = c.cassetteLine
	return true
}

func (c *converter) cassetteLine(raw []byte) bool {
	if !rawjson.IsDocument(raw) || rawjson.Get(raw, "dir") == nil {
		return false
	}
	raw = c.withOurPlaceholders(raw)
	frames := [][]byte{raw}
	if rawjson.GetString(raw, "type") == "chunks" {
		frames = rawjson.Elements(rawjson.Get(raw, "chunks"))
	}
	for _, frame := range frames {
		if line := c.line(after(c.start, rawjson.Get(frame, "t")), rawjson.GetString(raw, "dir"), payload(frame, "frame", "data", "text", "raw")); line != nil {
			c.held = append(c.held, line)
		}
	}
	// Over HTTP a stream is written when it ends, after lines that are later than its own.
	if c.session.Header.Transport == "stdio" {
		c.release()
	}
	return true
}

func (c *converter) release() {
	slices.SortStableFunc(c.held, func(a, b *tape.Line) int { return a.Time.Compare(b.Time) })
	for _, line := range c.held {
		c.emit(line)
	}
	c.held = nil
}

// withOurPlaceholders numbers the secrets of a rule in place of their hashes.
func (c *converter) withOurPlaceholders(raw []byte) []byte {
	if !bytes.Contains(raw, []byte("[REDACTED:")) {
		return raw
	}
	return cassettePlaceholder().ReplaceAllFunc(raw, func(match []byte) []byte {
		if c.labels[string(match)] == "" {
			rule := subst.Label(string(cassettePlaceholder().FindSubmatch(match)[1]))
			label := rule
			for n := 2; c.labels[label] != ""; n++ {
				label = rule + "#" + strconv.Itoa(n)
			}
			c.labels[string(match)], c.labels[label] = label, label
		}
		return []byte(subst.Placeholder(c.labels[string(match)]))
	})
}
