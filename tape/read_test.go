package tape_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

const sample = `{"time":"2026-03-01T09:30:00.000000Z","session":"a","tape":1,"name":"fs"}
{"time":"2026-03-01T09:30:00.001000Z","session":"a","from":"client","label":"tools/call é",` +
	`"msg":{"id":1,"method":"tools/call","params":{"name":"é"}}}
{"time":"2026-03-01T09:30:00.004000Z","session":"a","from":"server","label":"tools/call é",` +
	`"status":"ok","latency_ms":3,"msg":{"id":1,"result":{"n":9007199254740993,"s":"a } b"}}}
`

const sampleCall = `{"n":1,"session":"a","server":"fs","time":"2026-03-01T09:30:00.001000Z","from":"client","id":1,` +
	`"method":"tools/call","name":"é","label":"tools/call é","status":"ok","latency_ms":3,` +
	`"params":{"name":"é"},"result":{"n":9007199254740993,"s":"a } b"}}`

func callsIn(in io.Reader) (calls []string, err error) {
	pairer := tape.Pairer{KeepRelated: true, OnEnd: func(call *tape.Call) {
		encoded, _ := call.MarshalJSON()
		calls = append(calls, string(encoded))
	}}
	reader := tape.NewReader(in, "test")
	reader.Strict = true
	for line, err := range reader.Lines() {
		if err != nil {
			return nil, err
		}
		pairer.Add(line)
	}
	pairer.Close()
	return calls, nil
}

func gzipped(text string) string {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	_, _ = io.WriteString(packer, text)
	_ = packer.Close()
	return out.String()
}

func indented(text string) string {
	var out bytes.Buffer
	for line := range strings.Lines(text) {
		_ = json.Indent(&out, []byte(line), "", "  ")
	}
	return out.String()
}

func utf16Of(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
	return encoded
}

func variants() map[string]string {
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	array := "[" + strings.ReplaceAll(strings.TrimSpace(sample), "\n", ",") + "]\n"
	wide := utf16Of(bom+crlf, unicode.LittleEndian)
	return map[string]string{
		"plain":             sample,
		"BOM":               bom + sample,
		"CRLF":              crlf,
		"UTF-16":            wide,
		"big-endian UTF-16": utf16Of(bom+sample, unicode.BigEndian),
		"gzip":              gzipped(sample),
		"gzipped BOM":       gzipped(bom + sample),
		"gzipped UTF-16":    gzipped(wide),
		"times by hand":     strings.NewReplacer("01T09", "01 10", `Z"`, `+0100"`).Replace(sample),
		"blank lines":       strings.ReplaceAll(sample, "\n", "\n\n"),
		"no last line end":  strings.TrimSpace(sample),
		"Markdown":          "Here is the tape:\n```json\n" + sample + "```\n",
		"jq .":              indented(sample),
		"jq -s":             indented(array),
		"jq -sc":            array,
		"grep -n":           "f.jsonl:1:" + strings.ReplaceAll(strings.TrimSpace(sample), "\n", "\nf.jsonl:2:"),
		"tail":              sample[strings.Index(sample, "\n")+1:],
	}
}

func withoutServer(call string) string { return strings.Replace(call, `"server":"fs",`, "", 1) }

func TestTapesAsPeoplePassThemAround(t *testing.T) {
	for name, text := range variants() {
		calls, err := callsIn(iotest.OneByteReader(strings.NewReader(text)))
		want := sampleCall
		if name == "tail" { // the server's name is in the header
			want = withoutServer(want)
		}
		if err != nil || !slices.Equal(calls, []string{want}) {
			t.Errorf("%s: %q, %v", name, calls, err)
		}
	}
}

func TestJoinedTapesKeepTheirSessionsApart(t *testing.T) {
	lines := strings.SplitAfter(sample, "\n")
	calls, err := callsIn(strings.NewReader(lines[0] + strings.TrimSpace(lines[1]) + sample))
	if err != nil || len(calls) != 2 ||
		!strings.Contains(calls[0], `"n":2,`) || !strings.Contains(calls[1], `"status":"no answer"`) {
		t.Errorf("%q, %v", calls, err)
	}
}

func TestAnAnswerAloneIsACall(t *testing.T) {
	calls, err := callsIn(strings.NewReader(strings.SplitAfter(sample, "\n")[2]))
	want := strings.Replace(withoutServer(sampleCall), `"params":{"name":"é"},`, "", 1)
	if err != nil || !slices.Equal(calls, []string{want}) {
		t.Errorf("%q, %v", calls, err)
	}
}

func TestWriteThenReadIsTheIdentity(t *testing.T) {
	data := rapid.OneOf(
		rapid.SliceOf(rapid.Byte()),
		rapid.SliceOfBytesMatching(`\{"id":[1-9]\d{0,20}\.10, "[<&>é]*":"(\\u00e9|\\n|\xff|[a-z])*"\}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		var written []*tape.Line
		var out bytes.Buffer
		session := &tape.Session{ID: "s"}
		writer := tape.NewWriter(&out)
		for _, content := range rapid.SliceOf(data).Draw(t, "lines") {
			at := time.UnixMicro(rapid.Int64Range(1, 1<<57).Draw(t, "time"))
			from := rapid.SampledFrom([]tape.Side{tape.Client, tape.Server, tape.Stderr}).Draw(t, "from")
			written = append(written, tape.NewLine(session, at, from, content))
			_ = writer.Write(written[len(written)-1])
		}
		for line, err := range tape.NewReader(&out, "test").Lines() {
			want := written[0]
			if err != nil || !line.Time.Equal(want.Time) || line.From != want.From ||
				!bytes.Equal(line.Msg, want.Msg) || !bytes.Equal(line.Text, want.Text) {
				t.Fatalf("wrote %s, read %+v, %v", want.Bytes(), line, err)
			}
			written = written[1:]
		}
		if len(written) > 0 {
			t.Fatalf("%d lines were lost", len(written))
		}
	})
}

func FuzzReader(f *testing.F) {
	for _, text := range variants() {
		f.Add([]byte(text))
	}
	f.Add([]byte(`{"from":"client","http":{"exchange":1},"msg":[{"id":1,"method":"a"},` +
		`{"method":"notifications/cancelled","params":{"requestId":1}}]}` + "\n" +
		`{"from":"server","http":{"exchange":1,"status":401}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		calls, _ := callsIn(bytes.NewReader(data))
		for _, call := range calls {
			if !json.Valid([]byte(call)) {
				t.Errorf("a call is not JSON: %s", call)
			}
		}
	})
}

// readAll returns the lines that reader yields, and its error.
func readAll(reader *tape.Reader) ([]*tape.Line, error) {
	var lines []*tape.Line
	for line, err := range reader.Lines() {
		if err != nil {
			return lines, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func readerOf(text string) *tape.Reader { return tape.NewReader(strings.NewReader(text), "test") }

func linesOf(t *testing.T, text string) []*tape.Line {
	t.Helper()
	lines, err := readAll(readerOf(text))
	testkit.Must(t, err)
	return lines
}

// rawOf returns the bytes of the lines, with "damaged: " before those that are damaged.
func rawOf(lines []*tape.Line) string {
	var out strings.Builder
	for _, line := range lines {
		if line.Damage != nil {
			out.WriteString("damaged: ")
		}
		fmt.Fprintf(&out, "%s\n", line.Raw)
	}
	return out.String()
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestGrepPrefixesKeepFilesApart(t *testing.T) {
	const line = `{"session":"a","from":"stderr","text":"hi"}` + "\n"
	lines := linesOf(t, "one.jsonl:1:"+line+"--\ntwo.jsonl:1:"+line+"one.jsonl-2-"+line)
	testkit.Equal(t, rawOf(lines), line+line+line)
	testkit.Equal(t, lines[0].Session == lines[1].Session, false)
	testkit.Equal(t, lines[0].Session == lines[2].Session, true)
}

func TestKeepTextYieldsWhatIsNotTape(t *testing.T) {
	reader := readerOf("Title\n```\n{\"exit\":0}\n```\n")
	reader.KeepText = true
	lines, err := readAll(reader)
	testkit.Must(t, err)
	testkit.Equal(t, rawOf(lines), "damaged: Title\ndamaged: ```\n{\"exit\":0}\ndamaged: ```\n")
}

func TestConvertReadsOtherFormats(t *testing.T) {
	reader := readerOf(`{"log":"hi"}`)
	reader.Convert = func(raw []byte) ([][]byte, bool) {
		if raw == nil {
			return [][]byte{[]byte(`{"exit":0}`)}, true
		}
		return [][]byte{bytes.Replace(raw, []byte(`"log"`), []byte(`"from":"stderr","text"`), 1)}, true
	}
	lines, err := readAll(reader)
	testkit.Must(t, err)
	testkit.Equal(t, rawOf(lines), `{"from":"stderr","text":"hi"}`+"\n"+`{"exit":0}`+"\n")
}

func TestDoneEndsAnInputThatIsStillOpen(t *testing.T) {
	in, out := io.Pipe()
	defer out.Close()
	done := make(chan struct{})
	reader := tape.NewReader(in, "test")
	reader.Done = done
	reader.Idle = func() { close(done) }
	lines, err := readAll(reader)
	testkit.Must(t, err)
	testkit.Equal(t, len(lines), 0)
}
