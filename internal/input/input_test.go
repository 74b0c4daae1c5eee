package input_test

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

var errStop = errors.New("stop")

// writeFile writes a transcript as a tape, and returns it as a source.
func writeFile(t *testing.T, path, transcript string) input.Source {
	t.Helper()
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(t, os.WriteFile(path, []byte(testkit.Tape(transcript)), 0o600))
	return input.Source{Name: path, Path: path}
}

// selecting returns an input that reads a transcript and selects calls with expr, if there is one.
func selecting(t *testing.T, transcript, expr string) *input.Input {
	t.Helper()
	in := testkit.Input(t, transcript)
	if expr != "" {
		in.Select = []*filter.Expr{compile(t, expr)}
	}
	return in
}

func compile(t *testing.T, source string) *filter.Expr {
	t.Helper()
	expr, err := filter.Compile(source)
	testkit.Must(t, err)
	return expr
}

func TestResolve(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{
		"a.jsonl", "notes/main.go", "src/main.go",
		"suite/b.jsonl", "suite/deep/c.jsonl.gz", "suite/README.md", "suite/.git/d.jsonl", "suite/node_modules/e.jsonl",
	} {
		writeFile(t, path, "")
	}
	dir := tape.Dir("tapes")
	recorded, err := dir.Create("notes", "3f9a1c07", time.Unix(1772357400, 0))
	testkit.Must(t, err)
	_, err = recorded.WriteString(`{"session":"3f9a1c07","tape":1}` + "\n")
	testkit.Must(t, err)
	testkit.Must(t, recorded.Close())
	notes := filepath.ToSlash(recorded.Name())

	tests := []struct {
		name, refs          string
		folders             bool
		want, wantErr, hint string
	}{
		{name: "no argument is stdin", want: "stdin"},
		{name: "a dash and a path", refs: "- a.jsonl", want: "stdin a.jsonl"},
		{name: "latest", refs: "latest", want: notes},
		{name: "the start of an id", refs: "3f9a", want: notes},
		{name: "a name wins over a folder", refs: "notes", want: notes},
		{name: "a folder of tapes", refs: "suite", folders: true, want: "suite/b.jsonl suite/deep/c.jsonl.gz"},
		{name: "a file where folders are allowed", refs: "a.jsonl", folders: true, want: "a.jsonl"},
		{name: "a folder without tapes", refs: "src", folders: true, wantErr: "^src holds no .jsonl file$"},
		{name: "an unwanted folder", refs: "suite/", wantErr: "is a directory", hint: "name the tapes in it: suite/*.jsonl"},
		{name: "an unknown name", refs: "nope", wantErr: "no such tape", hint: "mcptape list shows the tapes in tapes"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			in := &input.Input{Dir: func() (tape.Dir, error) { return dir, nil }, Folders: test.folders}
			sources, err := in.Resolve(strings.Fields(test.refs))
			testkit.Matches(t, fmt.Sprint(err), cmp.Or(test.wantErr, "^<nil>$"))
			testkit.Equal(t, term.HintOf(err), test.hint)
			var names []string
			for _, source := range sources {
				names = append(names, filepath.ToSlash(source.Name))
				testkit.Equal(t, source.InFolder, test.refs == "suite")
			}
			testkit.Equal(t, strings.Join(names, " "), test.want)
		})
	}
}

func TestIsTape(t *testing.T) {
	in := testkit.Input(t, "")
	file := writeFile(t, filepath.Join(t.TempDir(), "a.jsonl"), "")
	testkit.Equal(t, in.IsTape(file.Path), true)
	testkit.Equal(t, in.IsTape("-"), true)
	testkit.Equal(t, in.IsTape(".status"), false)
}

func TestReadRules(t *testing.T) {
	const noRule = `rules.jsonl has no rule; a rule is a line such as {"ignore":".result.time"}`
	tests := []struct{ name, content, want, wantErr string }{
		{name: "only rules", content: `{"ignore":".a"}` + "\n" + `{"ignore":".b"}`, want: ".a .b"},
		{name: "a whole tape", content: `{"ignore":".a"}` + testkit.ToolCall(1, "sum", "{}", "{}"), want: ".a"},
		{name: "a tape without rules", content: testkit.ToolCall(1, "sum", "{}", "{}"), wantErr: noRule},
		{name: "an empty file", wantErr: noRule},
		{name: "prose", content: "ignore the time, please", wantErr: noRule},
		{
			name:    "a rule that is refused",
			content: `{"ignore":".a"}` + "\n" + `{"ignore":"bad"}`,
			want:    ".a",
			wantErr: "rules.jsonl:2: stop",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFile(t, "rules.jsonl", test.content)
			var got []string
			err := input.ReadRules("rules.jsonl", func(rule tape.Rule) error {
				if rule.Ignore == "bad" {
					return errStop
				}
				got = append(got, rule.Ignore)
				return nil
			})
			testkit.Equal(t, strings.Join(got, " "), test.want)
			testkit.Equal(t, fmt.Sprint(err), cmp.Or(test.wantErr, "<nil>"))
		})
	}
	t.Run("a missing file", func(t *testing.T) {
		err := input.ReadRules(filepath.Join(t.TempDir(), "missing"), nil)
		testkit.Equal(t, errors.Is(err, fs.ErrNotExist), true)
	})
}

func TestRulesInUTF16NeedTheirMark(t *testing.T) {
	rule := strings.Join(strings.Split(`{"ignore":".a"}`, ""), "\x00") + "\x00"
	for content, want := range map[string]string{
		"\xff\xfe" + rule: ".a <nil>",
		rule:              " rules.jsonl: not a tape: it has NUL bytes, and UTF-16 needs a byte-order mark",
	} {
		t.Chdir(t.TempDir())
		testkit.Must(t, os.WriteFile("rules.jsonl", []byte(content), 0o600))
		var got string
		err := input.ReadRules("rules.jsonl", func(rule tape.Rule) error {
			got = rule.Ignore
			return nil
		})
		testkit.Equal(t, fmt.Sprint(got, " ", err), want)
	}
}
