package report

import (
	"io"
	"unicode/utf8"

	"golang.org/x/text/runes"
)

// UTF8Writer is for JSON that holds payloads, which many readers refuse if it is not UTF-8.
// It writes each invalid byte as U+FFFD, as encoding/json does in a string. A write must not split a character.
func UTF8Writer(out io.Writer) io.Writer { return utf8Writer{out} }

type utf8Writer struct{ out io.Writer }

func (w utf8Writer) Write(p []byte) (int, error) {
	if utf8.Valid(p) {
		return w.out.Write(p)
	}
	if _, err := w.out.Write(runes.ReplaceIllFormed().Bytes(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}
