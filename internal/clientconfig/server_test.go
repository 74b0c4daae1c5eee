package clientconfig

import (
	"bytes"
	"slices"
	"testing"

	"github.com/mcptape/mcptape/internal/rawjson"
)

var layouts = []struct{ file, content string }{
	{"a.json", `{"mcpServers":{"s":{"command":"run"}}}`},
	{"a.json", `{"mcpServers": {"s": {"command": "run", "args": []}}}`},
	{"a.json", `{"mcpServers":{"s":{"args":[ /* none */ ],"command":"r\u0075n"}}}`},
	{"a.json", "\ufeff{\r\n  \"servers\": {\r\n    \"s\": {\r\n      \"command\": \"run\", // why\r\n    },\r\n  },\r\n} // end"},
	{"a.json", "{\"servers\":{\"s\":{\"command\":\"run\",\"args\":[ // first\n  \"--\", \"record\",\n]}}}"},
	{"a.toml", "[mcp_servers.s]\ncommand = 'run'"},
	{"a.toml", "\ufeff[mcp_servers.\"s\"]\r\n  command = \"\"\"run\"\"\" # why\r\n" +
		"  args = [\r\n    # first\r\n    'a', # one\r\n    \"b\",\r\n  ]\r\n"},
	{"a.toml", "[mcp_servers]\ns = { command = \"run\" }\nt.command = 'run'\n"},
	{"a.toml", "mcp_servers.s.args = [ ]\nmcp_servers.s.command = 'run'\n"},
}

func editAll(file string, content []byte, edit func(Server) []rawjson.Edit) ([]byte, []Server, error) {
	servers, err := Parse(file, content)
	if err != nil {
		return nil, nil, err
	}
	var edits []rawjson.Edit
	for _, server := range servers {
		edits = append(edits, edit(server)...)
	}
	edited, err := Apply(file, content, edits)
	return edited, servers, err
}

func wrapThenUnwrap(file string, content []byte) (wrapped []Server, restored []byte, err error) {
	edited, _, err := editAll(file, content, func(s Server) []rawjson.Edit {
		if s.CannotWrap() != nil {
			return nil
		}
		return s.Wrap(content, `C:\my tools\mcptape.exe`, []string{"record"})
	})
	if err != nil {
		return nil, nil, err
	}
	restored, wrapped, err = editAll(file, edited, func(s Server) []rawjson.Edit { return s.Unwrap(edited) })
	return wrapped, restored, err
}

func TestWrapThenUnwrapChangesNothing(t *testing.T) {
	for _, layout := range layouts {
		wrapped, restored, err := wrapThenUnwrap(layout.file, []byte(layout.content))
		if err != nil || string(restored) != layout.content {
			t.Errorf("%q became %q, %v", layout.content, restored, err)
		} else if s := wrapped[0]; s.Command != `C:\my tools\mcptape.exe` || !slices.Equal(s.Args[:3], []string{"record", "--", "run"}) {
			t.Errorf("%q was wrapped as %q %q", layout.content, s.Command, s.Args)
		}
	}
}

func FuzzWrap(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout.file == "a.toml", []byte(layout.content))
	}
	f.Fuzz(func(t *testing.T, isTOML bool, content []byte) {
		file := "a.json"
		if isTOML {
			file = "a.toml"
		}
		_, restored, err := wrapThenUnwrap(file, content)
		if err == nil && !bytes.Equal(restored, content) && !bytes.Contains(content, []byte("mcptape")) {
			t.Errorf("%q became %q", content, restored)
		}
	})
}
