package tape_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

const bom = "\ufeff"

func TestJoinedTapesMayEachStartWithABOM(t *testing.T) {
	marked := bom + sample
	unended := strings.TrimSpace(marked)
	for name, text := range map[string]string{
		"both":                             marked + marked,
		"only the second":                  sample + marked,
		"no final newline":                 unended + marked,
		"pretty-printed":                   bom + indented(sample) + bom + indented(sample),
		"pretty-printed, no final newline": bom + strings.TrimSpace(indented(sample)) + bom + indented(sample),
		"UTF-16":                           utf16Of(marked+marked, unicode.LittleEndian),
		"UTF-16, no final newline":         utf16Of(unended+marked, unicode.BigEndian),
		"gzip":                             gzipped(marked) + gzipped(marked),
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Equal(t, rawOf(linesOf(t, text)), sample+sample)
		})
	}
}

func TestDecodingKeepsEveryOtherByte(t *testing.T) {
	for name, content := range map[string]string{
		"invalid UTF-8": "a\xff\xfe\xc3(\xed\xa0\x80",
		"U+FEFF":        bom + "a" + bom,
	} {
		line := `{"from":"client","msg":{"method":"` + content + `"}}` + "\n"
		for form, text := range map[string]string{
			"plain":                       line + line,
			"BOM":                         bom + line + line,
			"BOM in the middle":           line + bom + line,
			"BOM after a missing newline": strings.TrimSpace(line) + bom + line,
			"gzipped BOM":                 gzipped(bom + line + line),
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				testkit.Equal(t, rawOf(linesOf(t, text)), line+line)
			})
		}
	}
}

func TestADamagedLineIsNotTakenForUTF16(t *testing.T) {
	for _, junk := range []string{"\xff\xfe", "\xff\xfeabcd", "\xfe\xffabc"} {
		testkit.Equal(t, rawOf(linesOf(t, sample+junk+"\n")), sample+"damaged: "+junk+"\n")
	}
}

func TestInputThatIsNotATape(t *testing.T) {
	const plain = "test: not a tape"
	const withNUL = "test: not a tape: it has NUL bytes, and UTF-16 needs a byte-order mark"
	for _, tt := range []struct{ name, text, want string }{
		{"prose", "Dear reader,\nhello.\n", plain},
		{"one byte", "x", plain},
		{"prose with a BOM", bom + "hello\n", plain},
		{"prose in UTF-16", utf16Of(bom+"hello\n", unicode.LittleEndian), plain},
		{"other JSON", `{"name":"app"}`, plain},
		{"little-endian without a BOM", utf16Of(sample, unicode.LittleEndian), withNUL},
		{"big-endian without a BOM", utf16Of(sample, unicode.BigEndian), withNUL},
		{"pretty-printed without a BOM", utf16Of(indented(sample), unicode.LittleEndian), withNUL},
		{"gzipped without a BOM", gzipped(utf16Of(sample, unicode.LittleEndian)), withNUL},
		{"no NUL in the first line", utf16Of("記録\n"+sample, unicode.LittleEndian), withNUL},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := readAll(readerOf(tt.text))
			testkit.Equal(t, errors.Is(err, tape.ErrNotTape), true)
			testkit.Equal(t, errorText(err), tt.want)
		})
	}
}

func TestAnEmptyInputIsAnEmptyTape(t *testing.T) {
	for _, text := range []string{"", "\n", bom, utf16Of(bom, unicode.LittleEndian), gzipped("")} {
		testkit.Equal(t, len(linesOf(t, text)), 0)
	}
}

func TestReadErrorsAreReported(t *testing.T) {
	thenFail := func(text string) io.Reader {
		return io.MultiReader(strings.NewReader(text), iotest.ErrReader(errors.New("disk failed")))
	}
	packed := gzipped(sample)
	for _, tt := range []struct {
		name string
		in   io.Reader
		want string
	}{
		{"at the start", thenFail(""), "test:1: disk failed"},
		{"in plain text", thenFail(sample), "test:4: disk failed"},
		{"after a BOM", thenFail(bom + sample), "test:4: disk failed"},
		{"bad gzip header", strings.NewReader("\x1f\x8bnot really gzip"), "test:1: gzip: invalid header"},
		{"gzip without data", strings.NewReader(packed[:10]), "test:1: the gzip data ends too soon"},
		{"gzip without its trailer", strings.NewReader(packed[:len(packed)-4]), "test:4: the gzip data ends too soon"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := readAll(tape.NewReader(tt.in, "test"))
			testkit.Equal(t, errorText(err), tt.want)
		})
	}
}
