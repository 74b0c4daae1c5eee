package check

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

const (
	// maxListedFaults is how many new protocol errors a session's report lists.
	maxListedFaults = 20
	// maxOtherLines is how many stray lines are quoted after the first. The rest are counted.
	maxOtherLines = 10
)

// addProtocolErrors adds a failure for each protocol error of the run that the recorded session did not have.
func (s *Session) addProtocolErrors(recorded *input.Session) {
	w := s.run.protocol
	if w.watcher.HasForgottenIDs() {
		const hint = "the session had over %d requests, so an id that was used again much later may have gone unnoticed"
		s.Hints = append(s.Hints, fmt.Sprintf(hint, lint.MaxWatchedIDs))
	}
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

// mergeAlike returns the first fault of each wording, with the count of them all. Stray lines
// are merged whatever they say, since one statement that logs an object or a stack writes many.
func mergeAlike(faults []*fault) (merged []*fault) {
	first := map[string]*fault{}
	for _, f := range faults {
		key := f.wording
		if f.Part.Role == tape.Malformed {
			key = f.Kind
		}
		if first[key] != nil {
			first[key].absorb(f)
			continue
		}
		first[key] = new(*f)
		merged = append(merged, first[key])
	}
	return merged
}

func (f *fault) absorb(other *fault) {
	f.count += other.count
	isAlike := func(shown *fault) bool { return shown.wording == other.wording }
	if len(f.others) < maxOtherLines && !isAlike(f) && !slices.ContainsFunc(f.others, isAlike) {
		f.others = append(f.others, other)
	}
}

// quote returns the start of the line that is at fault.
func (f *fault) quote(hide func(string) string, width int) string {
	line := term.Clip(hide(string(textOf(f.Part))), width)
	if f.Part.Line.Text != nil {
		return `"` + line + `"`
	}
	return line
}

func (s *Session) addProtocolError(f *fault) {
	const width, otherWidth = 300, 100
	hide := s.run.hider.Text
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
	reason := fmt.Sprintf("%s: %s (%s)", term.Clip(hide(f.Message), width), f.quote(hide, width), where)
	wording := f.wording
	var others []string
	for _, other := range f.others {
		others = append(others, other.quote(hide, otherWidth))
		wording += "\n" + other.wording
	}
	if len(others) > 0 {
		reason += "; other such lines: " + strings.Join(others, ", ")
	}
	v := s.addFailure("protocol error: "+f.Rule, reason)
	v.wording = wording
	v.addHint("%s; if the server is meant to do this, record the tape again", f.Cure)
}
