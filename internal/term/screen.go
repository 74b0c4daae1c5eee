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
	// Columns is the width to fit lines to, or 0 where nobody is watching.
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

// A Cell is one field of a table.
type Cell struct {
	Text  string
	Color Color
}

// Table writes rows in columns under a heading. Columns whose heading starts
// with ">" are aligned right. The widest is clipped if the screen is too narrow.
func (s Screen) Table(headings []string, rows [][]Cell) {
	top := make([]Cell, len(headings))
	for i, heading := range headings {
		top[i] = Cell{strings.TrimPrefix(heading, ">"), Dim}
	}
	rows = append([][]Cell{top}, rows...)
	widths := s.fit(rows)
	for _, row := range rows {
		fields := make([]string, len(row))
		for i, cell := range row {
			text := Clip(cell.Text, widths[i])
			padding := strings.Repeat(" ", max(0, widths[i]-Width(text)))
			if fields[i] = s.Paint(cell.Color, text) + padding; strings.HasPrefix(headings[i], ">") {
				fields[i] = padding + s.Paint(cell.Color, text)
			}
		}
		s.Line("%s", strings.Join(fields, "  "))
	}
}

func (s Screen) fit(rows [][]Cell) []int {
	const narrowest = 12
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], Width(Safe(cell.Text)))
		}
	}
	total, widest := 2*(len(widths)-1), 0
	for i, width := range widths {
		if total += width; width > widths[widest] {
			widest = i
		}
	}
	if s.Columns > 0 && total > s.Columns {
		widths[widest] = max(min(narrowest, widths[widest]), widths[widest]-(total-s.Columns))
	}
	return widths
}
