package clientconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
)

// configWith returns a file whose one server has these members: JSON if they start with a quote, or else TOML.
func configWith(members string) (file string, content []byte) {
	if strings.HasPrefix(strings.TrimSpace(members), `"`) {
		return "a.json", []byte(`{"mcpServers":{"s":{` + members + `}}}`)
	}
	return "a.toml", []byte("[mcp_servers.s]\n" + members)
}

func TestCannotWrap(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.WriteFile("my server", nil, 0o600))
	for members, want := range map[string]string{
		`"command":"run"`:                `^<nil>$`,
		`"command":"/my tools/run"`:      `^<nil>$`,
		`"command":"my server"`:          `^<nil>$`,
		`"command":"npx -y @scope/run"`:  `^its command holds arguments too`,
		`"url":"https://example.com"`:    `^it is remote`,
		`"args":[]`:                      `^it needs a command`,
		`"command":["run"]`:              `^it needs a command`,
		`"command":"run","args":"a"`:     `args that are a list of strings$`,
		`"command":"run","args":[1,"a"]`: `args that are a list of strings$`,
		"command='run'\nargs='a'":        `args that are a list of strings$`,
		"command='run'\nargs=[1,'a']":    `args that are a list of strings$`,
	} {
		t.Run(members, func(t *testing.T) {
			servers, err := Parse(configWith(members))
			testkit.Must(t, err)
			testkit.Matches(t, fmt.Sprint(servers[0].CannotWrap()), want)
		})
	}
}

func TestWrap(t *testing.T) {
	gone := quote(filepath.Join(t.TempDir(), "mcptape"))
	for _, test := range []struct{ name, own, before, after string }{
		{
			"args on one line", "record",
			`"command":"run","args":["a"]`,
			`"command":"/bin/mcptape","args":["record", "--", "run", "a"]`,
		},
		{
			"a line for each arg", "record",
			"\"command\":\"run\",\"args\":[\r\n\t\"a\"\r\n]",
			"\"command\":\"/bin/mcptape\",\"args\":[\r\n\t\"record\",\r\n\t\"--\",\r\n\t\"run\",\r\n\t\"a\"\r\n]",
		},
		{
			"no args", "record",
			`"command":"run"`,
			`"command":"/bin/mcptape", "args": [ "record", "--", "run" ]`,
		},
		{
			"no args, and a line for each member", "record",
			"\n  \"command\": \"run\"\n",
			"\n  \"command\": \"/bin/mcptape\",\n  \"args\": [ \"record\", \"--\", \"run\" ]\n",
		},
		{
			"no args in TOML", "record",
			"command = 'run' # why\n",
			"command = \"/bin/mcptape\" # why\nargs = [ \"record\", \"--\", 'run' ]\n",
		},
		{
			"wrapped already", "record --ui",
			`"command":"mcptape","args":["record","--ui","--","run"]`,
			`"command":"mcptape","args":["record","--ui","--","run"]`,
		},
		{
			"wrapped without --ui", "record --ui",
			`"command":"mcptape","args":["record","--","run","--ui"]`,
			`"command":"mcptape","args":["record","--ui", "--","run","--ui"]`,
		},
		{
			"wrapped with a program that has gone", "record",
			`"command":` + gone + `,"args":["record","--","run"]`,
			`"command":"/bin/mcptape","args":["record","--","run"]`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			file, content := configWith(test.before)
			edited, _, err := editAll(file, content, func(s Server) []rawjson.Edit {
				return s.Wrap(content, "/bin/mcptape", strings.Fields(test.own))
			})
			testkit.Must(t, err)
			_, want := configWith(test.after)
			testkit.Equal(t, string(edited), string(want))
		})
	}
}

func TestUnwrapAfterTheClientRewroteTheFile(t *testing.T) {
	for _, test := range []struct{ before, after string }{
		{`"args":["record","--","run","a"],"command":"mcptape"`, `"args":["a"],"command":"run"`},
		{`"command":"mcptape","args":["record","--","run"]`, `"command":"run","args":[]`},
		{`"command":"mcptape","args":["record","--","run",]`, `"command":"run","args":[]`},
		{`"command":"run","args":["a"]`, `"command":"run","args":["a"]`},
	} {
		file, content := configWith(test.before)
		edited, _, err := editAll(file, content, func(s Server) []rawjson.Edit { return s.Unwrap(content) })
		testkit.Must(t, err)
		_, want := configWith(test.after)
		testkit.Equal(t, string(edited), string(want))
	}
}

func TestApplyRefusesToChangeAServer(t *testing.T) {
	file, content := configWith(`"command":"run"`)
	for _, literal := range []string{`"other"`, `"unterminated`} {
		_, _, err := editAll(file, content, func(s Server) []rawjson.Edit {
			return []rawjson.Edit{s.commandSpan.replace(literal)}
		})
		testkit.Equal(t, fmt.Sprint(err), "a.json: its layout is one that cannot be edited safely, so it was left alone")
	}
}
