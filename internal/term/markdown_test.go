package term_test

import (
	"testing"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestTextCannotEndItsMarkdownCode(t *testing.T) {
	testkit.Equal(t, term.CodeBlock("diff", "a\n```\n<b>\n"), "````diff\na\n```\n<b>\n````\n")
	testkit.Equal(t, term.InlineCode("plain"), "`plain`")
	testkit.Equal(t, term.InlineCode("`a`"), "`` `a` ``")
}
