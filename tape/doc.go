// Package tape reads and writes recordings of MCP traffic, pairs their lines
// into calls, and names them in a directory.
//
// A tape is JSON Lines. A header opens a session, and each later line holds one
// message, one line of other output, one rule, or the session's end:
//
//	{"session":"3f9a1c07","tape":1,"name":"fs","transport":"stdio"}
//	{"session":"3f9a1c07","from":"client","label":"ping","msg":{"id":1,"method":"ping"}}
//	{"session":"3f9a1c07","from":"server","label":"ping","status":"ok","latency_ms":3.4,"msg":{"id":1,"result":{}}}
//	{"session":"3f9a1c07","exit":0}
//
// A recorded line also starts with its time, such as "time":"2026-03-01T09:30:00.000412Z".
//
// Every line is self-contained, so any choice of lines from any tapes is a tape.
// A message keeps its exact bytes, even those that are not UTF-8. There is no
// index, checksum or compression. docs/format.md specifies each field.
//
// A [Reader] yields lines, a [Pairer] joins them into calls, a [Writer] writes
// them, and a [Dir] finds tapes by name.
package tape
