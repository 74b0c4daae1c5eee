package report_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/testkit"
)

func textOf(t *testing.T, transcript string) string {
	t.Helper()
	var out strings.Builder
	testkit.Must(t, report.Text(&out, testkit.Input(t, transcript), testkit.Stdin))
	return out.String()
}

func textOfFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tape.jsonl")
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	var out strings.Builder
	testkit.Must(t, report.Text(&out, &input.Input{}, []input.Source{{Name: path, Path: path}}))
	return out.String()
}

func TestTextHasOneValueALine(t *testing.T) {
	testkit.Equal(t, textOfFile(t, `{"time":"2026-03-01T09:30:00Z","session":"s","tape":1}
{"session":"s","ignore":"at"}
{"from":"client","msg":{"id":1,"method":"tools/list"}}
{"from":"client","msg":{"id":7,"method":"tools/call","params":{"name":"t"}}}
{"from":"server","latency_ms":1,"msg":{"id":1,"result":{"tools":[{"name":"t","description":"One.\nTwo\u200b. "}]}}}
{"from":"server","msg":{"id":7,"result":{"content":[{"text":"{\"a b\": [1.0, {}]}"}]}}}
{"from":"stderr","text":"bye"}
{"exit":3}
`), `session session = "s"
session tape = 1

rule ignore = "at"

> tools/list .method = "tools/list"
> tools/list id = "next"

> tools/call t .id = 7
> tools/call t .method = "tools/call"
> tools/call t .params.name = "t"

< tools/list .result.tools["t"]:
< tools/list .result.tools["t"].name = "t"
< tools/list .result.tools["t"].description | "One."
< tools/list .result.tools["t"].description | "Two\u200b. "
< tools/list requests_since = 1

< tools/call t .result.content[]:
< tools/call t .result.content[].text is JSON text, spaced
< tools/call t .result.content[].text."a b"[] = 1.0
< tools/call t .result.content[].text."a b"[]:
< tools/call t .result.content[].text."a b"[] = {}

stderr text = "bye"

end exit = 3
`)
}

func TestANewCallChangesNoOtherLineOfText(t *testing.T) {
	for _, idFormat := range []string{`%d`, `"req-%d"`} {
		linesOf := func(tools ...string) []string {
			var tape strings.Builder
			for i, tool := range tools {
				envelope := fmt.Sprintf(`"http":{"exchange":%d},"msg":{"id":`+idFormat, i+1, i+8)
				params := fmt.Sprintf(`{"name":%q,"_meta":{"progressToken":`+idFormat+`}}`, tool, i+8)
				fmt.Fprintf(&tape, `{"from":"client",%s,"method":"tools/call","params":%s}}`+"\n", envelope, params)
				fmt.Fprintf(&tape, `{"from":"server",%s,"result":{}}}`+"\n", envelope)
			}
			return strings.Split(textOfFile(t, tape.String()), "\n")
		}
		hunks := compare.DiffLines(linesOf("a", "b", "c"), linesOf("a", "new", "b", "c"))
		testkit.Equal(t, len(hunks), 1)
		testkit.Equal(t, len(hunks[0].Removed), 0)
	}
}

func TestTextKeepsEveryDifference(t *testing.T) {
	var tapes []string
	for _, result := range []string{
		`1`, `1.0`, `"1"`, `null`, `{}`, `[]`, `"{}"`, `"{ }"`, `""`, `" "`, `"\u00a0"`, `"\\u00a0"`, `"\n"`, `"\r\n"`, `"\\n"`,
		`"\ud800"`, `"\ufffd"`, "\"\xff\"", `[[1],[2]]`, `[[1,2]]`, `[{"a":1},{"b":2}]`, `[{"a":1,"b":2}]`, `{"a.b":1}`,
		`{"a":{"b":1}}`, `["a\nb","c\nd"]`, `["a\nb\nc\nd"]`, `"[1,2]"`, `"[1, 2]"`, `"[1,  2]"`, `"[1 ,2]"`, `"[1,2]\n"`,
		`"[\n 1,\n 2\n]"`, `"[\n\t1,\n\t2\n]"`, `"[\"é\"]"`, `"[\"\\u00e9\"]"`,
	} {
		tapes = append(tapes, testkit.ToolCall(1, "t", `{}`, result))
	}
	const twoRequests = `> {"id":1,"method":"m"}` + "\n" + `> {"id":2,"method":"m"}` + "\n"
	tapes = append(tapes,
		twoRequests+`< {"id":1,"result":{}}`, twoRequests+`< {"id":2,"result":{}}`, twoRequests+`< {"id":3,"result":{}}`,
		`> {"id":1,"method":"m"}`, `> {"id":"1","method":"m"}`, `> {"method":"m"}`, `< {"method":"m"}`, `> [{"method":"m"}]`,
		`{"from":"server","text":"x"}`, `{"from":"stderr","text":"x"}`, `{"ignore":"a"}`, `{"ignore":"a","reason":"b"}`,
		`{"note":1}`, `{"note":2}`)
	seen := map[string]string{}
	for _, tape := range tapes {
		text := textOf(t, tape)
		if other, isSeen := seen[text]; isSeen {
			t.Errorf("%s\nand %s\nboth give\n%s", tape, other, text)
		}
		seen[text] = tape
	}
}

func TestTextTakesAnyFile(t *testing.T) {
	gzipped := func(text string) string {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, err := writer.Write([]byte(text))
		testkit.Must(t, err)
		testkit.Must(t, writer.Close())
		return packed.String()
	}
	const end = `{"exit":0}` + "\n"
	for name, test := range map[string]struct{ content, want string }{
		"empty":          {"", `\A\z`},
		"gzipped":        {gzipped(end), `^end exit = 0$`},
		"cut gzip":       {gzipped(end)[:15], `^unreadable sha256 = "\w{64}"$`},
		"damaged":        {end + `{"from":x` + "\n" + end, `^text = "\{\\"from\\":x"\n\nend exit`},
		"conflicted":     {"<<<<<<< a\n" + end + "=======\n>>>>>>> b\n", `\Atext = "<<<<<<< a"\n\nend exit`},
		"a script":       {`{"jsonrpc":"2.0","method":"a"}` + "\n" + `{"method":"b"}`, `"a"\n\nother .method = "b"$`},
		"a newer format": {`{"tape":2}` + "\n" + end, `\Aother .tape = 2\n\nend exit`},
		"too deep":       {strings.Repeat("[", 1002) + "\n" + end, `\[\["\n\nend exit`},
		"binary":         {"\x00\xff\x1b", `^text = "\\u0000\\xff\\u001b"$`},
	} {
		t.Run(name, func(t *testing.T) { testkit.Matches(t, textOfFile(t, test.content), test.want) })
	}
}
