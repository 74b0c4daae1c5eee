package input

import (
	"time"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// relayOrb reads RelayOrb's export: one document with a session and its messages.
func (c *converter) relayOrb(raw []byte) bool {
	if rawjson.Get(raw, "relayorb") == nil {
		return false
	}
	session, epoch := rawjson.Get(raw, "session"), time.Unix(0, 0)
	header := tape.Header{Name: rawjson.GetString(session, "name"), Command: stringList(rawjson.Get(session, "command"))}
	c.open(rawjson.GetString(session, "id"), session, after(epoch, rawjson.Get(session, "started_at_ms")), header)
	for _, message := range rawjson.Elements(rawjson.Get(raw, "messages")) {
		c.add(after(epoch, rawjson.Get(message, "ts_ms")), rawjson.GetString(message, "direction"), payload(message, "body", "raw"))
	}
	if code, ended := rawjson.Int(rawjson.Get(session, "exit_code")); ended {
		c.emit(&tape.Line{Time: after(epoch, rawjson.Get(session, "ended_at_ms")), Session: c.session, End: &tape.End{Code: code}})
	}
	return true
}
