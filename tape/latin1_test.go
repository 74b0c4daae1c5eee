package tape_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func written(t *testing.T, line *tape.Line) string {
	t.Helper()
	var out bytes.Buffer
	testkit.Must(t, tape.NewWriter(&out).Write(line))
	return strings.TrimSuffix(out.String(), "\n")
}

func TestAMessageThatIsNotUTF8(t *testing.T) {
	for _, tt := range []struct{ name, msg, onTape string }{
		{"Latin-1 in a key and a string", "{\"\xe0\":\"caf\xe9\"}", `{"à":"café"}`},
		{"a character that was cut", "{\"a\":\"日本\xe8\xaa\"}", `{"a":"日本èª"}`},
		{"beside UTF-8 and an escape", "{\"a\":\"\xe9 é \\u00e9\"}", `{"a":"é Ã© \u00e9"}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			line := tape.NewLine(nil, time.Time{}, tape.Client, []byte(tt.msg))
			want := `{"from":"client","msg":` + tt.onTape + `,"latin1":true}`
			testkit.Equal(t, written(t, line), want)
			testkit.Equal(t, string(line.Bytes()), want)

			read := linesOf(t, want)[0]
			testkit.Equal(t, string(read.Msg), tt.msg)
			testkit.Equal(t, string(read.Editable()), `{"from":"client","msg":`+tt.msg+`}`)
			testkit.Equal(t, written(t, read), want)

			loaded, err := tape.Mark(tape.Part{Line: read}, strings.NewReader(want)).Load()
			testkit.Must(t, err)
			testkit.Equal(t, string(loaded.Msg), tt.msg)
		})
	}
}

func TestAnyBytesInAStringSurviveAsUTF8(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", "日", "\uFFFD", `\u00e9`, "\xc3", "\xa9", "\xed\xa0\x80", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		msg := `{"method":"` + strings.Join(rapid.SliceOf(pieces).Draw(t, "method"), "") + `"}`
		line := tape.NewLine(nil, time.Time{}, tape.Client, []byte(msg))
		new(tape.Pairer).Add(line)

		raw := line.Bytes()
		if !utf8.Valid(raw) || !json.Valid(raw) || bytes.Contains(raw, []byte(`\ud800`)) {
			t.Fatalf("other readers refuse %q", raw)
		}
		if read := line.WithRaw(raw); string(read.Msg) != msg {
			t.Fatalf("wrote %q, read %q", msg, read.Msg)
		}
	})
}

func TestEditsOfALineThatIsNotUTF8(t *testing.T) {
	line := linesOf(t, `{"from":"client","label":"é","msg":{"method":"é"},"latin1":true,"mine":1}`)[0]
	for msg, want := range map[string]string{
		"{\"method\":\"\xe0\"}": `{"from":"client","label":"à","msg":{"method":"à"},"mine":1,"latin1":true}`,
		`{"method":"à"}`:        `{"from":"client","label":"à","msg":{"method":"à"},"mine":1}`,
	} {
		edited := line.WithMsg([]byte(msg))
		testkit.Equal(t, string(edited.Raw), want)
		testkit.Equal(t, string(edited.Msg), msg)
	}
}

func TestALineWithRawLatin1IsWrittenAsUTF8(t *testing.T) {
	const raw = "{\"from\":\"client\",\"msg\":{\"a\":\"\xe9\"}}"
	lines := linesOf(t, raw+"\nprose \xe9")
	testkit.Equal(t, string(lines[0].Raw), raw)
	testkit.Equal(t, written(t, lines[0]), `{"from":"client","msg":{"a":"é"},"latin1":true}`)
	testkit.Equal(t, written(t, lines[1]), "prose \xe9")
}

func TestEveryFieldIsWrittenAsUTF8(t *testing.T) {
	const bad = "\xe9\xed\xa0\x80"
	for _, line := range []*tape.Line{
		{Header: &tape.Header{Name: bad, Command: []string{bad}, Cwd: bad, URL: bad}},
		{Rule: &tape.Rule{Ignore: bad, Reason: bad}},
		{From: tape.Server, HTTP: &tape.HTTP{Headers: map[string]string{bad: bad}}},
		{From: tape.Server, Omitted: bad},
	} {
		raw := written(t, line)
		if !utf8.ValidString(raw) || !json.Valid([]byte(raw)) || strings.Contains(raw, `\ud800`) {
			t.Errorf("other readers refuse %q", raw)
		}
	}
}

func TestWithMsgGivesOneValidLine(t *testing.T) {
	deepest := strings.Repeat("[", 1000) + strings.Repeat("]", 1000)
	for _, tt := range []struct{ name, line, msg, want string }{
		{"an indented line", `  {"from":"client","msg":{}}`, `[]`, `  {"from":"client","msg":[]}`},
		{"the deepest message", `{"from":"client","msg":` + deepest + `}`, `[]`, `{"from":"client","msg":[]}`},
		{"line breaks", `{"from":"client","msg":{}}`, "[\r\n]", `{"from":"client","msg":[]}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			testkit.Equal(t, written(t, linesOf(t, tt.line)[0].WithMsg([]byte(tt.msg))), tt.want)
		})
	}
}
