package term_test

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestRevealSpellsOutWhatCannotBeSeen(t *testing.T) {
	for text, want := range map[string]string{
		"a\u00a0b\u200bc\u00add":  "a<U+00A0>b<U+200B>c<U+00AD>d",
		"\u202eabc\u200e":         "<U+202E>abc<U+200E>",
		"ok\U000e0041\U000e0101":  "ok<U+E0041><U+E0101>",
		"a\ufe0f\u3164":           "a<U+FE0F><U+3164>",
		"to p\u0430ypal \xff now": "to p<U+0430>ypal \xff now",
	} {
		testkit.Equal(t, term.Reveal(text), want)
	}
}

func TestRevealLeavesOrdinaryTextAlone(t *testing.T) {
	for _, text := range []string{
		"Привет, а это IT-компания", "Größe à côté, l’été – 5 μs", "東京\u3000Goで書く", "می\u200cخواهم", "हिन्दी",
		"❤\ufe0f 👩\u200d💻",
	} {
		testkit.Equal(t, term.Reveal(text), text)
	}
}

func TestRevealChangeTellsLookAlikesApart(t *testing.T) {
	for _, test := range []struct{ old, fresh, want string }{
		{"caf\u00e9", "cafe\u0301", "caf<U+00E9> cafe<U+0301>"},
		{"a", "\u0430", "a <U+0430>"},
		{"молоко", "мол\u006fко", "мол<U+043E>ко молoко"},
		{"a\u0430", "\u0430a", "a<U+0430> <U+0430>a"},
		{"'", "’", "' <U+2019>"},
		{"1", "１", "1 <U+FF11>"},
		{"❤", "❤\ufe0f", "❤ ❤<U+FE0F>"},
		{"\t", `\t`, `<U+0009> \t`},
		{"Müller", "Möller", "Müller Möller"},
		{"да", "нет", "да нет"},
	} {
		old, fresh := term.RevealChange(test.old, test.fresh)
		testkit.Equal(t, old+" "+fresh, test.want)
	}
}

func TestRevealKeysWritesEscapes(t *testing.T) {
	testkit.Equal(t, term.RevealKeys(".a[\"b\u200b\U000e0041\"][\"e\u0301é\"]"), `.a["b\u200b\udb40\udc41"]["e\u0301é"]`)
}

func TestShortenSaysWhatItLeavesOut(t *testing.T) {
	testkit.Equal(t, term.Shorten("short", 5), "short")
	testkit.Equal(t, term.Shorten(strings.Repeat("é", 10), 6), "é…[8 characters left out; --json has them]…é")
}
