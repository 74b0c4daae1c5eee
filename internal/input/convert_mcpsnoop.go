package input

import (
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const mcpsnoop = "mcpsnoop"

var mcpsnoopFields = []string{
	"session_id", "server_label", "seq", "ts", "direction", "transport", "raw", "text", "truncated", "redacted",
	"conn_id", "exchange", "status", "abandoned", "batch",
	"mcp_method", "mcp_name", "mcp_protocol_version", "auth_challenge", "transport_headers",
}

// mcpsnoopHeaders has the path of the field that holds each HTTP header.
var mcpsnoopHeaders = map[string][]string{
	"mcp-method":           {"mcp_method"},
	"mcp-name":             {"mcp_name"},
	"mcp-protocol-version": {"mcp_protocol_version"},
	"www-authenticate":     {"auth_challenge"},
	"content-type":         {"transport_headers", "content_type"},
}

type mcpsnoopSession struct {
	*tape.Session
	lastSeq, lastExchange int
	// exchanges has the latest exchange on each connection, for the versions that do not number them.
	exchanges map[string]int
}

// mcpsnoopLine reads a line of mcpsnoop's trace, each of which names its session.
func (c *converter) mcpsnoopLine(raw []byte) bool {
	id := rawjson.GetString(raw, "session_id")
	direction := rawjson.GetString(raw, "direction")
	if id == "" || direction == "" {
		return false
	}
	c.unknownFields(mcpsnoop, raw, mcpsnoopFields)
	if isTrue(raw, "redacted") {
		raw = labelPlaceholders(raw, "[REDACTED]")
	}
	at := foreignTime(rawjson.Get(raw, "ts"))
	s := c.mcpsnoopSessions[id]
	isFirst := s == nil
	if isFirst {
		c.startSession(id, nil, at, c.mcpsnoopHeader(raw))
		s = &mcpsnoopSession{Session: c.session, exchanges: map[string]int{}}
		c.mcpsnoopSessions[id] = s
	}
	c.session = s.Session
	if seq, ok := rawjson.Int(rawjson.Get(raw, "seq")); ok {
		if seq > s.lastSeq+1 {
			c.warnOnce("messages are missing: mcpsnoop's seq skips some numbers")
		}
		s.lastSeq = seq
	}
	if !isFirst || direction != "meta" {
		c.mcpsnoopTraffic(s, at, raw)
	}
	return true
}

func (c *converter) mcpsnoopHeader(raw []byte) tape.Header {
	header := tape.Header{
		Name:      rawjson.GetString(raw, "server_label"),
		Transport: rawjson.GetString(raw, "transport"),
	}
	if rawjson.GetString(raw, "direction") == "meta" {
		meta := rawjson.Get(raw, "raw")
		c.unknownFields(mcpsnoop, meta, []string{"command", "cwd", "target"})
		header.Command = foreignStrings(rawjson.Get(meta, "command"))
		header.Cwd = rawjson.GetString(meta, "cwd")
		header.URL = rawjson.GetString(meta, "target")
	}
	return header
}

func (c *converter) mcpsnoopTraffic(s *mcpsnoopSession, at time.Time, raw []byte) {
	direction := rawjson.GetString(raw, "direction")
	data := foreignPayload(raw, "raw", "text")
	isCut := isTrue(raw, "truncated")
	if isCut && direction != "stderr" {
		data = envelopeOfCut(data)
	}
	line := c.newLine(at, direction, data)
	if line == nil {
		c.unknownLine(mcpsnoop, raw, "direction")
		return
	}
	if isCut {
		line.Omitted = "the end of a message, which mcpsnoop cut off"
		c.warnOnce("mcpsnoop cut long messages short")
	}
	if isTrue(raw, "batch") {
		c.warnOnce("mcpsnoop split batches into single messages")
	}
	line.HTTP = c.mcpsnoopHTTP(s, line.From, raw)
	if data == nil && line.From != tape.Stderr {
		if line.HTTP == nil {
			return
		}
		line.Text = nil
	}
	c.emit(line)
}

// envelopeOfCut builds a message without a payload from the id and method, if the start of a message has them.
func envelopeOfCut(start []byte) []byte {
	id := rawjson.Get(start, "id")
	if rawjson.Check(id) != nil {
		id = nil
	}
	if method := rawjson.GetString(start, "method"); method != "" {
		return mcp.NewRequest(id, method, nil)
	}
	return mcp.NewResult(id, []byte("{}"))
}

// mcpsnoopHTTP returns nil for a line that is not in a known exchange, since a status alone cannot be tied to its call.
func (c *converter) mcpsnoopHTTP(s *mcpsnoopSession, from tape.Side, raw []byte) *tape.HTTP {
	if s.Header.Transport == "stdio" {
		return nil
	}
	http := &tape.HTTP{Exchange: s.exchangeOf(from, raw), Headers: map[string]string{}}
	http.Status, _ = rawjson.Int(rawjson.Get(raw, "status"))
	for name, path := range mcpsnoopHeaders {
		if value := rawjson.GetString(raw, path...); value != "" {
			http.Headers[name] = value
		}
	}
	c.unknownFields(mcpsnoop, rawjson.Get(raw, "transport_headers"), []string{"content_type"})
	if http.Exchange == 0 {
		if http.Status != 0 || len(http.Headers) > 0 {
			c.warnOnce("mcpsnoop's HTTP statuses and headers are not carried over where it names no exchange")
		}
		return nil
	}
	if isTrue(raw, "abandoned") {
		http.Closed = tape.Client
	} else if from == tape.Client {
		http.Method = "POST" // mcpsnoop records no other request
	}
	return http
}

// exchangeOf returns the number of a line's exchange, or 0. A connection carries one exchange at a time.
func (s *mcpsnoopSession) exchangeOf(from tape.Side, raw []byte) int {
	if exchange, ok := rawjson.Int(rawjson.Get(raw, "exchange")); ok {
		return exchange
	}
	connection := rawjson.GetString(raw, "conn_id")
	if connection != "" && from == tape.Client {
		s.lastExchange++
		s.exchanges[connection] = s.lastExchange
	}
	return s.exchanges[connection]
}

func isTrue(object []byte, key string) bool { return string(rawjson.Get(object, key)) == "true" }
