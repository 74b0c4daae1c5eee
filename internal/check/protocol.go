package check

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// maxListedFaults is how many new protocol errors a session's report lists.
const maxListedFaults = 20

// addProtocolErrors adds a failure for each protocol error of the run that the recorded session did not have.
func (s *Session) addProtocolErrors(recorded *input.Session) {
	w := s.run.protocol
	if len(w.faults) == 0 {
		return
	}
	verdicts := map[*tape.Call]*Verdict{}
	for _, v := range s.Calls {
		if v.result.Live != nil {
			verdicts[v.result.Live] = v
		}
	}
	faults := knownFaultsOf(recorded, w).newOnes(w.faults)
	faults = slices.DeleteFunc(faults, func(f *fault) bool { return s.isExplained(f, verdicts) })
	faults = mergeAlike(faults)

	more := w.dropped
	for i, f := range faults {
		if i < maxListedFaults {
			s.addProtocolError(f)
		} else {
			more += f.count
		}
	}
	if more > 0 {
		s.addFailure("more protocol errors", fmt.Sprintf("there were %d more, which are not listed", more))
	}
}

// isExplained reports whether the report has the fault already, or it may not be the server's.
func (s *Session) isExplained(f *fault, verdicts map[*tape.Call]*Verdict) bool {
	if v := verdicts[f.Part.Call]; v != nil && f.Part.Role != tape.Notification {
		recorded := cmp.Or(v.result.Recorded, &tape.Call{})
		if v.Outcome == Failed {
			return f.InPayload || isHTTPError(f.Part.Line) || isHTTPError(recorded.Answer.Line)
		}
		// What a placeholder hides on the tape may have been at fault there too.
		return f.Rule == lint.InvalidOutput && subst.HasPlaceholder(recorded.Result)
	}
	if v := verdicts[f.after]; v != nil && f.isDuring {
		lostItsConnection := v.result.Problem == drive.Died && s.run.Broken != nil
		return v.result.Problem == drive.TimedOut || lostItsConnection // its notes quote what came
	}
	// A server that had to be killed may have been in the middle of a message.
	wasKilled := !s.run.Died && s.run.End.Signal != ""
	faults := s.run.protocol.faults
	return wasKilled && f == faults[len(faults)-1] && f.place == nil && bytes.HasPrefix(f.Part.Line.Text, []byte(`{"`))
}

func isHTTPError(line *tape.Line) bool {
	return line != nil && line.HTTP != nil && line.HTTP.Status >= http.StatusBadRequest
}

// mergeAlike returns the first fault of each wording, with the count of them all.
func mergeAlike(faults []*fault) (merged []*fault) {
	first := map[string]*fault{}
	for _, f := range faults {
		if first[f.wording] != nil {
			first[f.wording].count += f.count
			continue
		}
		first[f.wording] = new(*f)
		merged = append(merged, first[f.wording])
	}
	return merged
}

func (s *Session) addProtocolError(f *fault) {
	const width = 300
	hide := s.run.hider.Text
	line := term.Clip(hide(string(textOf(f.Part))), width)
	if f.Part.Line.Text != nil {
		line = `"` + line + `"`
	}
	where := "after the last answer"
	switch {
	case f.place != nil && answersClient(f.Part):
		where = fmt.Sprintf("in the answer to call %d, %s", f.place.N, hide(f.place.Label))
	case f.place != nil:
		where = fmt.Sprintf("before the answer to call %d, %s", f.place.N, hide(f.place.Label))
	}
	if f.count > 1 {
		where += ", and " + term.Count(f.count-1, "more time")
	}
	reason := fmt.Sprintf("%s: %s (%s)", term.Clip(hide(f.Message), width), line, where)
	s.addFailure("protocol error: "+f.Rule, reason)
	s.Calls[len(s.Calls)-1].addHint("%s; if the server is meant to do this, record the tape again", f.Cure)
}
