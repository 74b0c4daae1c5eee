package check

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// An explainer adds the likely cause and cure to each failure of a session, in order.
type explainer struct {
	hide     func(string) string
	failures []*Verdict
	// stale has the recorded values that the failed calls did not return, each with its call's index in failures.
	stale   subst.Table
	isKnown map[staleValue]bool
	stopper *Verdict // the first call that died or timed out
}

// A staleValue has the key and the label that tell a short id from others that are equal by chance.
type staleValue struct{ text, key, label string }

func (e *explainer) explain(v *Verdict) {
	if len(e.failures) > 0 {
		e.addStaleValues(len(e.failures) - 1)
	}
	for _, label := range v.result.Unfilled {
		v.addHint("it was sent the placeholder %s; --fill %s=ENVVAR sends the real value", subst.Placeholder(label), label)
	}
	problem := v.result.Problem
	switch {
	case problem.IsCut():
		v.addHint("record this call again with mcptape, or leave it out with --select")
	case problem == drive.NotSent && e.stopper != nil:
		v.Follows = e.stopper.Call
	default:
		e.explainChange(v)
	}
	e.failures = append(e.failures, v)
	if v.result.Problem == drive.Died || v.result.Problem == drive.TimedOut {
		e.stopper = cmp.Or(e.stopper, v)
	}
}

func (e *explainer) explainChange(v *Verdict) {
	if earlier, value := e.sourceOfStaleValue(v.result.Recorded); earlier != nil {
		v.Follows = earlier.Call
		v.staleValue = value
		v.addHint("this follows from call %d, which no longer gives the %.60q that was sent here; "+
			"--learn carries such values", earlier.Call, e.hide(value))
	}
}

func (e *explainer) addStaleValues(index int) {
	v := e.failures[index]
	for _, change := range v.changes {
		for _, value := range lostValues(change) {
			e.addStaleValue(index, staleValue{value, change.Path.LastKey(), v.result.Recorded.Label})
		}
	}
}

// lostValues returns the recorded text or number of a change, and each of its words that the live one has less often.
func lostValues(change compare.Change) []string {
	old, fresh := rawjson.ScalarText(change.Old), rawjson.ScalarText(change.New)
	if old == "" || fresh == "" || old == fresh {
		return nil
	}
	endsWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	inFresh := map[string]int{}
	for word := range strings.FieldsFuncSeq(fresh, endsWord) {
		inFresh[word]++
	}
	lost := []string{old}
	for word := range strings.FieldsFuncSeq(old, endsWord) {
		inFresh[word]--
		if inFresh[word] == -1 {
			lost = append(lost, word)
		}
	}
	return lost
}

// addStaleValue keeps the first call that gave a value, which is its source. Later ones only repeat it.
func (e *explainer) addStaleValue(index int, value staleValue) {
	if subst.IsDistinct(value.text) {
		value = staleValue{text: value.text}
	}
	if e.isKnown[value] || value.text == e.failures[index].staleValue {
		return
	}
	e.isKnown[value] = true
	e.stale.AddMinted(value.text, strconv.Itoa(index), value.key, value.label)
}

// sourceOfStaleValue returns the first failed call that did not return a value which a recorded request still sends.
func (e *explainer) sourceOfStaleValue(recorded *tape.Call) (source *Verdict, value string) {
	if recorded == nil || recorded.From != tape.Client || recorded.Params == nil {
		return nil, ""
	}
	first := len(e.failures)
	for _, match := range e.stale.Matches(rawjson.Delete(recorded.Params, "_meta")) {
		if index, _ := strconv.Atoi(match.New); index < first {
			first = index
			source, value = e.failures[index], match.Old
		}
	}
	return source, value
}

func (v *Verdict) addHint(format string, args ...any) {
	v.Hints = append(v.Hints, fmt.Sprintf(format, args...))
}
