package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// A StatsRow sums up one group of calls. Times are in milliseconds, and nil if no call was timed.
type StatsRow struct {
	Name string `json:"name"`
	// Server is set only in a table of several servers.
	Server    string   `json:"server,omitempty"`
	Calls     int      `json:"calls"`
	Errors    int      `json:"errors"`
	Pending   int      `json:"pending"`
	Cancelled int      `json:"cancelled"`
	P50       *float64 `json:"p50"`
	P95       *float64 `json:"p95"`
	Max       *float64 `json:"max"`
	// Bytes is the size of all answers, and MaxBytes that of the largest.
	Bytes    int64 `json:"bytes"`
	MaxBytes int64 `json:"max_bytes"`

	latencies []time.Duration
}

// A Sample is what a StatsRow needs to know of a call.
type Sample struct {
	Status  tape.Status
	Latency time.Duration
	Timed   bool
	Size    int64
}

// SampleOf returns the sample of a call. A cancelled call is not timed, since nobody waited for its answer.
func SampleOf(call *tape.Call) Sample {
	return Sample{
		Status:  call.Status,
		Latency: call.Latency,
		Timed:   call.Timed && call.Status.IsAnswered(),
		Size:    int64(len(call.Answer.Msg)),
	}
}

// GroupOf returns a call's label, or only its method where the label has a URI.
func GroupOf(method, label string) string {
	if strings.HasPrefix(method, "resources/") {
		return method
	}
	return cmp.Or(label, "(unknown)")
}

// Add counts one call.
func (r *StatsRow) Add(s Sample) {
	r.Calls++
	switch {
	case s.Status.IsError():
		r.Errors++
	case s.Status == tape.NoAnswer:
		r.Pending++
	case s.Status == tape.Cancelled:
		r.Cancelled++
	}
	r.Bytes += s.Size
	r.MaxBytes = max(r.MaxBytes, s.Size)
	if s.Timed {
		r.latencies = append(r.latencies, s.Latency)
	}
}

// Finish computes the percentiles.
func (r *StatsRow) Finish() {
	slices.Sort(r.latencies)
	r.P50 = r.Percentile(50)
	r.P95 = r.Percentile(95)
	r.Max = r.Percentile(100)
}

// Percentile returns a percentile of the latencies by the nearest-rank method. Call Finish first.
func (r *StatsRow) Percentile(percent int) *float64 {
	if len(r.latencies) == 0 {
		return nil
	}
	rank := max(1, (percent*len(r.latencies)+99)/100)
	return term.LatencyOf(r.latencies[rank-1], true)
}

// Title returns the row's name, after that of its server if it has one.
func (r *StatsRow) Title() string {
	if r.Server == "" {
		return r.Name
	}
	return r.Server + ": " + r.Name
}

// A Stats groups calls by server and name. The zero value is empty.
type Stats struct{ rows map[statsKey]*StatsRow }

type statsKey struct{ server, name string }

// Add counts a call under its server and name.
func (s *Stats) Add(server, name string, sample Sample) {
	key := statsKey{server, name}
	row := s.rows[key]
	if row == nil {
		if s.rows == nil {
			s.rows = map[statsKey]*StatsRow{}
		}
		row = &StatsRow{Name: name, Server: server}
		s.rows[key] = row
	}
	row.Add(sample)
}

// AddBy counts a call under each value that by gives for it, or under its server and name if by is nil.
func (s *Stats) AddBy(by *filter.Expr, call *tape.Call) error {
	if by == nil {
		s.Add(call.Session.Name(), GroupOf(call.Method, call.Label), SampleOf(call))
		return nil
	}
	values, err := by.Values(call)
	if err != nil {
		return fmt.Errorf("call %d: %w", call.N, err)
	}
	for _, value := range values {
		name, isText := value.(string)
		if !isText {
			name = string(rawjson.Encode(value))
		}
		s.Add("", name, SampleOf(call))
	}
	return nil
}

// Rows returns the finished rows, busiest first.
func (s *Stats) Rows() []*StatsRow {
	rows := slices.AppendSeq([]*StatsRow{}, maps.Values(s.rows))
	isOneServer := !slices.ContainsFunc(rows, func(row *StatsRow) bool { return row.Server != rows[0].Server })
	for _, row := range rows {
		row.Finish()
		if isOneServer {
			row.Server = ""
		}
	}
	slices.SortFunc(rows, func(a, b *StatsRow) int {
		return cmp.Or(b.Calls-a.Calls, strings.Compare(a.Name, b.Name), strings.Compare(a.Server, b.Server))
	})
	return rows
}

// PrintStats writes rows as a table.
func PrintStats(out term.Screen, rows []*StatsRow) {
	var cells [][]term.Cell
	for _, r := range rows {
		cells = append(cells, []term.Cell{
			{Text: r.Title()},
			countCell(r.Calls, term.Plain),
			countCell(r.Errors, term.Red),
			countCell(r.Pending, term.Yellow),
			{Text: term.Milliseconds(r.P50)},
			{Text: term.Milliseconds(r.P95)},
			{Text: term.Milliseconds(r.Max)},
			{Text: term.Size(r.Bytes)},
		})
	}
	out.Table([]string{"NAME", ">CALLS", ">ERRORS", ">PENDING", ">P50", ">P95", ">MAX", ">ANSWERS"}, cells)
}

// countCell shows n in color, or dimmed if it is zero.
func countCell(n int, color term.Color) term.Cell {
	if n == 0 {
		color = term.Dim
	}
	return term.Cell{Text: strconv.Itoa(n), Color: color}
}
