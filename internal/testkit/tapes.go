// Package testkit has what the tests of several packages share: short tapes,
// a client and a server built on the Go SDK, and a server that misbehaves on request.
package testkit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

// Tape turns a transcript into a tape. A line that starts with "> " is a message
// from the client, and one with "< " is from the server. Other lines are kept.
func Tape(transcript string) string {
	var out strings.Builder
	for line := range strings.Lines(transcript) {
		line = strings.TrimSpace(line)
		if msg, ok := strings.CutPrefix(line, "> "); ok {
			line = fmt.Sprintf(`{"from":"client","msg":%s}`, msg)
		} else if msg, ok := strings.CutPrefix(line, "< "); ok {
			line = fmt.Sprintf(`{"from":"server","msg":%s}`, msg)
		}
		if line != "" {
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}

// ToolCall returns the transcript of one tools/call and its result.
func ToolCall(id int, tool, arguments, result string) string {
	return fmt.Sprintf(`
		> {"jsonrpc":"2.0","id":%[1]d,"method":"tools/call","params":{"name":%[2]q,"arguments":%[3]s}}
		< {"jsonrpc":"2.0","id":%[1]d,"result":%[4]s}
	`, id, tool, arguments, result)
}

// RunOf returns a tape from words such as "a:read", a whole call to the server a, or "a>read" and "a<read", its halves.
func RunOf(words string) string {
	var out strings.Builder
	isOpen := map[byte]bool{}
	for word := range strings.FieldsSeq(words) {
		server, half, method := word[0], word[1], word[2:]
		if !isOpen[server] {
			isOpen[server] = true
			fmt.Fprintf(&out, `{"session":"%c","tape":1,"name":"%[1]c"}`+"\n", server)
		}
		if half != '<' {
			fmt.Fprintf(&out, `{"session":"%c","from":"client","msg":{"id":%q,"method":%[2]q}}`+"\n", server, method)
		}
		if half != '>' {
			fmt.Fprintf(&out, `{"session":"%c","from":"server","msg":{"id":%q,"result":{}}}`+"\n", server, method)
		}
	}
	return out.String()
}

// Stdin is the source that Input reads.
var Stdin = []input.Source{{Name: "stdin"}}

// Input returns an input whose stdin is a transcript or a tape.
func Input(t testing.TB, transcript string) *input.Input {
	dir := tape.Dir(t.TempDir())
	return &input.Input{
		Stdin: strings.NewReader(Tape(transcript)),
		Dir:   func() (tape.Dir, error) { return dir, nil },
	}
}

// Open opens a transcript or a tape.
func Open(t testing.TB, transcript string) *input.File {
	t.Helper()
	file, err := Input(t, transcript).Open(Stdin[0])
	Must(t, err)
	return file
}

// Load reads a whole transcript or tape.
func Load(t testing.TB, transcript string) *input.Tape {
	t.Helper()
	loaded, err := Input(t, transcript).Load(Stdin[0])
	Must(t, err)
	return loaded
}

// Calls returns the calls of a transcript or a tape, session by session.
func Calls(t testing.TB, transcript string) []*tape.Call {
	t.Helper()
	var calls []*tape.Call
	for _, session := range Load(t, transcript).Sessions {
		calls = append(calls, session.Calls...)
	}
	return calls
}

// Outline returns a line for each call, such as "tools/call echo: ok".
func Outline(calls []*tape.Call) string {
	var lines []string
	for _, call := range calls {
		lines = append(lines, fmt.Sprintf("%s: %s", call.Label, call.Status))
	}
	return strings.Join(lines, "\n")
}
