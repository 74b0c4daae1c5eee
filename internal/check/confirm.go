package check

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/vary/clock"
	"github.com/mcptape/mcptape/tape"
)

// confirm plays an updated session once more, since check must pass after an update that succeeds.
// If the learned rules do not fit the new answers, it learns again.
func (c *Checker) confirm(ctx context.Context, s *Session, mayLearn bool) error {
	if len(s.updated) == 0 || s.hasFailed() {
		return nil
	}
	updated, err := s.asRewritten()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(s.Calls, (*Verdict).mayHaveNewTime) {
		time.Sleep(runGap)
	}
	again, err := c.playAndJudge(ctx, updated, drive.Options{})
	if err != nil || !again.hasFailed() {
		return err
	}
	hint := "this differs again in a second run; --learn adds rules for times, ids and order, and --setup CMD resets state"
	if mayLearn || slices.ContainsFunc(updated.Rules, isLearned) {
		again, err = c.learn(ctx, updated, drive.Options{}, true)
		if err != nil {
			return err
		}
		s.takeRulesOf(again, updated)
		hint = "this still differs after the update"
	}
	for _, v := range again.Calls {
		if v.Outcome == Failed {
			v.Hints = slices.Insert(v.Hints, 0, hint)
			s.Calls = append(s.Calls, v)
		}
	}
	return nil
}

// mayHaveNewTime reports whether a changed value could be a time, which would be the same again within a second.
func (v *Verdict) mayHaveNewTime() bool {
	return slices.ContainsFunc(v.changes, func(change compare.Change) bool {
		return change.New != compare.Absent && len(clock.Scan(string(rawjson.Encode(change.New)), change.Path.LastKey())) > 0
	})
}

// takeRulesOf has the learned rules of the tape replaced by those that a later learning left in its copy.
func (s *Session) takeRulesOf(later *Session, copied *input.Session) {
	s.outdatedRules = learnedRules(s.recorded)
	s.newRules = nil
	for _, line := range learnedRules(copied) {
		if !slices.Contains(later.outdatedRules, line) {
			s.newRules = append(s.newRules, *line.Rule)
		}
	}
	s.newRules = append(s.newRules, later.newRules...)
	s.Learned = later.Learned
	s.Runs = later.Runs
	s.Hints = append(s.Hints, later.Hints...)
}

// asRewritten returns the recorded session as it will be read from the rewritten tape, with the same calls selected.
func (s *Session) asRewritten() (*input.Session, error) {
	isOutdated := map[*tape.Line]bool{}
	for _, line := range s.outdatedRules {
		isOutdated[line] = true
	}
	var content bytes.Buffer
	for _, line := range s.recorded.Lines {
		if !isOutdated[line] {
			content.Write(cmp.Or(s.updated[line], line).Bytes())
			content.WriteByte('\n')
		}
	}
	in := input.Input{Stdin: &content, Warn: func(error) {}} // the tape itself gave any warning
	t, err := in.Load(input.Source{Name: s.recorded.File})
	if err != nil {
		return nil, err
	}
	session := t.Sessions[0]
	for _, rule := range s.newRules {
		session.Rules = append(session.Rules, &tape.Line{Rule: &rule})
	}
	numberAs(session, s.recorded)
	return session, nil
}

// numberAs gives the calls of a session that was read on its own the numbers and the selection of the original.
func numberAs(session, original *input.Session) {
	isSelected := map[int]bool{}
	for _, call := range original.Calls {
		isSelected[call.N] = true
	}
	calls, originals := requestsOf(session), requestsOf(original)
	numbers := map[int]int{}
	for i := range min(len(calls), len(originals)) {
		numbers[calls[i].N] = originals[i].N
	}
	for _, call := range session.Calls {
		call.N = numbers[call.N]
		call.Parent = numbers[call.Parent]
	}
	session.Calls = slices.DeleteFunc(session.Calls, func(call *tape.Call) bool { return !isSelected[call.N] })
}
