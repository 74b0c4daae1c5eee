package input

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

const cassette = "mcp-cassette"

// The fields that a tape has too, or that its messages imply.
var (
	cassetteHeaderFields = []string{
		"type", "cassetteVersion", "recorder", "startedAt", "transport", "command", "url",
		"era", "sessioned", "redaction", "volatile",
	}
	cassetteLineFields = []string{"type", "t", "dir", "frame", "data", "text", "raw", "chunks", "id", "http"}
)

// cassettePlaceholder matches "[REDACTED:rule:hash]", and captures the rule.
var cassettePlaceholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[REDACTED:([\w.-]+):[\w-]+\]`)
})

type cassetteSession struct {
	lines        []*tape.Line      // buffered until they can be sorted by time
	labels       map[string]string // our label for each of mcp-cassette's placeholders
	secrets      map[string]int    // how many each rule has found
	lastExchange int
}

// cassetteHeader reads the header of an mcp-cassette recording.
func (c *converter) cassetteHeader(raw []byte) bool {
	version := rawjson.Get(raw, "cassetteVersion")
	if version == nil {
		return false
	}
	c.newerFormat(cassette, version, 2)
	c.unknownFields(cassette, raw, cassetteHeaderFields)
	s := &cassetteSession{labels: map[string]string{}, secrets: map[string]int{}}
	raw = s.convertPlaceholders(raw)
	header := tape.Header{
		Transport: rawjson.GetString(raw, "transport"),
		Command:   foreignStrings(rawjson.Get(raw, "command")),
		URL:       rawjson.GetString(raw, "url"),
	}
	if address, err := url.Parse(header.URL); err == nil {
		header.Name = address.Hostname()
	}
	c.startSession("", raw, foreignTime(rawjson.Get(raw, "startedAt")), header)
	c.cassetteVolatile(rawjson.Get(raw, "volatile"))
	c.cassette = s
	c.readBody = c.cassetteLine
	return true
}

// cassetteVolatile emits a rule for each field that the header says changes with every run.
func (c *converter) cassetteVolatile(list []byte) {
	if list == nil || string(list) == "null" {
		return
	}
	if list[0] != '[' {
		c.warnOnce("mcp-cassette's volatile is not a list, and is not carried over")
	}
	for _, field := range rawjson.Elements(list) {
		path := volatilePath(rawjson.String(field))
		if path == "" {
			c.warnOnce("mcp-cassette's volatile field %s is not carried over", term.Clip(string(field), 40))
			continue
		}
		c.emit(&tape.Line{Session: c.session, Rule: &tape.Rule{Ignore: path, Reason: "volatile in mcp-cassette"}})
	}
}

// volatilePath turns a JSON Pointer into params, such as "/arguments/at" or
// "tools/call:/arguments/at", into a jq path. It returns "" for anything else.
func volatilePath(field string) string {
	path := ".params"
	pointer, isForAll := strings.CutPrefix(field, "/")
	if !isForAll {
		method, rest, ok := strings.Cut(field, ":/")
		if !ok || method == "" {
			return ""
		}
		path = fmt.Sprintf("select(.method == %s) | .params", rawjson.Quote(method))
		pointer = rest
	}
	for step := range strings.SplitSeq(pointer, "/") {
		path += jqStep(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
	}
	return path
}

var jqName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })

func jqStep(key string) string {
	if jqName().MatchString(key) {
		return "." + key
	}
	if index, err := strconv.ParseUint(key, 10, 31); err == nil {
		return fmt.Sprintf(" | (.[%d]?, .[%q]?)", index, key) // a pointer does not say whether this is an index or a key
	}
	return fmt.Sprintf("[%s]", rawjson.Quote(key))
}

func (c *converter) cassetteLine(raw []byte) bool {
	if !rawjson.IsObject(raw) || !rawjson.IsDocument(raw) {
		return false
	}
	raw = c.cassette.convertPlaceholders(raw)
	switch cmp.Or(rawjson.GetString(raw, "type"), "frame") {
	case "frame", "raw":
		c.cassetteFrame(raw, raw)
	case "chunks":
		for _, chunk := range rawjson.Elements(rawjson.Get(raw, "chunks")) {
			c.cassetteFrame(raw, chunk)
		}
	default:
		c.unknownLine(cassette, raw, "type")
		return true
	}
	c.unknownFields(cassette, raw, cassetteLineFields)
	// mcp-cassette writes an HTTP stream only when it ends, so an HTTP session is buffered whole and then sorted.
	if c.session.Header.Transport == "stdio" {
		c.flushCassette()
	}
	return true
}

// cassetteFrame buffers one frame of a line, which is the line itself or one of its chunks.
func (c *converter) cassetteFrame(raw, frame []byte) {
	at := foreignTimeAfter(c.start, rawjson.Get(frame, "t"))
	line := c.newLine(at, rawjson.GetString(raw, "dir"), foreignPayload(frame, "frame", "data", "text", "raw"))
	if line == nil {
		c.unknownLine(cassette, raw, "dir")
		return
	}
	http := rawjson.Get(frame, "http")
	c.unknownFields(cassette, http, []string{"status"})
	switch status, hasStatus := rawjson.Int(rawjson.Get(http, "status")); {
	case hasStatus && line.From == tape.Server:
		// An exchange of its own keeps an error status from ending the other calls in flight.
		c.cassette.lastExchange++
		line.HTTP = &tape.HTTP{Exchange: c.cassette.lastExchange, Status: status}
	case hasStatus:
		c.warnOnce("mcp-cassette's HTTP statuses on a client's messages are not carried over")
	}
	c.cassette.lines = append(c.cassette.lines, line)
}

// flushCassette emits the buffered lines in order of time.
func (c *converter) flushCassette() {
	if c.cassette == nil {
		return
	}
	slices.SortStableFunc(c.cassette.lines, func(a, b *tape.Line) int { return a.Time.Compare(b.Time) })
	for _, line := range c.cassette.lines {
		c.emit(line)
	}
	c.cassette.lines = nil
}

// convertPlaceholders turns "[REDACTED:bearer:9f]" into "[redacted:bearer]".
func (s *cassetteSession) convertPlaceholders(raw []byte) []byte {
	if !bytes.Contains(raw, []byte("[REDACTED:")) {
		return raw
	}
	return cassettePlaceholder().ReplaceAllFunc(raw, func(match []byte) []byte {
		return []byte(subst.Placeholder(s.labelOf(match)))
	})
}

// labelOf numbers the secrets of one rule: the first hash is "bearer", the second "bearer#2".
func (s *cassetteSession) labelOf(placeholder []byte) string {
	if label := s.labels[string(placeholder)]; label != "" {
		return label
	}
	rule := subst.Label(string(cassettePlaceholder().FindSubmatch(placeholder)[1]))
	s.secrets[rule]++
	label := rule
	if n := s.secrets[rule]; n > 1 {
		label += "#" + strconv.Itoa(n)
	}
	s.labels[string(placeholder)] = label
	return label
}
