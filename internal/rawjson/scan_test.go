package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzScannerAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,2.5e-3,"x\n\u00e9\ud83d\ude00",true,null]}`,
		`{"a":}`, `[1,]`, `01`, `"\x"`, `-`, " 1 ", "\"\t\"", `{"\u0061":1}`, "1\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		err := Check(data)
		if errors.Is(err, ErrTooDeep) {
			return
		}
		if (err == nil) != json.Valid(data) {
			t.Fatalf("Check(%q) = %v, but json.Valid = %v", data, err, json.Valid(data))
		}
		var want string
		raw := bytes.TrimSpace(data)
		if IsString(raw) && json.Unmarshal(raw, &want) == nil && utf8.Valid(Text(raw)) && String(raw) != want {
			t.Fatalf("String(%q) = %q, want %q", raw, String(raw), want)
		}
		if err == nil && Check(Encode(Decode(data))) != nil {
			t.Fatalf("%q encodes to invalid JSON %q", data, Encode(Decode(data)))
		}
	})
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	const whole = `{"a":[-1.5e+3,"x\n\u00e9",true,null],"b":{}}`
	for n := range len(whole) {
		if err := Check([]byte(whole[:n])); !errors.Is(err, ErrTruncated) {
			t.Errorf("Check(%q) = %v, want ErrTruncated", whole[:n], err)
		}
	}
}

func TestToken(t *testing.T) {
	for _, tt := range []struct{ text, want, wantError string }{
		{`{ "a }": [-1.5e3, true]}`, `{|"a }"|:|[|-1.5e3|,|true|]|}`, "the JSON ends too soon"},
		{`], null {`, `]|,|null|{`, "the JSON ends too soon"},
		{`1, oops]`, `1|,`, `unexpected "o" at byte 4`},
		{`: "cut`, `:`, "the JSON ends too soon"},
	} {
		s := Scan([]byte(tt.text))
		var tokens []string
		for token := s.Token(); token != nil; token = s.Token() {
			tokens = append(tokens, string(token))
		}
		got := strings.Join(tokens, "|")
		if got != tt.want || s.End().Error() != tt.wantError {
			t.Errorf("%s: got %s and %v", tt.text, got, s.End())
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(n int) []byte { return []byte(strings.Repeat("[", n) + strings.Repeat("]", n)) }
	if err := Check(nested(MaxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := Check(nested(MaxDepth + 1)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("past the limit: %v", err)
	}
}

// BenchmarkScan compares this scanner with jsontext on what reading a tape
// needs: every member of a line, of its message and of the message's payload.
func BenchmarkScan(b *testing.B) {
	source, err := os.ReadFile("scan.go")
	if err != nil {
		b.Fatal(err)
	}
	const start = `{"time":"2026-03-01T09:30:00.000412Z","session":"3f9a1c07","from":"server",` +
		`"label":"tools/call read_file",`
	lines := [][]byte{
		[]byte(start + `"msg":{"jsonrpc":"2.0","id":7,"method":"tools/call",` +
			`"params":{"name":"read_file","arguments":{"path":"a.go"}}}}`),
		[]byte(start + `"status":"ok","latency_ms":3.4,"msg":{"jsonrpc":"2.0","id":7,` +
			`"result":{"content":[{"type":"text","text":` + string(Quote(string(source[2000:3000]))) + `}]}}}`),
	}
	run := func(name string, scan func(line []byte)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(lines[0]) + len(lines[1])))
			for b.Loop() {
				scan(lines[0])
				scan(lines[1])
			}
		})
	}
	var s Scanner
	var walk func(levels int)
	walk = func(levels int) {
		if levels == 0 {
			s.Value()
			return
		}
		s.Object(func([]byte) { walk(levels - 1) })
	}
	run("rawjson", func(line []byte) { s = Scan(line); walk(3) })

	var d jsontext.Decoder
	var walkDecoder func(levels int)
	walkDecoder = func(levels int) {
		if levels == 0 || d.PeekKind() != '{' {
			_, _ = d.ReadValue()
			return
		}
		for _, _ = d.ReadToken(); d.PeekKind() == '"'; walkDecoder(levels - 1) {
			_, _ = d.ReadValue()
		}
		_, _ = d.ReadToken()
	}
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	run("jsontext", func(line []byte) { d.Reset(bytes.NewBuffer(line), lenient...); walkDecoder(3) })
}
