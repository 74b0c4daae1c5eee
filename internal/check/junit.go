package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/report/junit"
	"github.com/mcptape/mcptape/internal/term"
)

// JUnit returns the report as JUnit XML: a suite for each session, a case for each call.
func (r *Report) JUnit() []byte {
	var suites []junit.Suite
	names := junit.UniqueNames{}
	for _, s := range r.Sessions {
		suites = append(suites, s.junitSuite(names.Take(term.Safe(s.Tape))))
	}
	return junit.Encode(suites...)
}

func (s *Session) junitSuite(name string) junit.Suite {
	suite := junit.Suite{Name: name, Hints: term.SafeLines(strings.Join(s.Hints, "\n"))}
	names := s.caseNames()
	for i, v := range s.Calls {
		test := junit.Case{Name: names[i], Time: junit.Seconds(v.waited.Seconds())}
		if v.Latency != nil {
			test.Time = junit.Seconds(*v.Latency / 1000)
		}
		switch v.Outcome {
		case Failed:
			test.Failure = &junit.Note{Message: term.Safe(cmp.Or(v.Reason, "the answer changed")), Text: s.failureText(v)}
		case Skipped:
			test.Skipped = &junit.Note{Message: term.Safe(v.Reason)}
		}
		suite.Add(test)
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
	unique := junit.UniqueNames{}
	for _, v := range s.Calls {
		name := v.name()
		if index, ok := slices.BinarySearch(recorded, v.Call); ok {
			name = fmt.Sprintf("%d %s", index+1, name)
		}
		names = append(names, unique.Take(name))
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
