package check_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

// reportOn checks one tape for each transcript.
func reportOn(t *testing.T, checker *check.Checker, transcripts ...string) *check.Report {
	t.Helper()
	job := check.Job{Parallel: 1, OnSession: func(*check.Session) {}}
	for _, transcript := range transcripts {
		job.Tapes = append(job.Tapes, testkit.Load(t, transcript))
	}
	report, err := checker.Check(t.Context(), job)
	testkit.Must(t, err)
	return report
}

func TestEachReportHasTheCallsNumberAndArgumentsWithoutSecrets(t *testing.T) {
	checker := newChecker(answering(t, `{"sum":25.38}`))
	pin, err := filter.CompilePath(".params.arguments.n")
	testkit.Must(t, err)
	checker.Redact.Paths = append(checker.Redact.Paths, pin)
	report := reportOn(t, checker, testkit.ToolCall(1, "sql", `{}`, `{"sum":25.38}`)+
		testkit.ToolCall(2, "sql", `{"q": "select sum", "password":"hunter2", "n":987}`, `{"sum":25.390000000000004}`))

	var printed strings.Builder
	report.Sessions[0].Print(term.Screen{Writer: &printed}, false)
	for _, shown := range []string{printed.String(), string(report.JUnit()), report.Markdown()} {
		testkit.Matches(t, shown, `(?s)call 2.*select sum`)
		testkit.Lacks(t, shown, `hunter2|:987|--ignore`)
	}
	testkit.Matches(t, string(rawjson.Marshal(report)),
		`"arguments":{"q":"select sum","password":"\[redacted:password\]","n":"\[redacted:`)
}

func TestAStaleIDInProseIsTracedToItsCall(t *testing.T) {
	transcript := testkit.ToolCall(1, "open_ticket", `{}`, text("Opened ticket 1, of 1")) +
		testkit.ToolCall(2, "get_ticket", `{"id":1}`, text("open"))
	report := reportOn(t, newChecker(answering(t, text("Opened ticket 2, of 1"))), transcript)
	testkit.Equal(t, report.Sessions[0].Calls[1].Follows, 1)
}

func TestQuietKeepsTheHintOfAnUpdatedCall(t *testing.T) {
	transcript := testkit.ToolCall(1, "same", `{}`, text("[redacted:x]")) + testkit.ToolCall(2, "changed", `{}`, `{}`)
	result := runCheck(t, answering(t, text("[redacted:x]")), transcript, check.Job{Update: true})
	var printed strings.Builder
	result.Sessions[0].PrintFailures(term.Screen{Writer: &printed}, false)
	testkit.Matches(t, printed.String(), `\A↻ tools/call changed`, `hint: the server's own text looks like a placeholder`)
}

type parsedJUnit struct {
	Time   float64 `xml:"time,attr"`
	Suites []struct {
		Name   string `xml:"name,attr"`
		Stderr string `xml:"system-err"`
		Cases  []struct {
			Name    string  `xml:"name,attr"`
			Time    float64 `xml:"time,attr"`
			Failure string  `xml:"failure"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func parseJUnit(t *testing.T, report *check.Report) (parsed parsedJUnit) {
	t.Helper()
	testkit.Must(t, xml.Unmarshal(report.JUnit(), &parsed))
	return parsed
}

func TestJUnitHasUniqueNamesAndTimesACrash(t *testing.T) {
	sums := testkit.ToolCall(1, "sum", `{}`, text("0")) + testkit.ToolCall(2, "sum", `{}`, text("0"))
	parsed := parseJUnit(t, reportOn(t, newChecker(peer), sums, testkit.ToolCall(1, "fire", `{"now":"yes"}`, `{}`)))
	var names []string
	for _, suite := range parsed.Suites {
		for _, test := range suite.Cases {
			names = append(names, suite.Name+": "+test.Name)
			if test.Time <= 0 || test.Time >= parsed.Time {
				t.Errorf("%s took %f of %f seconds", test.Name, test.Time, parsed.Time)
			}
		}
	}
	testkit.Equal(t, strings.Join(names, ", "), "stdin: 1 tools/call sum, stdin: 2 tools/call sum, stdin (2): 1 tools/call fire")
	testkit.Matches(t, parsed.Suites[1].Cases[0].Failure, `panic: fired`)
}

func TestJUnitHasTheStderrOfASessionThatFailed(t *testing.T) {
	const script = `{ seq 1000; printf 'DB_PASSWORD=tiger123\n\033[0m\000\377]]>\357\277\276\n'; } >&2; exec peer`
	checker := newChecker(client.Target{Command: []string{"sh", "-c", script}})
	parsed := parseJUnit(t, reportOn(t, checker,
		testkit.ToolCall(1, "sum", `{}`, text("0")), testkit.ToolCall(1, "sum", `{}`, text("1"))))
	testkit.Equal(t, parsed.Suites[0].Stderr, "")
	testkit.Matches(t, parsed.Suites[1].Stderr,
		`\A… \d+ earlier lines left out\n`, `^500$`, `^DB_PASSWORD=\[redacted:`, `^\\u001b\[0m\\u0000\\xff\]\]>`)
}

func TestAKeyOnSeveralLinesOfStderrIsHidden(t *testing.T) {
	body := strings.Repeat("MIIEvQIBADANBgkq", 4)
	key := "-----BEGIN PRIVATE KEY-----\n" + body + "\n" + body + "\n-----END PRIVATE KEY-----"
	checker := newChecker(client.Target{Command: []string{"sh", "-c", `echo "$0" >&2; exec peer`, key}})
	stderr := parseJUnit(t, reportOn(t, checker, testkit.ToolCall(1, "sum", `{}`, text("1")))).Suites[0].Stderr
	testkit.Matches(t, stderr, `\[redacted:`)
	testkit.Equal(t, strings.Contains(stderr, body), false)
}

func TestMarkdownFitsIntoAComment(t *testing.T) {
	long := strings.Repeat("a line of some length that is gone\n", 900)
	for count, want := range map[int]string{
		3:   `(?s)more lines; --json has them all.*tool3`,
		100: `^\*\*The rest did not fit into a comment`,
	} {
		var transcript string
		for i := range count {
			transcript += testkit.ToolCall(i+1, fmt.Sprint("tool", i+1), `{}`, text(long))
		}
		markdown := reportOn(t, newChecker(answering(t, text("gone"))), transcript).Markdown()
		testkit.Matches(t, markdown, fmt.Sprintf(`\A### ✗ mcptape check: 0 passed, %d failed\n`, count), want)
		testkit.Equal(t, len(markdown) < 65_536, true)
	}
}
