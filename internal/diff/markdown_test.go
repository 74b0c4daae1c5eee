package diff_test

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestTextFromATapeDoesNotActAsMarkdown(t *testing.T) {
	a := testkit.ToolCall(1, "@all <b>", `{}`, `{"text":"old"}`)
	b := testkit.ToolCall(1, "@all <b>", `{}`, "{\"text\":\"```\"}") + testkit.ToolCall(2, "new", `{"q":1}`, `{}`)
	testkit.Matches(t, compareRuns(t, a, b, diff.Options{All: true}).Markdown(),
		`\A### mcptape diff: 2 differences$`,
		"^\\*\\*call 1, `tools/call @all <b>`: different result\\*\\*\n\n````diff\n.result.text\n- \"old\"\n\\+ \"```\"\n````$",
		"only in b\\*\\*\n\n```diff\n\\+ tools/call new \\{\"q\":1\\}\n```$")
}

func TestMarkdownFitsIntoAComment(t *testing.T) {
	run := func(word string) string {
		var calls strings.Builder
		for id := range 500 {
			calls.WriteString(testkit.ToolCall(id, "t", `{}`, `{"text":"`+strings.Repeat(word, 25)+`"}`))
		}
		return calls.String()
	}
	markdown := compareRuns(t, run("left"), run("right"), diff.Options{All: true}).Markdown()
	testkit.Equal(t, len(markdown) <= 65_536, true)
	testkit.Matches(t, markdown, `\A### mcptape diff: 500 differences$`, "^```\n\n\\*\\*The rest did not fit")
}
