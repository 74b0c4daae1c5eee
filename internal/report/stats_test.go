package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestStatsRow(t *testing.T) {
	var row report.StatsRow
	for _, sample := range []report.Sample{
		{Status: tape.OK, Latency: 30 * time.Millisecond, Timed: true, Size: 100},
		{Status: tape.Failed, Latency: 10 * time.Millisecond, Timed: true, Size: 20},
		{Status: tape.ToolError, Latency: 20 * time.Millisecond, Timed: true, Size: 3},
		{Status: tape.NoAnswer},
		{Status: tape.Cancelled},
	} {
		row.Add(sample)
	}
	row.Finish()
	encoded, err := json.Marshal(row)
	testkit.Must(t, err)
	testkit.Equal(t, string(encoded),
		`{"name":"","calls":5,"errors":2,"pending":1,"cancelled":1,"p50":20,"p95":30,"max":30,"bytes":123,"max_bytes":100}`)
}

func TestPercentileIsByNearestRank(t *testing.T) {
	tests := []struct {
		calls, percent int // the calls take 1 ms, 2 ms, and so on
		want           float64
	}{
		{1, 50, 1},
		{4, 0, 1},
		{4, 50, 2},
		{5, 50, 3},
		{20, 95, 19},
		{21, 95, 20},
		{20, 100, 20},
	}
	for _, test := range tests {
		var row report.StatsRow
		for ms := test.calls; ms > 0; ms-- {
			row.Add(report.Sample{Latency: time.Duration(ms) * time.Millisecond, Timed: true})
		}
		row.Finish()
		testkit.Equal(t, *row.Percentile(test.percent), test.want)
	}
}

func TestACancelledCallIsNotTimed(t *testing.T) {
	call := &tape.Call{Status: tape.Cancelled, Latency: time.Minute, Timed: true}
	testkit.Equal(t, report.SampleOf(call).Timed, false)
}

func TestStats(t *testing.T) {
	calls := testkit.Calls(t, timedCall(callSum, succeeded)+timedCall(callSum, failed)+`
		> {"id":2,"method":"resources/read","params":{"uri":"file:///a"}}
		> {"id":3,"method":"ping"}`)
	tests := []struct{ name, by, want string }{
		{"by label, busiest first, and resources by method", "", `
			NAME            CALLS  ERRORS  PENDING     P50     P95     MAX  ANSWERS
			tools/call sum      2       1        0  12.5ms  12.5ms  12.5ms     68 B
			ping                1       0        1       -       -       -      0 B
			resources/read      1       0        1       -       -       -      0 B`},
		{"by each value of an expression", `select(.status == "ok") | .name, .params.arguments`, `
			NAME     CALLS  ERRORS  PENDING     P50     P95     MAX  ANSWERS
			sum          1       0        0  12.5ms  12.5ms  12.5ms     20 B
			{"a":1}      1       0        0  12.5ms  12.5ms  12.5ms     20 B`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var by *filter.Expr
			if test.by != "" {
				by = compile(t, test.by)
			}
			var stats report.Stats
			for _, call := range calls {
				testkit.Must(t, stats.AddBy(by, call))
			}
			var out strings.Builder
			report.PrintStats(term.Screen{Writer: &out}, stats.Rows())
			testkit.Equal(t, out.String(), unindent(test.want))
		})
	}
	t.Run("an expression that fails", func(t *testing.T) {
		err := new(report.Stats).AddBy(compile(t, `error("boom")`), calls[0])
		testkit.Matches(t, fmt.Sprint(err), `^call \d: .*boom`)
	})
}
