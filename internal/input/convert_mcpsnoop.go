package input

import (
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// mcpsnoop reads a line of mcpsnoop's trace, each of which names its session.
func (c *converter) mcpsnoop(raw []byte) bool {
	id, direction := rawjson.GetString(raw, "session_id"), rawjson.GetString(raw, "direction")
	if id == "" || direction == "" {
		return false
	}
	at := timeOf(rawjson.Get(raw, "ts"))
	if c.sessions[id] == nil {
		header := tape.Header{Name: rawjson.GetString(raw, "server_label"), Transport: rawjson.GetString(raw, "transport")}
		if direction == "meta" {
			header.Command, header.Cwd = stringList(rawjson.Get(raw, "raw", "command")), rawjson.GetString(raw, "raw", "cwd")
		}
		if c.open(id, nil, at, header); c.sessions == nil {
			c.sessions = map[string]*tape.Session{}
		}
		c.sessions[id] = c.session
	}
	c.session = c.sessions[id]
	if data := payload(raw, "raw", "text"); data != nil {
		c.add(at, direction, data)
	}
	return true
}
