//go:build e2e

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A block is a fenced block of a page, under its heading.
type block struct{ heading, language, text string }

func blocksOf(d *desk, page string) (blocks []block) {
	content, err := os.ReadFile(filepath.Join(repo, page))
	d.must(err)
	heading := ""
	for _, match := range regexp.MustCompile("(?m)^#+ (.*)$|^```(\\w+)\n((?s:.*?))^```$").FindAllStringSubmatch(string(content), -1) {
		if heading = cmp.Or(match[1], heading); match[2] != "" {
			blocks = append(blocks, block{heading, match[2], match[3]})
		}
	}
	return blocks
}

// exampleDesk has the example server as ./server, with its script.
func exampleDesk(t *testing.T) *desk {
	d := newDesk(t)
	d.run(0, "cp", filepath.Join(bin, "notes"), "server")
	d.run(0, "cp", filepath.Join(repo, "examples", "notes", "calls.jsonl"), ".")
	return d
}

func TestRecipes(t *testing.T) {
	wanted := map[string]string{
		"Record a script":                   `\A\z`,
		"Time a server":                     `tools/call add_note +2 +0`,
		"See only what failed":              `there is no note 7\n.*exited.*\n1 call, 1 error`,
		"Find the slowest calls":            `\A([\d.]+\t\w+.*\n){3}\z`,
		"Look at one tool with grep":        `^2 calls, 0 errors$`,
		"Pull out an answer":                `\AGroceries\nIdeas\n\z`,
		"Group by an argument":              `^Groceries +1 `,
		"Fail a build on latency or errors": `^tools/call delete_note`,
		"Make a bug report":                 `\A3\n\z`,
		"Test an agent against an outage":   `"error":\{"code":-32603,"message":"down"\}`,
		"See what changed between two runs": `\Adifferent_arguments\n\.params\.arguments\.query\n\z`,
		"Merge tapes by time":               `^12 calls, 2 errors$`,
		"Keep secrets out of a commit":      `\A\z`,
		"Open calls in a spreadsheet":       `^n,session,time`,
		"Send spans to a tracing system":    `\A6\n\z`,
		"Query many tapes with DuckDB":      `^tools/call add_note,4,0,[\d.]+$`,
		"Clear out old tapes":               `\A\z`,
	}
	d := exampleDesk(t)
	for _, recipe := range blocksOf(d, "docs/recipes.md") {
		want, ok := wanted[recipe.heading]
		if delete(wanted, recipe.heading); !ok {
			t.Fatalf("nothing is expected of %q", recipe.heading)
		}
		d.matches(d.run(0, "bash", "-euc", recipe.text), want)
	}
	if len(wanted) > 0 {
		t.Errorf("not on the page: %v", wanted)
	}
}

func TestFromNothingToMakeCheck(t *testing.T) {
	d := exampleDesk(t)
	d.must(os.Remove(filepath.Join(d.dir, "calls.jsonl")))
	for _, step := range blocksOf(d, "docs/ci.md") {
		switch step.language {
		case "sh":
			d.run(0, "bash", "-euo", "pipefail", "-c", step.text)
		case "make":
			d.write("Makefile", step.text)
		}
	}
	d.matches(d.run(0, "make", "check"), `^4 passed, 0 failed$`)
	d.write("testdata/notes.jsonl", strings.Replace(d.read("testdata/notes.jsonl"), "Add a note.", "Add.", 1))
	d.matches(d.run(2, "make", "check"), `wording: tool add_note`)
	d.run(0, "make", "accept", "check")
}

func TestReadmeFirstScreen(t *testing.T) {
	d := &desk{t, repo, os.Environ()}
	check, test, _ := strings.Cut(blocksOf(d, "README.md")[0].text, "\n")
	d.matches(d.run(0, "sh", "-c", check), `^6 passed, 0 failed$`)
	d.same("the test command", test, "go test ./...\n")
}
