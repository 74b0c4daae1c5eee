package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/term"
)

// PrintList prints summaries as a table.
func PrintList(out term.Screen, summaries []Summary, now time.Time) {
	var rows [][]term.Cell
	for _, s := range summaries {
		rows = append(rows, []term.Cell{
			{Text: s.ID, Color: term.Cyan},
			{Text: s.Name},
			{Text: formatAge(now.Sub(s.started))},
			{Text: cmp.Or(s.Server, s.URL, strings.Join(s.Command, " "))},
			{Text: strconv.Itoa(s.Calls)},
			countCell(s.Errors, term.Red),
			stateCell(s),
		})
	}
	out.Table([]string{"ID", "NAME", ">AGE", "SERVER", ">CALLS", ">ERRORS", "STATE"}, rows)
}

func stateCell(s Summary) term.Cell {
	cell := term.Cell{Text: s.State}
	switch s.State {
	case stateRunning:
		cell.Color = term.Green
	case stateKilled:
		cell.Color = term.Yellow
	case stateEmpty, stateCut, stateUnreadable:
		cell.Color = term.Red
	case stateEnded:
		cell.Color = term.Dim
		if s.Signal != "" {
			cell.Text += " (" + s.Signal + ")"
		} else if s.Exit != nil && *s.Exit != 0 {
			cell.Text += fmt.Sprintf(" (exit %d)", *s.Exit)
			cell.Color = term.Red
		}
	}
	return cell
}

func formatAge(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(max(0, d.Seconds())))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	}
	return fmt.Sprintf("%dd", int(d.Hours()/24))
}
