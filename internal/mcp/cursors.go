package mcp

import "github.com/mcptape/mcptape/internal/rawjson"

// NextCursor returns the cursor that the result of a list hands out, or nil on the last page.
func NextCursor(result []byte) []byte { return cursorAt(result, "nextCursor") }

// Cursor returns the cursor in the params of a request, or nil if it asks for the first page.
func Cursor(params []byte) []byte { return cursorAt(params, "cursor") }

func cursorAt(object []byte, key string) []byte {
	cursor := rawjson.Get(object, key)
	if string(cursor) == "null" || string(cursor) == `""` {
		return nil
	}
	return cursor
}
