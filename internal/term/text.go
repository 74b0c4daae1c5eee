// Package term shows text from tapes on a terminal, where it must stay text.
package term

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Safe returns text on one line, with every character that could move the
// cursor, start an escape sequence or reorder the line spelled out.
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
		switch short := strings.IndexRune("\n\r\t", r); {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case r == utf8.RuneError || !isUnsafe(r) || strings.ContainsRune(keep, r):
			out.WriteString(text[:size])
		case short >= 0:
			out.WriteString(`\` + "nrt"[short:short+1])
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		text = text[size:]
	}
	return out.String()
}

func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || r == utf8.RuneError || (r > 0x600 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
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
	const mostBytesPerColumn = 16
	if limit := mostBytesPerColumn * max(width, 1); len(text) > limit {
		text = text[:limit] + "…"
	}
	return displaywidth.TruncateString(Safe(text), max(width, 1), "…")
}

// Head returns at most the first size bytes of text, as valid UTF-8.
func Head(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "") }

// Pad fills text with spaces up to width columns.
func Pad(text string, width int) string { return text + strings.Repeat(" ", max(0, width-Width(text))) }

// Duration spells a latency in about three digits.
func Duration(d time.Duration) string {
	switch ms := float64(d) / float64(time.Millisecond); {
	case ms < 0.995:
		return fmt.Sprintf("%.2fms", ms)
	case ms < 99.95:
		return fmt.Sprintf("%.1fms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0fms", ms)
	case d < 100*time.Second:
		return fmt.Sprintf("%.2fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// LatencyOf returns a latency in milliseconds, as JSON reports have it, or nil if there is none.
func LatencyOf(d time.Duration, timed bool) *float64 {
	if !timed {
		return nil
	}
	return new(float64(d.Microseconds()) / 1000)
}

// Milliseconds is Duration for such a latency.
func Milliseconds(ms *float64) string {
	if ms == nil {
		return "-"
	}
	return Duration(time.Duration(*ms * float64(time.Millisecond)))
}

// Size spells a number of bytes.
func Size(bytes int64) string {
	value, units := float64(bytes), []string{"B", "kB", "MB", "GB"}
	for ; value >= 999.95 && len(units) > 1; units = units[1:] {
		value /= 1000
	}
	if units[0] == "B" {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.1f %s", value, units[0])
}

// Count returns "1 call" or "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
