package input

import (
	"time"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// relayOrbExport reads RelayOrb's export: one document with a session and its messages.
func (c *converter) relayOrbExport(raw []byte) bool {
	if rawjson.Get(raw, "relayorb") == nil {
		return false
	}
	session := rawjson.Get(raw, "session")
	header := tape.Header{
		Name:    rawjson.GetString(session, "name"),
		Command: foreignStrings(rawjson.Get(session, "command")),
	}
	c.startSession(rawjson.GetString(session, "id"), session, relayOrbTime(session, "started_at_ms"), header)
	for _, message := range rawjson.Elements(rawjson.Get(raw, "messages")) {
		at := relayOrbTime(message, "ts_ms")
		c.emitTraffic(at, rawjson.GetString(message, "direction"), foreignPayload(message, "body", "raw"))
	}
	if code, ended := rawjson.Int(rawjson.Get(session, "exit_code")); ended {
		c.emit(&tape.Line{Time: relayOrbTime(session, "ended_at_ms"), Session: c.session, End: &tape.End{Code: code}})
	}
	return true
}

// relayOrbTime reads a member that holds Unix milliseconds.
func relayOrbTime(object []byte, key string) time.Time {
	return foreignTimeAfter(time.Unix(0, 0), rawjson.Get(object, key))
}
