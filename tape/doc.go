// Package tape reads and writes recordings of MCP traffic, pairs their lines
// into calls, and names them in a directory.
//
// A tape is JSON Lines. A header opens a session, and each later line holds one
// message, one line of other output, one rule, or the session's end:
//
//	{"time":"2026-03-01T09:30:00.000000Z","session":"3f9a1c07","tape":1,"name":"fs","transport":"stdio"}
//	{"time":"2026-03-01T09:30:00.000412Z","session":"3f9a1c07","from":"client","label":"ping","msg":{"id":1,"method":"ping"}}
//	{"time":"2026-03-01T09:30:00.003901Z","session":"3f9a1c07","from":"server","label":"ping","status":"ok","latency_ms":3.489,"msg":{"id":1,"result":{}}}
//	{"time":"2026-03-01T09:30:09.000000Z","session":"3f9a1c07","exit":0}
//
// Every line stands alone, so any choice of lines from any tapes is a tape, and
// a message keeps its exact bytes. There is no index, checksum or compression.
// docs/format.md specifies each field.
//
// A [Reader] yields lines, a [Pairer] joins them into calls, a [Writer] writes
// them, and a [Dir] finds tapes by name.
package tape
