package tape_test

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestDamage(t *testing.T) {
	const (
		header   = `{"session":"a","tape":1}` + "\n"
		whole    = `{"session":"a","from":"stderr","text":"hi"}` + "\n"
		other    = `{"session":"b","from":"stderr","text":"hi"}` + "\n"
		torn     = `{"session":"a","from":"cli`
		cutShort = "test:2: the session's last line is cut short, and was left out\n"
	)
	// Each text follows a header. An error of a strict reader is a warning for any other.
	for _, tt := range []struct{ name, text, warning, strictError string }{
		{name: "torn last line", text: torn, warning: cutShort},
		{name: "torn last line of one session", text: torn + "\n" + other, warning: cutShort},
		{name: "torn line before a header", text: torn + "\n" + header, warning: cutShort},
		{name: "torn tape joined to the next", text: torn + header, warning: cutShort},
		{name: "torn pretty-printed line", text: "{\n  \"from\": \"cli", warning: cutShort},
		{name: "torn line inside a session", text: torn + "\n" + whole, strictError: "the JSON ends too soon"},
		{name: "prose", text: "hello\n", strictError: "not a tape line"},
		{name: "bad JSON", text: `{"from":x}`, strictError: `unexpected "x" at byte 9`},
		{name: "no side", text: `{"session":"a","msg":{}}`, strictError: `a line with "msg" needs "from"`},
		{name: "bad time", text: `{"time":"noon","exit":0}`, strictError: `"time": "noon" is not an RFC 3339 time`},
		{name: "bad version", text: `{"tape":0}`, strictError: `"tape": 0 is not a format version`},
		{name: "bad header", text: `{"tape":1,"name":7}`, strictError: `"tape": name cannot be of type number`},
		{name: "unknown lines are not damage", text: `{"note":"hi","time":"noon"}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			read := func(strict bool) (warnings, failure string) {
				var out testkit.Buffer
				reader := readerOf(header + tt.text)
				reader.Strict = strict
				reader.Warn = out.Warn
				_, err := readAll(reader)
				return out.String(), errorText(err)
			}
			wantError, wantLenient := "", tt.warning
			if tt.strictError != "" {
				wantError = "test:2: damaged line: " + tt.strictError
				wantLenient = wantError + "\n"
			}

			warnings, failure := read(true)
			testkit.Equal(t, warnings, tt.warning)
			testkit.Equal(t, failure, wantError)

			warnings, failure = read(false)
			testkit.Equal(t, warnings, wantLenient)
			testkit.Equal(t, failure, "")
		})
	}
}

func TestInputThatEveryReaderRefuses(t *testing.T) {
	const tooDeep = "test:1: the JSON is nested more than 1000 deep"
	for _, tt := range []struct{ name, text, want string }{
		{
			"a newer format", `{"tape":2}`,
			`test:1: "tape": the tape has format 2, and this version knows format 1: upgrade mcptape to read it`,
		},
		{"bare messages", `{"jsonrpc":"2.0","method":"ping"}`, "test:1: these are bare MCP messages, not a tape"},
		{"a deep line", `{"from":"client","msg":` + strings.Repeat("[", 1001), tooDeep},
		{"a deep document", "{\n\"msg\":\n" + strings.Repeat("[\n", 1001), tooDeep},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := readAll(readerOf(tt.text))
			testkit.Equal(t, errorText(err), tt.want)
		})
	}
}
