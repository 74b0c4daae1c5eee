package report_test

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestTheStableFormOfSeveralServers(t *testing.T) {
	for _, test := range []struct {
		name string
		runs []string
		want string
	}{
		{
			"calls keep their order, however the servers started",
			[]string{"a:initialize b:initialize b:x a:y b:z", "b>initialize a>initialize a<initialize b<initialize b:x a:y b:z"},
			"b:initialize b:x a:initialize a:y b:z",
		},
		{
			"calls that overlapped still do, in the order of names",
			[]string{"a:initialize b:initialize a>x b>y b<y a<x", "b:initialize a:initialize b>y a>x a<x b<y"},
			"a:initialize b:initialize a>x b>y a<x b<y",
		},
		{"a server that starts late", []string{"a:x a:y b:z a:w"}, "a:x a:y b:z a:w"},
		{"a call that was in flight by then", []string{"a>x b:z a<x"}, "a>x b>z a<x b<z"},
		{
			"servers that were never used come last",
			[]string{"c:tools/list b:tools/list a:x", "b:tools/list a:x c:tools/list"},
			"a:x b:tools/list c:tools/list",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			stable := stableForm(t, testkit.RunOf(test.runs[0]))
			for _, run := range test.runs[1:] {
				testkit.Equal(t, stableForm(t, testkit.RunOf(run)), stable)
			}
			testkit.Equal(t, stableForm(t, stable), stable)
			testkit.Equal(t, trafficOf(t, stable), trafficOf(t, testkit.RunOf(test.want)))
		})
	}
}

// trafficOf returns a tape's messages in order, each with the name of its server.
func trafficOf(t *testing.T, transcript string) string {
	var traffic strings.Builder
	for _, line := range testkit.Load(t, transcript).Lines {
		if line.Msg != nil {
			traffic.WriteString(line.Session.Name() + " " + string(line.Msg) + "\n")
		}
	}
	return traffic.String()
}

func TestTheStableFormKeepsARoute(t *testing.T) {
	stable := stableForm(t, `{"tape":1,"cwd":"/app"}`+
		testkit.ToolCall(1, "routes", `{}`, `"/app/users"`)+testkit.ToolCall(2, "list", `{"in":"/app"}`, `"/app/data"`))
	testkit.Matches(t, stable, `"/app/users"`, `"in":"/mcptape/cwd"`, `"/mcptape/cwd/data"`)
}

func TestStatsTellServersApart(t *testing.T) {
	for run, want := range map[string]string{"a:x a:y a:x": "x, y", "b:x a:x b:x": "b: x, a: x"} {
		var stats report.Stats
		for _, call := range testkit.Calls(t, testkit.RunOf(run)) {
			testkit.Must(t, stats.AddBy(nil, call))
		}
		var titles []string
		for _, row := range stats.Rows() {
			titles = append(titles, row.Title())
		}
		testkit.Equal(t, strings.Join(titles, ", "), want)
	}
}
