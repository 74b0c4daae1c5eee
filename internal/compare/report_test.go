package compare_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/redact"
)

// shownChange returns the lines that a report has for one changed value.
func shownChange(old, fresh any) string {
	changes := []compare.Change{{Path: compare.Path{"result"}, Old: old, New: fresh}}
	return strings.Join(compare.Details(changes, compare.NewHider(redact.Options{}).Text)[0].Lines(), "\n")
}

// numbered returns format once for each number from 1 to count.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestEveryChangedSpanIsShown(t *testing.T) {
	prose := strings.Repeat("It reads the file and gives back its text. ", 20)
	filler := strings.Repeat("x", 6000)
	tests := []struct {
		name       string
		old, fresh any
		want       []string
	}{
		{
			"in one long line", "a " + prose + "b " + prose, "A " + prose + "B " + prose + "Then send it.",
			[]string{`^\+ "A It`, `^  after 861 equal characters:\n- ….* b It.*…\n\+ ….* B It`, `^\+ ….*Then send it\."$`},
		},
		{"in one long word", "a" + filler + "b" + filler + "c", "A" + filler + "B" + filler + "C", []string{`"Ax`, `xBx`, `xC"`}},
		{"in a long line of many", "1\n2\na " + prose + "b\n", "1\n2\nA " + prose + "B\n", []string{`^\+ A It`, `^\+ ….* B$`}},
		{"in many lines", numbered(200, "old %d\n"), numbered(200, "new %d\n"), []string{`^- old 200\n\+ new 200$`}},
		{"in an added value", compare.Absent, map[string]any{"a": prose, "z": "last"}, []string{`^\+ {.*"z":"last"}$`}},
		{"in a removed text", "one\ntwo\nthree\n" + prose + "end", compare.Absent, []string{`^- two$`, `^- It.*end$`}},
		{"in a value of another type", prose + "end", nil, []string{`^- "It.*end"\n\+ null$`}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { testkit.Matches(t, shownChange(test.old, test.fresh), test.want...) })
	}
}

func TestALimitSaysWhatItLeavesOut(t *testing.T) {
	testkit.Matches(t, shownChange(numbered(600, "old %d\n"), numbered(600, "new %d\n")),
		`new 500\n  … and 100 more changed lines; --json has them all\z`)
	testkit.Matches(t, shownChange(compare.Absent, strings.Repeat("ab ", 4000)), `\[2002 characters left out; --json has them\]`)
	gap := strings.Repeat("-", 100)
	testkit.Matches(t, shownChange(numbered(400, "old%d"+gap), numbered(400, "new%d"+gap)), `… and 66 more changes; --json`)

	var out strings.Builder
	compare.PrintDetails(term.Screen{Writer: &out}, "", make([]compare.Detail, 1002))
	testkit.Matches(t, out.String(), `^… and 2 more paths; --json has them all$`)
}

func TestAnInvisibleChangeIsSpelledOut(t *testing.T) {
	for _, test := range []struct{ old, fresh, want string }{
		{"at 2:30 PM", "at 2:30\u202fPM", `- "at 2:30 PM"|+ "at 2:30<U+202F>PM"`},
		{"1\u00a0kg at 5", "1\u00a0kg at 6", "- \"1\u00a0kg at 5\"|+ \"1\u00a0kg at 6\""},
		{"a \u0430", "\u0430 a", `- "a <U+0430>"|+ "<U+0430> a"`},
		{"done", "done ", `- "done"|+ "done<U+0020>"`},
		{"a\nb\nc", "a\nb  \nc", "  a|- b|+ b<U+0020><U+0020>|  c"},
		{"a\n b\nc", "a\r\n\tb\nc", `- a|+ a\r|-  b|+ \tb|  c`},
		{"a\ncaf\u00e9\nc", "a\nnew\ncafe\u0301\nc", "  a|+ new|- caf<U+00E9>|+ cafe<U+0301>|  c"},
		{"x \xed\xa0\x80", "x \xed\xa0\x81", `- "x \ud800"|+ "x \ud801"`},
	} {
		testkit.Equal(t, strings.ReplaceAll(shownChange(test.old, test.fresh), "\n", "|"), test.want)
	}
}

func TestTwoDifferentTextsAreNeverShownAlike(t *testing.T) {
	pieces := []string{"a", "\u0430", " ", "\u00a0", "\u200b", "\t", `\t`, "\r", "é", "e\u0301", "\xff", "語", "word"}
	texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8), func(p []string) string { return strings.Join(p, "") })
	rapid.Check(t, func(t *rapid.T) {
		old, fresh := texts.Draw(t, "old"), texts.Draw(t, "fresh")
		removed, added, _ := strings.Cut(shownChange(old, fresh), "\n+")
		if old != fresh && term.Appearance(removed[1:]) == term.Appearance(added) {
			t.Fatalf("both are shown as %s", added)
		}
	})
}

func TestBase64TextIsShownDecodedWithItsSecretsHidden(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	testkit.Equal(t, shownChange(encode("total 5"+" password=hunter2"), encode("total 6"+" password=hunter2")),
		"  decoded from base64:\n"+`- "total 5 password=[redacted:password]"`+"\n"+`+ "total 6 password=[redacted:password]"`)
}

func TestBinaryDataIsShownBriefly(t *testing.T) {
	image := func(seed byte) string {
		data := make([]byte, 30_000)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
		return base64.StdEncoding.EncodeToString(data)
	}
	testkit.Matches(t, shownChange(image(1), image(2)), `\A- ".{80}…\[39840 characters left out.*\n\+ .{0,300}\z`)
	testkit.Matches(t, shownChange("see data:;base64,"+image(1)+" here", "saw data:;base64,"+image(2)+" there"),
		`^\+ "saw data:;base64,.{0,300}$`, `^\+ … there"$`)
}

func TestANoteWithoutAContractIsBeneathItsPath(t *testing.T) {
	var out strings.Builder
	detail := compare.Detail{Path: ".result.at", Old: []byte("1"), New: []byte("1"), Note: "is 56 years before now"}
	compare.PrintDetails(term.Screen{Writer: &out}, "", []compare.Detail{detail})
	testkit.Equal(t, out.String(), ".result.at\n  is 56 years before now\n    1\n")
}

func TestDiffBlock(t *testing.T) {
	details := []compare.Detail{{Path: ".a", Old: []byte("1"), New: []byte("2")}, {Path: ".b", New: []byte("\"```\"")}}
	testkit.Equal(t, compare.DiffBlock(details, 100), "````diff\n.a\n- 1\n+ 2\n.b\n+ \"```\"\n````\n")
	testkit.Equal(t, compare.DiffBlock(details, 11), "```diff\n.a\n- 1\n+ 2\n…\n… and 2 more lines; --json has them all\n```\n")
}

func TestASecretInAPathIsHidden(t *testing.T) {
	hider := compare.NewHider(redact.Options{})
	hider.SeeText("password=hunter2")
	path := compare.Path{"result", "resources", compare.Named{Key: "uri", Value: "db://hunter2"}, "hunter2"}
	details := compare.Details([]compare.Change{{Path: path, Old: 1, New: 2}}, hider.Text)
	testkit.Equal(t, details[0].Path, `(.result.resources[] | select(.uri == "db://[redacted:password]"))["[redacted:password]"]`)
}

func TestUnrelatedTextsAreShownWhole(t *testing.T) {
	old, fresh := numbered(400, "old%d "), numbered(400, "new%d ")
	testkit.Equal(t, shownChange(old, fresh), fmt.Sprintf("- %q\n+ %q", old, fresh))
}
