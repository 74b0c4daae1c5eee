package main

import (
	"crypto/sha256"
	"fmt"
)

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{"roots":{}},"clientInfo":{"name":"growth","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	greeting    = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"echo","version":"1"}}`
	// question is a request of the server's own.
	question = `{"jsonrpc":"2.0","id":"q","method":"roots/list"}`
)

func request(id int, tool, arguments string) string {
	const format = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`
	return fmt.Sprintf(format, id, tool, arguments)
}

func answer(id any, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"result":%s}`, id, result)
}

func cancellation(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

// note returns the arguments of the ith call.
func note(i int) string { return fmt.Sprintf(`{"note":"number %d"}`, i) }

// echoed returns the result that the server gives for a note.
func echoed(note string) string {
	return fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, "echo of "+note)
}

// echoedNote returns the result of the ith call.
func echoedNote(i int) string { return echoed(fmt.Sprint("number ", i)) }

// created returns the result of the tool "create".
func created(id string) string {
	return fmt.Sprintf(`{"content":[],"structuredContent":{"id":%q}}`, id)
}

// hexOf returns 32 digits that look random, and are the same for the same i.
func hexOf(i int) string {
	sum := sha256.Sum256(fmt.Append(nil, i))
	return fmt.Sprintf("%x", sum[:16])
}
