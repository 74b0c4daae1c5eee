package clientconfig

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestParse(t *testing.T) {
	for _, test := range []struct{ name, file, content, want string }{
		{"an empty file", "a.json", " \n", ""},
		{"no servers", "a.json", `{"mcpServers":[],"theme":"dark"}`, ""},
		{"Claude", "a.json", `{"mcpServers":{"s":{"command":"run","args":["a"]}}}`, `s: ["run" "a"]`},
		{"VS Code", "a.json", `{"servers":{"s":{"command":"run",},}} // end`, `s: ["run"]`},
		{"VS Code's settings", "a.json", `{"mcp":{"servers":{"s":{"command":"run"}}}}`, `s: ["run"]`},
		{"a project", "a.json", `{"projects":{"/p":{"mcpServers":{"s":{"command":"run"}}}}}`, `/p s: ["run"]`},
		{"a remote server", "a.json", `{"servers":{"s":{"url":"https://example.com"}}}`, `s: [""] https://example.com`},
		{"a repeated key", "a.json", `{"servers":{"s":{"command":"old","command":"new"}}}`, `s: ["new"]`},
		{"a table", "a.TOML", "[mcp_servers.s]\ncommand = 'run'\nargs = ['a']\n[other.t]\ncommand = 'x'", `s: ["run" "a"]`},
		{"dotted keys", "a.toml", "mcp_servers.s.url = 'https://example.com'", `s: [""] https://example.com`},
		{"inline tables", "a.toml", "mcp_servers = {s = {command = 'a'}, t = {command = 'b'}}", `s: ["a"]; t: ["b"]`},
	} {
		t.Run(test.name, func(t *testing.T) {
			servers, err := Parse(test.file, []byte(test.content))
			testkit.Must(t, err)
			var got []string
			for _, s := range servers {
				got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s: %q %s", s.Project, s.Name, s.Original(), s.URL)))
			}
			testkit.Equal(t, strings.Join(got, "; "), test.want)
		})
	}
}

func TestParseErrorsNameTheFile(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"a.json", "{\n?}", `^a\.json: line 2, column 1: `},
		{"a.json", strings.Repeat("[", 1<<20+1), `^a\.json: the file is too large to be a configuration$`},
		{"a.toml", "a = 1\nb = ?", `^a\.toml: line 2: `},
	} {
		_, err := Parse(test.file, []byte(test.content))
		testkit.Matches(t, fmt.Sprint(err), test.want)
	}
}

func TestIsWrapped(t *testing.T) {
	for _, test := range []struct {
		line     string
		wrapped  bool
		original string
	}{
		{"mcptape record -- run a", true, "run a"},
		{`C:\bin\mcptape.exe record --ui -- run`, true, "run"},
		{"npx -y mcptape@1 record -- run -- a", true, "run -- a"},
		{"mcptape record --", false, "mcptape record --"},
		{"mcptape replay -- run", false, "mcptape replay -- run"},
		{"/mcptape/rr record -- run", false, "/mcptape/rr record -- run"},
		{"record -- run", false, "record -- run"},
	} {
		t.Run(test.line, func(t *testing.T) {
			words := strings.Fields(test.line)
			s := Server{Command: words[0], Args: words[1:]}
			testkit.Equal(t, s.IsWrapped(), test.wrapped)
			testkit.Equal(t, strings.Join(s.Original(), " "), test.original)
		})
	}
}
