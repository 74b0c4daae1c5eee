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

func blocksOf(ws *workspace, page string) (blocks []block) {
	content, err := os.ReadFile(filepath.Join(repo, page))
	ws.must(err)
	heading := ""
	headingOrBlock := regexp.MustCompile("(?m)^#+ (.*)$|^```(\\w+)\n((?s:.*?))^```$")
	for _, match := range headingOrBlock.FindAllStringSubmatch(string(content), -1) {
		heading = cmp.Or(match[1], heading)
		if match[2] != "" {
			blocks = append(blocks, block{heading, match[2], match[3]})
		}
	}
	return blocks
}

// exampleWorkspace has the example server as ./server, with its script.
func exampleWorkspace(t *testing.T) *workspace {
	ws := newWorkspace(t)
	ws.run(0, "cp", filepath.Join(bin, "notes"), "server")
	ws.run(0, "cp", filepath.Join(repo, "examples", "notes", "calls.jsonl"), ".")
	return ws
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
	ws := exampleWorkspace(t)
	for _, recipe := range blocksOf(ws, "docs/recipes.md") {
		want, ok := wanted[recipe.heading]
		delete(wanted, recipe.heading)
		if !ok {
			t.Fatalf("nothing is expected of %q", recipe.heading)
		}
		ws.matches(ws.run(0, "bash", "-euc", recipe.text), want)
	}
	if len(wanted) > 0 {
		t.Errorf("not on the page: %v", wanted)
	}
}

func TestFromNothingToMakeCheck(t *testing.T) {
	ws := exampleWorkspace(t)
	ws.must(os.Remove(filepath.Join(ws.dir, "calls.jsonl")))
	for _, step := range blocksOf(ws, "docs/ci.md") {
		switch step.language {
		case "sh":
			ws.run(0, "bash", "-euo", "pipefail", "-c", step.text)
		case "make":
			ws.write("Makefile", step.text)
		}
	}
	ws.matches(ws.run(0, "make", "check"), `^4 passed, 0 failed$`)
	ws.write("testdata/notes.jsonl", strings.Replace(ws.read("testdata/notes.jsonl"), "Add a note.", "Add.", 1))
	ws.matches(ws.run(2, "make", "check"), `wording: tool add_note`)
	ws.run(0, "make", "accept", "check")
}

func TestReadmeFirstScreen(t *testing.T) {
	ws := &workspace{t, repo, os.Environ()}
	check, test, _ := strings.Cut(blocksOf(ws, "README.md")[0].text, "\n")
	ws.matches(ws.run(0, "sh", "-c", check), `^6 passed, 0 failed$`)
	ws.same("the test command", test, "go test ./...\n")
}
