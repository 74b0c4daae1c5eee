//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

// TestTapesInGit runs the steps of docs/ci.md that need a repository. Its blocks for those are marked bash.
func TestTapesInGit(t *testing.T) {
	ws := exampleWorkspace(t)
	shell := func(code int, script string) string { return ws.run(code, "bash", "-euo", "pipefail", "-c", script) }
	steps := map[string]string{}
	for _, step := range blocksOf(ws, "docs/ci.md") {
		switch step.language {
		case "make":
			ws.write("Makefile", step.text)
		case "bash":
			steps[step.heading] = step.text
		}
	}
	describe := func(old, fresh string) {
		ws.write("testdata/notes.jsonl", strings.Replace(ws.read("testdata/notes.jsonl"), old, fresh, 1))
	}
	shell(0, `mcptape record --script calls.jsonl -o - -- ./server | mcptape export --stable -o testdata/notes.jsonl
		git init -q -b main; git config user.name Test; git config user.email test@example.com
		git add testdata; git commit -qm first; git update-ref refs/remotes/origin/main HEAD`)

	shell(0, steps["Read a tape's changes"])
	describe("Add a note.", "Save a note.")
	ws.matches(shell(0, "git diff -U0"), `^@@.*\n-.*"add_note".*"Add a note."\n\+.*"add_note".*"Save a note."\n\z`)

	shell(0, "git checkout -qb branch; git commit -qam save")
	shell(0, steps["Review a pull request"])
	ws.matches(ws.read("comment.md"), `^\+ .*Save a note\.`)

	shell(0, "git checkout -q main")
	describe("Add a note.", "Keep a note.")
	shell(1, "git commit -qam keep; git merge branch")
	ws.matches(shell(2, "make check 2>&1"), `notes.jsonl:\d+: unresolved merge conflict`)
	shell(0, "git diff")
	shell(0, steps["Resolve a merge conflict"])
	shell(0, "make check; git commit -qm merged")
}
