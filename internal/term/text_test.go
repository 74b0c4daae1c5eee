package term_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestSafe(t *testing.T) {
	tests := []struct{ name, text, safe, safeLines string }{
		{"plain", "zürich 日本", "zürich 日本", "zürich 日本"},
		{"white space", "a\tb\r\n", `a\tb\r\n`, "a\tb\\r\n"},
		{"an escape sequence", "\x1b[2J", `\u001b[2J`, `\u001b[2J`},
		{"an 8-bit control", "\u009b", `\u009b`, `\u009b`},
		{"right-to-left override", "a\u202eb", `a\u202eb`, `a\u202eb`},
		{"a line separator", "a\u2028b", `a\u2028b`, `a\u2028b`},
		{"invalid UTF-8", "a\xff", `a\xff`, `a\xff`},
		{"the replacement character", "\ufffd", "\ufffd", "\ufffd"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			testkit.Equal(t, term.Safe(test.text), test.safe)
			testkit.Equal(t, term.SafeLines(test.text), test.safeLines)
		})
	}
}

func TestClipAndPad(t *testing.T) {
	tests := []struct {
		text            string
		width           int
		clipped, padded string
	}{
		{"abc", 5, "abc", "abc  "},
		{"abcde", 5, "abcde", "abcde"},
		{"abcdef", 5, "abcd…", "abcdef"},
		{"日本", 5, "日本", "日本 "},
		{"日本語", 5, "日本…", "日本語"},
		{"abc", 0, "…", "abc"},
	}
	for _, test := range tests {
		testkit.Equal(t, term.Clip(test.text, test.width), test.clipped)
		testkit.Equal(t, term.Pad(test.text, test.width), test.padded)
	}
	testkit.Equal(t, term.Clip(strings.Repeat("\n", 1000), 5), `\n\n…`)
}

func TestHeadDoesNotSplitACharacter(t *testing.T) {
	for size, want := range []string{"", "a", "a", "aü", "aü"} {
		testkit.Equal(t, term.Head("aü", size), want)
	}
}

func TestHint(t *testing.T) {
	err := fmt.Errorf("reading: %w", term.Hint(io.EOF, "try %s", "--follow"))
	testkit.Equal(t, err.Error(), "reading: EOF")
	testkit.Equal(t, errors.Is(err, io.EOF), true)
	testkit.Equal(t, term.HintOf(err), "try --follow")
	testkit.Equal(t, term.HintOf(io.EOF), "")
}
