// Package vary has the rules that say how a value varies from run to run.
//
// A rule marks holes in a recorded answer. A Matcher checks each live value that stands in a hole, and
// puts the recorded value in its place, so that a plain comparison is left with the real changes.
// Learn infers such rules from live runs.
package vary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/vary/clock"
	"github.com/mcptape/mcptape/tape"
)

type span = clock.Span

// A shape finds the values that look alike. It is a clock.Rule, an idShape or a secret.
type shape interface {
	// Find returns each place in a text that has the shape.
	Find(text string) []span
	// Shape is equal for two shapes that find the same places.
	Shape() string
	// String is what a rule says after "vary".
	String() string
}

// A rule is a parsed rule line. It has either a shape or an order.
type rule struct {
	line  tape.Rule
	path  path
	nth   ordinals
	shape shape
	order *order
}

// Rules is a set of rules. The zero value has none. With does not change its receiver.
type Rules struct {
	last    *rule
	earlier *Rules
}

// With adds a rule line. One of another kind, such as ignore, adds nothing.
func (r Rules) With(line tape.Rule) (Rules, error) {
	if line.Vary == "" {
		return r, nil
	}
	parsed, err := parseRule(line)
	if err != nil {
		return r, err
	}
	return Rules{last: parsed, earlier: &r}, nil
}

// IsZero reports whether there are no rules.
func (r Rules) IsZero() bool { return r.last == nil }

// all returns the rules, the latest first, since that one wins if two are about the same value.
func (r Rules) all() []*rule {
	var rules []*rule
	for ; r.last != nil; r = *r.earlier {
		rules = append(rules, r.last)
	}
	return rules
}

func parseRule(line tape.Rule) (*rule, error) {
	r := &rule{line: line}
	var kindErr, pathErr, nthErr error
	r.path, pathErr = parsePath(line.Path)
	r.nth, nthErr = parseOrdinals(line.Nth)
	kind, rest, _ := strings.Cut(line.Vary, " ")
	switch {
	case kind == "order":
		r.order, kindErr = parseOrder(line.Vary)
	case kind == "id":
		r.shape, kindErr = parseIDShape(rest)
	case line.Vary == secret{}.String():
		r.shape = secret{}
	case clock.IsKind(kind):
		r.shape, kindErr = clock.Parse(line.Vary)
	default:
		kindErr = fmt.Errorf("vary: %q is no kind of rule; it may be time, instant, zone, duration, id, secret or order", kind)
	}
	return r, errors.Join(kindErr, pathErr, nthErr)
}

// form is equal for the rules that count the same places, as Nth does.
func (r *rule) form() string {
	if r.order != nil {
		return r.order.String()
	}
	return r.shape.Shape()
}

// Uncontradicted returns a session's rules, but for those whose time another session's rules put at a different
// distance from the clock. On tapes without times, that is the only sign of a changed expiry.
func Uncontradicted(lines, others []*tape.Line) []*tape.Line {
	othersAt := map[tape.Rule][]clock.Rule{}
	for _, line := range others {
		if other, err := clock.Parse(line.Rule.Vary); err == nil {
			othersAt[placeOf(line)] = append(othersAt[placeOf(line)], other)
		}
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line *tape.Line) bool {
		own, err := clock.Parse(line.Rule.Vary)
		return err == nil && slices.ContainsFunc(othersAt[placeOf(line)], own.Contradicts)
	})
}

// placeOf returns only the fields of a rule that say where it applies.
func placeOf(line *tape.Line) tape.Rule {
	return tape.Rule{Call: line.Rule.Call, Path: line.Rule.Path, ID: line.Rule.ID, Nth: line.Rule.Nth}
}

// Describe returns a rule line as a report shows it.
func Describe(line tape.Rule) string {
	where := strings.TrimSpace(line.Call + " " + line.Path)
	if line.ID != "" {
		where += ", in the call with id " + line.ID
	}
	if line.Nth != "" {
		where += ", nth " + line.Nth
	}
	return where + ": " + line.Vary
}
