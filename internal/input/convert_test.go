package input

import (
	"bytes"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcptape/mcptape/tape"
)

// FuzzConvert starts from the recordings in the command's own test.
func FuzzConvert(f *testing.F) {
	archive, err := txtar.ParseFile("../../testdata/script/foreign.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range archive.Files {
		f.Add(file.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		convert, reader := newConverter("test", func(error) {}), tape.NewReader(bytes.NewReader(data), "test")
		reader.Convert = func(raw []byte) ([][]byte, bool) {
			lines, known := convert(raw)
			for _, line := range lines {
				if converted := new(tape.Line).WithRaw(line); converted.Damage != nil {
					t.Errorf("%q became %q: %v", raw, line, converted.Damage)
				}
			}
			return lines, known
		}
		for line, err := range reader.Lines() {
			if (line == nil) == (err == nil) {
				t.Errorf("got %v and %v", line, err)
			}
		}
	})
}
