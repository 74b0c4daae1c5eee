package term

import (
	"strings"
)

// A Cell is one field of a table.
type Cell struct {
	Text  string
	Color Color
}

const columnGap = "  "

// Table writes rows in columns under a heading. Columns whose heading starts
// with ">" are aligned right. The widest is clipped if the screen is too narrow.
func (s Screen) Table(headings []string, rows [][]Cell) {
	top := make([]Cell, len(headings))
	alignRight := make([]bool, len(headings))
	for i, heading := range headings {
		text, isRight := strings.CutPrefix(heading, ">")
		top[i] = Cell{Text: text, Color: Dim}
		alignRight[i] = isRight
	}
	rows = append([][]Cell{top}, rows...)
	widths := columnWidths(rows)
	s.shrinkToFit(widths)
	for _, row := range rows {
		fields := make([]string, len(row))
		for i, cell := range row {
			fields[i] = s.formatCell(cell, widths[i], alignRight[i])
		}
		s.Line("%s", strings.Join(fields, columnGap))
	}
}

func (s Screen) formatCell(cell Cell, width int, alignRight bool) string {
	text := Clip(cell.Text, width)
	padding := strings.Repeat(" ", max(0, width-Width(text)))
	if alignRight {
		return padding + s.Paint(cell.Color, text)
	}
	return s.Paint(cell.Color, text) + padding
}

func columnWidths(rows [][]Cell) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], Width(Safe(cell.Text)))
		}
	}
	return widths
}

// shrinkToFit narrows the widest column until the table fits the screen, or that column is barely readable.
func (s Screen) shrinkToFit(widths []int) {
	const minWidth = 12
	total := len(columnGap) * (len(widths) - 1)
	widest := 0
	for i, width := range widths {
		total += width
		if width > widths[widest] {
			widest = i
		}
	}
	if s.Columns > 0 && total > s.Columns && widths[widest] > minWidth {
		excess := total - s.Columns
		widths[widest] = max(minWidth, widths[widest]-excess)
	}
}
