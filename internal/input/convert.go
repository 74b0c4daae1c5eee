package input

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A converter holds what one input's earlier lines have said.
type converter struct {
	out     [][]byte
	pairer  tape.Pairer
	session *tape.Session
	start   time.Time
	// format reads the lines that follow its own header, and reports whether raw is one.
	format func(raw []byte) bool

	held     []*tape.Line             // mcp-cassette's lines, to be put in order
	labels   map[string]string        // mcp-cassette's placeholders, with ours for them
	sessions map[string]*tape.Session // mcpsnoop's
	lastTime time.Time                // of Claude Desktop's log
}

// newConverter returns a function for tape.Reader.Convert, for one input.
func newConverter() func(raw []byte) ([][]byte, bool) { return new(converter).convert }

func (c *converter) convert(raw []byte) ([][]byte, bool) {
	c.out = nil
	if raw == nil {
		c.release()
		return c.out, true
	}
	isObject := raw[0] == '{' && rawjson.IsDocument(raw)
	known := (isObject && (c.relayOrb(raw) || c.blackbox(raw) || c.cassette(raw) || c.mcpsnoop(raw))) ||
		c.claudeLog(raw) || (c.format != nil && c.format(raw))
	return c.out, known
}

// open starts a session. Without an id, it gets one that depends on the given text alone.
func (c *converter) open(id string, text []byte, at time.Time, header tape.Header) {
	c.release()
	if id == "" {
		id = fmt.Sprintf("%08x", crc32.ChecksumIEEE(text))
	}
	if header.Name == "" {
		header.Name = mcp.ServerName(header.Command)
	}
	header.Transport = cmp.Or(header.Transport, "stdio")
	c.session, c.start = &tape.Session{ID: id, Header: &header}, at
	c.emit(&tape.Line{Time: at, Session: c.session, Header: &header})
}

func (c *converter) emit(line *tape.Line) {
	c.pairer.Add(line)
	c.out = append(c.out, line.Bytes())
}

// line returns a line of the current session, or nil if its direction is unknown.
func (c *converter) line(at time.Time, direction string, data []byte) *tape.Line {
	from := map[string]tape.Side{"c2s": tape.Client, "s2c": tape.Server, "stderr": tape.Stderr}[strings.TrimSuffix(direction, "-raw")]
	if from == "" {
		return nil
	}
	return tape.NewLine(c.session, at, from, data)
}

func (c *converter) add(at time.Time, direction string, data []byte) bool {
	line := c.line(at, direction, data)
	if line != nil {
		c.emit(line)
	}
	return line != nil
}

// payload returns an object's message, or else the text that stands in its place.
func payload(object []byte, messageKey string, textKeys ...string) []byte {
	if msg := rawjson.Get(object, messageKey); msg != nil && string(msg) != "null" {
		return rawjson.Compact(msg)
	}
	for _, key := range textKeys {
		if text := rawjson.Text(rawjson.Get(object, key)); text != nil {
			return text
		}
	}
	return nil
}

func stringList(array []byte) (list []string) {
	for _, element := range rawjson.Elements(array) {
		list = append(list, rawjson.String(element))
	}
	return list
}

func timeOf(raw []byte) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, rawjson.String(raw))
	return at
}

// after adds a JSON number of milliseconds to start. What is not a time gives none.
func after(start time.Time, milliseconds []byte) time.Time {
	const centuries = 9e12
	ms, err := strconv.ParseFloat(string(milliseconds), 64)
	if err != nil || start.IsZero() || ms < 0 || ms > centuries {
		return time.Time{}
	}
	if at := start.Add(time.Duration(math.Round(ms*1000)) * time.Microsecond); at.Year() < 10000 {
		return at
	}
	return time.Time{}
}
