package check

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/term"
)

type junitSuites struct {
	XMLName  xml.Name     `xml:"testsuites"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Suites   []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr,omitempty"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML: a suite for each session, a case for each call.
func (r *Report) JUnit() []byte {
	all := junitSuites{Failures: r.Failed}
	for _, s := range r.Sessions {
		suite := junitSuite{Name: term.Safe(s.Tape), Tests: len(s.Calls)}
		for i, v := range s.Calls {
			// Named by place, since a call's number moves when another session changes.
			test := junitCase{Name: fmt.Sprintf("%d %s", i+1, v.name()), Class: suite.Name}
			if v.Latency != nil {
				test.Time = fmt.Sprintf("%.6f", *v.Latency/1000)
			}
			switch v.Outcome {
			case Failed:
				var details strings.Builder
				v.printDetails(term.Screen{Writer: &details})
				test.Failure = &junitNote{term.Safe(cmp.Or(v.Reason, "the answer changed")), details.String()}
				suite.Failures++
			case Skipped:
				test.Skipped = &junitNote{Message: term.Safe(v.Reason)}
				suite.Skipped++
			}
			suite.Cases = append(suite.Cases, test)
		}
		all.Tests += suite.Tests
		all.Suites = append(all.Suites, suite)
	}
	return all.encode()
}

// JUnitError returns the report of a check that could not be made, to replace that of an earlier run.
func JUnitError(err error) []byte {
	note := &junitNote{"the check could not be made", term.SafeLines(err.Error())}
	test := junitCase{Name: "start", Class: "mcptape", Error: note}
	suite := junitSuite{Name: "mcptape", Tests: 1, Errors: 1, Cases: []junitCase{test}}
	return junitSuites{Tests: 1, Errors: 1, Suites: []junitSuite{suite}}.encode()
}

func (s junitSuites) encode() []byte {
	encoded, _ := xml.MarshalIndent(s, "", "  ") // only strings and integers
	return slices.Concat([]byte(xml.Header), encoded, []byte("\n"))
}
