package input

import (
	"time"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const relayOrb = "RelayOrb"

// relayOrbExport reads RelayOrb's export: one document with a session and its messages.
func (c *converter) relayOrbExport(raw []byte) bool {
	if rawjson.Get(raw, "relayorb") == nil {
		return false
	}
	session := rawjson.Get(raw, "session")
	c.newerFormat(relayOrb, rawjson.Get(raw, "relayorb"), 1)
	c.unknownFields(relayOrb, raw, []string{"relayorb", "session", "messages"})
	c.unknownFields(relayOrb, session, []string{"id", "name", "command", "started_at_ms", "ended_at_ms", "exit_code"})
	header := tape.Header{
		Name:    rawjson.GetString(session, "name"),
		Command: foreignStrings(rawjson.Get(session, "command")),
	}
	c.startSession(rawjson.GetString(session, "id"), session, relayOrbTime(session, "started_at_ms"), header)
	for _, message := range rawjson.Elements(rawjson.Get(raw, "messages")) {
		at := relayOrbTime(message, "ts_ms")
		c.unknownFields(relayOrb, message, []string{"seq", "ts_ms", "direction", "body", "raw"})
		if !c.emitTraffic(at, rawjson.GetString(message, "direction"), foreignPayload(message, "body", "raw")) {
			c.unknownLine(relayOrb, message, "direction")
		}
	}
	endedAt := relayOrbTime(session, "ended_at_ms")
	if code, exited := rawjson.Int(rawjson.Get(session, "exit_code")); exited {
		c.emit(&tape.Line{Time: endedAt, Session: c.session, End: &tape.End{Code: code}})
	} else if !endedAt.IsZero() {
		c.warnOnce("the end of the session is not carried over, since RelayOrb gives no exit code")
	}
	return true
}

// relayOrbTime reads a member that holds Unix milliseconds.
func relayOrbTime(object []byte, key string) time.Time {
	return foreignTimeAfter(time.Unix(0, 0), rawjson.Get(object, key))
}
