package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
)

// unindent turns an indented raw string into expected output. It removes the leading tabs of each line.
func unindent(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(text, "\n")) {
		out.WriteString(strings.TrimLeft(line, "\t"))
	}
	return out.String() + "\n"
}

// eachEntry gives use the entries of a transcript, as show does.
func eachEntry(t *testing.T, transcript string, use func(input.Entry) error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tape.jsonl")
	testkit.Must(t, os.WriteFile(path, []byte(testkit.Tape(transcript)), 0o600))
	testkit.Must(t, new(input.Input).InOrder([]input.Source{{Name: path, Path: path}}, use, nil))
}

func compile(t *testing.T, source string) *filter.Expr {
	t.Helper()
	expr, err := filter.Compile(source)
	testkit.Must(t, err)
	return expr
}

// timedCall is a call of session "s" that takes 12.5 ms. Request and answer are the members besides the id.
func timedCall(request, answer string) string {
	return fmt.Sprintf(`
		{"time":"2026-03-01T09:30:01.0000Z","session":"s","from":"client","msg":{"id":1,%s}}
		{"time":"2026-03-01T09:30:01.0125Z","session":"s","from":"server","msg":{"id":1,%s}}
	`, request, answer)
}

const (
	callSum   = `"method":"tools/call","params":{"name":"sum","arguments":{"a":1}}`
	succeeded = `"result":{}`
	failed    = `"error":{"code":-32602,"message":"bad"}`
)
