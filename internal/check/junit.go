package check

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/term"
)

type junitSuites struct {
	XMLName  xml.Name     `xml:"testsuites"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Time     seconds      `xml:"time,attr"`
	Suites   []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     seconds     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Hints    string      `xml:"system-out,omitempty"`
	Stderr   string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    seconds    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// seconds are written without an exponent, which some readers refuse.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.6f", float64(s)), nil }

// uniqueNames counts the uses of each name. GitLab shows only one of several tests with the same name.
type uniqueNames map[string]int

// take returns name, with a number after it if it is taken.
func (n uniqueNames) take(name string) string {
	n[name]++
	if n[name] == 1 {
		return name
	}
	return n.take(fmt.Sprintf("%s (%d)", name, n[name]))
}

// JUnit returns the report as JUnit XML: a suite for each session, a case for each call.
func (r *Report) JUnit() []byte {
	all := junitSuites{Failures: r.Failed}
	names := uniqueNames{}
	for _, s := range r.Sessions {
		suite := s.junitSuite(names.take(term.Safe(s.Tape)))
		all.Tests += suite.Tests
		all.Time += suite.Time
		all.Suites = append(all.Suites, suite)
	}
	return all.encode()
}

func (s *Session) junitSuite(name string) junitSuite {
	suite := junitSuite{Name: name, Tests: len(s.Calls), Hints: term.SafeLines(strings.Join(s.Hints, "\n"))}
	names := s.caseNames()
	for i, v := range s.Calls {
		test := junitCase{Name: names[i], Class: name, Time: seconds(v.waited.Seconds())}
		if v.Latency != nil {
			test.Time = seconds(*v.Latency / 1000)
		}
		switch v.Outcome {
		case Failed:
			test.Failure = &junitNote{term.Safe(cmp.Or(v.Reason, "the answer changed")), s.failureText(v)}
			suite.Failures++
		case Skipped:
			test.Skipped = &junitNote{Message: term.Safe(v.Reason)}
			suite.Skipped++
		}
		suite.Time += test.Time
		suite.Cases = append(suite.Cases, test)
	}
	if suite.Failures > 0 || s.run.Died {
		suite.Stderr = s.stderrLog()
	}
	return suite
}

// caseNames names each call by its place among the session's recorded calls. Its number would move
// when another session changes, and its place in the run when the server makes an extra request.
func (s *Session) caseNames() []string {
	var recorded []int
	for _, v := range s.Calls {
		if v.Call != 0 {
			recorded = append(recorded, v.Call)
		}
	}
	slices.Sort(recorded)
	var names []string
	unique := uniqueNames{}
	for _, v := range s.Calls {
		name := v.name()
		if index, ok := slices.BinarySearch(recorded, v.Call); ok {
			name = fmt.Sprintf("%d %s", index+1, name)
		}
		names = append(names, unique.take(name))
	}
	return names
}

// failureText is complete in itself, since some readers show nothing else, not even system-err.
func (s *Session) failureText(v *Verdict) string {
	var text strings.Builder
	out := term.Screen{Writer: &text}
	if request := v.request(); request != "" {
		out.Line("%s", request)
	}
	v.printFindings(out)
	problem := v.result.Problem
	if problem == drive.Died || problem == drive.TimedOut || v.Label == exitLabel {
		s.printStderr(out)
	}
	return text.String()
}

func (s *Session) stderrLog() string {
	log := term.SafeLines(strings.Join(s.hideLines(s.run.StderrLog), "\n"))
	if s.run.StderrDropped > 0 {
		return fmt.Sprintf("… %s left out\n%s", term.Count(s.run.StderrDropped, "earlier line"), log)
	}
	return log
}

// JUnitError returns the report of a check that could not be made, to replace that of an earlier run.
func JUnitError(err error) []byte {
	note := &junitNote{"the check could not be made", term.SafeLines(err.Error())}
	test := junitCase{Name: "start", Class: "mcptape", Error: note}
	suite := junitSuite{Name: "mcptape", Tests: 1, Errors: 1, Cases: []junitCase{test}}
	return junitSuites{Tests: 1, Errors: 1, Suites: []junitSuite{suite}}.encode()
}

func (s junitSuites) encode() []byte {
	encoded, _ := xml.MarshalIndent(s, "", "  ") // only strings and numbers
	return slices.Concat([]byte(xml.Header), encoded, []byte("\n"))
}
