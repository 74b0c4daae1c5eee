package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/learn"
	"github.com/mcptape/mcptape/tape"
)

const (
	// runGap is enough for a clock that counts whole seconds to move.
	runGap = 1100 * time.Millisecond
	// maxRounds bounds a chain of minted values, each of which shows only once the one before is carried.
	maxRounds = 6
)

// zones are 26 hours apart, so that even the local date differs.
var zones = [2]string{"TZ=Etc/GMT+12", "TZ=Etc/GMT-14"}

// learn runs the session twice and adds rules for what varies. Carrying a value
// changes what later calls do, so a round that finds one is followed by another.
func (c *Checker) learn(ctx context.Context, t *input.Tape, recorded *input.Session, adjust func(*drive.Options)) (*Session, error) {
	session := *recorded
	var learned []tape.Rule
	for round := 1; ; round++ {
		var runs [2]*run
		for i, zone := range zones {
			var err error
			if runs[i], err = c.play(ctx, t, &session, session.Calls, adjust, zone); err != nil {
				return nil, err
			}
			if i == 0 {
				time.Sleep(runGap)
			}
		}
		lesson, err := learn.From(trialsOf(runs), runs[1].comparer.Rules, runs[1].hider.Text)
		if err != nil {
			return nil, err
		}
		rules, again := lesson.Carries, true
		if rules = slices.DeleteFunc(rules, func(rule tape.Rule) bool { return slices.Contains(learned, rule) }); len(rules) == 0 || round == maxRounds {
			rules, again = lesson.Rules, false
		}
		for _, rule := range rules {
			learned, session.Rules = append(learned, rule), append(slices.Clip(session.Rules), &tape.Line{Rule: &rule})
		}
		if !again {
			return c.judgeLearned(t, recorded, &session, runs[1], learned, lesson.State)
		}
	}
}

func (c *Checker) judgeLearned(t *input.Tape, recorded, withRules *input.Session, last *run, learned []tape.Rule, state []string) (*Session, error) {
	options, err := c.Options(withRules, t.Name)
	if err != nil {
		return nil, err
	}
	last.comparer.Rules = options.Comparer.Rules
	s, err := c.judge(t, recorded, last)
	if err != nil {
		return nil, err
	}
	for _, v := range s.Calls {
		if v.Outcome == Failed && len(v.changes) > 0 {
			v.Hints = slices.DeleteFunc(v.Hints, func(hint string) bool { return strings.Contains(hint, "--learn") })
		}
	}
	if s.Learned = learned; len(state) > 0 {
		s.Hints = append(s.Hints, fmt.Sprintf("the status or shape of %s differs from run to run, which is never learned; if that is state, reset it with --setup CMD", last.hider.Text(strings.Join(state, ", "))))
	}
	return s, nil
}

// trialsOf pairs each recorded call with its two live ones, put back in the recording's terms.
func trialsOf(runs [2]*run) []learn.Trial {
	second := map[*tape.Call]*drive.Result{}
	for _, result := range runs[1].Results {
		second[result.Recorded] = result
	}
	var trials []learn.Trial
	for _, first := range runs[0].Results {
		if first.Recorded == nil {
			continue
		}
		trial := learn.Trial{Recorded: first.Recorded}
		if other := second[first.Recorded]; isCompared(first.Recorded) && first.Problem == "" && other != nil && other.Problem == "" {
			for i, result := range []*drive.Result{first, other} {
				back := compare.Comparer{Table: result.Table.Inverse()}
				trial.Live[i] = back.Translate(result.Live)
			}
			trial.Moved = first.Table
		}
		trials = append(trials, trial)
	}
	return trials
}
