package diff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestFolders(t *testing.T) {
	answering := func(result string) string {
		return `{"from":"client","msg":{"id":1,"method":"m"}}` + "\n" + `{"from":"server","msg":{"id":1,"result":` + result + "}}\n"
	}
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"a/same.jsonl":        answering(`{"at":1}`),
		"b/same.jsonl":        answering(`{"at":2}`),
		"a/sub/changed.jsonl": answering(`{"n":1}`),
		"b/sub/changed.jsonl": answering(`{"n":2}`),
		"a/gone.jsonl":        answering(`{}`),
		"b/new.jsonl":         answering(`{"onlyHere":1}`),
		"a/new.jsonl":         `{"jsonrpc":"2.0","method":"m"}`,
		"b/rules.jsonl":       `{"ignore":"x"}`,
		"b/script.jsonl":      `{"method":"m"}`,
	} {
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	var warnings testkit.Buffer
	in := &input.Input{Strict: true, Warn: warnings.Warn}
	report, err := diff.CompareFolders(in, "a", "b", withRules(t, tape.Rule{Ignore: "at,onlyHere,typo"}))
	testkit.Must(t, err)
	testkit.Equal(t, report.IsIdentical(), false)
	testkit.Equal(t, strings.Count(warnings.String(), "is not a tape"), 3)
	testkit.Equal(t, len(report.Unused()), 1)
	testkit.Equal(t, report.Unused()[0].Rule, "ignore typo")

	var out strings.Builder
	report.Print(term.Screen{Writer: &out})
	testkit.Matches(t, out.String(), `^== same.jsonl\n.*\n.*\n\nlet through: ignore at`, `^call 1  m: different result$`, `
gone.jsonl: only in a
new.jsonl: only in b
same.jsonl: identical, apart from what was let through
sub/changed.jsonl: 1 difference

differences in 3 of 4 tapes
\z`)
	testkit.Matches(t, report.Markdown(), `\A### mcptape diff: differences in 3 of 4 tapes$`,
		"^- `new.jsonl`: only in b$", "(?s)#### `sub/changed.jsonl`.*```diff.*#### `same.jsonl`.*let through")
}
