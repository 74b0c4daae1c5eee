// Package term shows text from tapes on a terminal, without letting it act as escape sequences.
package term

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Safe returns text on one line, with every character that could move the
// cursor, start an escape sequence or reorder the line written as an escape, such as \u001b.
func Safe(text string) string { return escape(text, "") }

// SafeLines is Safe, but keeps line ends and tabs.
func SafeLines(text string) string { return escape(text, "\n\t") }

func escape(text, keep string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case r == utf8.RuneError || !isUnsafe(r) || strings.ContainsRune(keep, r):
			out.WriteString(text[:size])
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		text = text[size:]
	}
	return out.String()
}

func isUnsafe(r rune) bool {
	if unicode.IsControl(r) || r == utf8.RuneError {
		return true
	}
	// These tables start above U+0600, so most text skips the lookup.
	return r > 0x600 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// DataWriter returns where tapes and JSON for a screen go. On a terminal it
// applies SafeLines to each write, which must not split a character.
func DataWriter(s Screen) io.Writer {
	if s.IsTerminal {
		return safeWriter{s.Writer}
	}
	return s.Writer
}

type safeWriter struct{ io.Writer }

func (w safeWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.Writer, SafeLines(string(p)))
	return len(p), err
}

// Width returns how many columns text takes.
func Width(text string) int { return displaywidth.String(text) }

// Clip returns Safe(text), shortened to width columns.
func Clip(text string, width int) string {
	// Cut by bytes first, so that a huge text is not escaped in full.
	const mostBytesPerColumn = 16
	if limit := mostBytesPerColumn * max(width, 1); len(text) > limit {
		text = text[:limit] + "…"
	}
	return displaywidth.TruncateString(Safe(text), max(width, 1), "…")
}

// Shorten returns text whole if it has at most size bytes. Otherwise it leaves out the middle, and says so.
func Shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	head := Head(text, size/2)
	tail := strings.ToValidUTF8(text[len(text)-size/2:], "")
	leftOut := utf8.RuneCountInString(text) - utf8.RuneCountInString(head) - utf8.RuneCountInString(tail)
	return fmt.Sprintf("%s…[%s left out; --json has them]…%s", head, Count(leftOut, "character"), tail)
}

// Head returns at most the first size bytes of text, as valid UTF-8.
func Head(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "") }

// Pad fills text with spaces up to width columns.
func Pad(text string, width int) string { return text + strings.Repeat(" ", max(0, width-Width(text))) }
