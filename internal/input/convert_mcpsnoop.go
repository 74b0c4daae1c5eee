package input

import (
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// mcpsnoopLine reads a line of mcpsnoop's trace, each of which names its session.
func (c *converter) mcpsnoopLine(raw []byte) bool {
	id := rawjson.GetString(raw, "session_id")
	direction := rawjson.GetString(raw, "direction")
	if id == "" || direction == "" {
		return false
	}
	at := foreignTime(rawjson.Get(raw, "ts"))
	if c.sessions[id] == nil {
		header := tape.Header{
			Name:      rawjson.GetString(raw, "server_label"),
			Transport: rawjson.GetString(raw, "transport"),
		}
		if direction == "meta" {
			header.Command = foreignStrings(rawjson.Get(raw, "raw", "command"))
			header.Cwd = rawjson.GetString(raw, "raw", "cwd")
		}
		c.startSession(id, nil, at, header)
		c.sessions[id] = c.session
	}
	c.session = c.sessions[id]
	if data := foreignPayload(raw, "raw", "text"); data != nil {
		c.emitTraffic(at, direction, data)
	}
	return true
}
