package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// csvMaxCell is the most characters that Excel takes in a cell.
const csvMaxCell = 32767

var csvHeading = []string{
	"n", "session", "time", "from", "id", "method", "name", "label",
	"status", "latency_ms", "request_bytes", "answer_bytes", "error", "params", "server",
}

// A CSV writes a row for each call.
type CSV struct{ writer *csv.Writer }

// NewCSV writes the heading. Out must be buffered: each row is flushed to it.
func NewCSV(out io.Writer) *CSV {
	c := &CSV{csv.NewWriter(out)}
	_ = c.writer.Write(csvHeading) // the next Write reports any error
	c.writer.Flush()
	return c
}

// Write writes one call. Results are left out: they are what makes tapes large.
func (c *CSV) Write(call *tape.Call) error {
	var at, latency string
	if !call.Time.IsZero() {
		at = call.Time.UTC().Format(tape.TimeLayout)
	}
	if ms := term.LatencyOf(call.Latency, call.Timed); ms != nil {
		latency = strconv.FormatFloat(*ms, 'f', -1, 64)
	}
	_ = c.writer.Write([]string{ // Error reports a failure, below
		strconv.Itoa(call.N),
		csvCell(call.Session.ID),
		at,
		string(call.From),
		csvCell(string(call.ID)),
		csvCell(call.Method),
		csvCell(call.Name),
		csvCell(call.Label),
		csvCell(string(call.Status)),
		latency,
		strconv.Itoa(len(call.Request.Msg)),
		strconv.Itoa(len(call.Answer.Msg)),
		csvCell(mcp.ErrorText(call.Result, call.Error)),
		csvCell(string(call.Params)),
		csvCell(call.Session.Name()),
	})
	c.writer.Flush()
	return c.writer.Error()
}

// csvCell makes text safe to open in a spreadsheet: not a formula, and not too long.
func csvCell(text string) string {
	text = term.Safe(text)
	trimmed := strings.TrimLeftFunc(text, unicode.IsSpace)
	isFormula := strings.IndexAny(trimmed, "=+-@＝＋－＠") == 0
	if isFormula {
		text = "'" + text
	}
	return shorten(text, csvMaxCell)
}

// shorten returns at most size bytes of text, and ends them with "…" if there was more.
func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return term.Head(text, size-len("…")) + "…"
}
