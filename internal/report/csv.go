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

// maxCell is the most characters that Excel takes in a cell.
const maxCell = 32767

// A CSV writes a row for each call.
type CSV struct{ writer *csv.Writer }

// NewCSV writes the heading. Out must be buffered: each row is flushed to it.
func NewCSV(out io.Writer) *CSV {
	c := &CSV{csv.NewWriter(out)}
	_ = c.writer.Write(strings.Fields("n session time from id method name label status latency_ms request_bytes answer_bytes error params")) // Flush reports it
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
	_ = c.writer.Write([]string{
		strconv.Itoa(call.N), inert(call.Session.ID), at, string(call.From), inert(string(call.ID)), inert(call.Method), inert(call.Name), inert(call.Label),
		inert(string(call.Status)), latency, strconv.Itoa(len(call.Request.Msg)), strconv.Itoa(len(call.Answer.Msg)), inert(mcp.ErrorText(call.Result, call.Error)), inert(string(call.Params)),
	})
	c.writer.Flush()
	return c.writer.Error()
}

// inert keeps a spreadsheet from running text as a formula.
func inert(text string) string {
	if text = term.Safe(text); strings.IndexAny(strings.TrimLeftFunc(text, unicode.IsSpace), "=+-@＝＋－＠") == 0 {
		text = "'" + text
	}
	if len(text) > maxCell {
		text = term.Head(text, maxCell-len("…")) + "…"
	}
	return text
}
