// Package junit writes reports as JUnit XML.
package junit

import (
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/mcptape/mcptape/internal/term"
)

type suites struct {
	XMLName  xml.Name `xml:"testsuites"`
	Tests    int      `xml:"tests,attr"`
	Failures int      `xml:"failures,attr"`
	Errors   int      `xml:"errors,attr"`
	Time     Seconds  `xml:"time,attr"`
	Suites   []Suite  `xml:"testsuite"`
}

// A Suite is a group of cases. Add keeps its counts.
type Suite struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     Seconds `xml:"time,attr"`
	Cases    []Case  `xml:"testcase"`
	Hints    string  `xml:"system-out,omitempty"`
	Stderr   string  `xml:"system-err,omitempty"`
}

// A Case is one test. It passed if it has no note.
type Case struct {
	Name    string  `xml:"name,attr"`
	Class   string  `xml:"classname,attr"`
	Time    Seconds `xml:"time,attr"`
	Failure *Note   `xml:"failure"`
	Error   *Note   `xml:"error"`
	Skipped *Note   `xml:"skipped"`
}

// A Note says why a case did not pass.
type Note struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Seconds are a duration.
type Seconds float64

// MarshalText writes no exponent, which some readers refuse.
func (s Seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.6f", float64(s)), nil }

// UniqueNames counts the uses of each name. GitLab shows only one of several tests with the same name.
type UniqueNames map[string]int

// Take returns name, with a number after it if it is taken.
func (n UniqueNames) Take(name string) string {
	n[name]++
	if n[name] == 1 {
		return name
	}
	return n.Take(fmt.Sprintf("%s (%d)", name, n[name]))
}

// Add adds a case to the suite.
func (s *Suite) Add(test Case) {
	test.Class = s.Name
	s.Cases = append(s.Cases, test)
	s.Tests++
	s.Time += test.Time
	switch {
	case test.Failure != nil:
		s.Failures++
	case test.Error != nil:
		s.Errors++
	case test.Skipped != nil:
		s.Skipped++
	}
}

// Encode returns the report of some suites.
func Encode(each ...Suite) []byte {
	all := suites{Suites: each}
	for _, s := range each {
		all.Tests += s.Tests
		all.Failures += s.Failures
		all.Errors += s.Errors
		all.Time += s.Time
	}
	encoded, _ := xml.MarshalIndent(all, "", "  ") // only strings and numbers
	return slices.Concat([]byte(xml.Header), encoded, []byte("\n"))
}

// Error returns the report of a job that could not be done, such as a "check", to replace that of an earlier run.
func Error(job string, err error) []byte {
	suite := Suite{Name: "mcptape"}
	suite.Add(Case{Name: "start", Error: &Note{"the " + job + " could not be made", term.SafeLines(err.Error())}})
	return Encode(suite)
}
