package term

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"
)

// A Color is an SGR code.
type Color string

// The colors in use.
const (
	Plain  Color = ""
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

// A Screen is where a report goes: a terminal, or a file or pipe that gets no color.
type Screen struct {
	io.Writer
	// Columns is the width to fit lines to, or 0 for no limit.
	Columns    int
	IsTerminal bool
	color      bool
}

// IsTerminal reports whether stream is an interactive terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// ScreenOf describes stream.
func ScreenOf(stream io.Writer) Screen {
	s := Screen{Writer: stream, IsTerminal: IsTerminal(stream)}
	if s.IsTerminal {
		s.Columns, _, _ = term.GetSize(int(stream.(*os.File).Fd()))
		s.color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		s.Columns = columns
	}
	return s
}

// Paint colors text, if the screen has color.
func (s Screen) Paint(color Color, text string) string {
	if !s.color || color == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}

// Line writes one line, without trailing spaces. Text from a tape must be made
// Safe first. A failed write is left for the final flush to report.
func (s Screen) Line(format string, args ...any) {
	_, _ = fmt.Fprintln(s, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

// Progress overwrites the last progress line of a terminal; "" clears it.
func (s Screen) Progress(text string) {
	if s.IsTerminal {
		_, _ = fmt.Fprint(s, "\r\x1b[K", Clip(text, max(s.Columns, 21)-1))
	}
}
