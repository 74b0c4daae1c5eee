package filter

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// Rules say which differences between two calls do not matter. The zero value
// has none. Rules are values: With returns a longer set and does not change its receiver.
type Rules struct {
	keys                     *keyRules
	ignore, normalize, carry *list[*Expr]
}

// A list never changes, so a longer one shares the items of a shorter one. Nil is empty.
type list[T any] struct {
	earlier *list[T]
	last    T
}

func (l *list[T]) with(item T) *list[T] { return &list[T]{l, item} }

// items returns the items in the order that they were added.
func (l *list[T]) items() []T {
	var items []T
	for ; l != nil; l = l.earlier {
		items = append(items, l.last)
	}
	slices.Reverse(items)
	return items
}

// WithKey adds a key to ignore at any depth.
func (r Rules) WithKey(key string) Rules {
	r.keys = r.keys.with([]string{key})
	return r
}

// With adds a rule. An Ignore that neither starts with "." nor has a "(" is a
// list of keys or dotted paths, such as "timestamp,meta.requestId".
// With an error, it returns the rules as they were.
func (r Rules) With(rule tape.Rule) (Rules, error) {
	longer := r
	var ignoreErr, normalizeErr, carryErr error
	ignore := strings.TrimSpace(rule.Ignore)
	paths, isList := rawjson.DottedPaths(ignore)
	for _, steps := range paths {
		longer.keys = longer.keys.with(steps)
	}
	if !isList {
		longer.ignore, ignoreErr = withCompiled(r.ignore, ruleSource{text: ignore, isPath: true})
	}
	longer.normalize, normalizeErr = withCompiled(r.normalize, ruleSource{text: rule.Normalize})
	longer.carry, carryErr = withCompiled(r.carry, ruleSource{text: rule.Carry})
	if err := errors.Join(ignoreErr, normalizeErr, carryErr); err != nil {
		return r, err
	}
	return longer, nil
}

type ruleSource struct {
	text   string
	isPath bool
}

// compiledRules has the *Expr for each ruleSource, since every session of a tape repeats the same rules.
var compiledRules sync.Map

// withCompiled adds source to exprs, unless it is empty.
func withCompiled(exprs *list[*Expr], source ruleSource) (*list[*Expr], error) {
	if source.text == "" {
		return exprs, nil
	}
	if expr, ok := compiledRules.Load(source); ok {
		return exprs.with(expr.(*Expr)), nil
	}
	expr, err := compile(source.text, source.isPath)
	if err != nil {
		return nil, err
	}
	compiledRules.Store(source, expr)
	return exprs.with(expr), nil
}

// IsZero reports whether there are no rules.
func (r Rules) IsZero() bool { return r == Rules{} }

// Carries reports whether there is a carry rule.
func (r Rules) Carries() bool { return r.carry != nil }

// IgnoresKey reports whether a key rule covers a path of keys and indexes. A
// dotted path matches the end of it, and may leave indexes out or write them "*".
func (r Rules) IgnoresKey(path []any) bool { return r.keys.cover(path) }

// View returns call as a comparison sees it: decoded and normalized, with the
// paths to ignore. A rule that does not fit the call's shape leaves it alone.
func (r Rules) View(call *tape.Call) (value map[string]any, ignored [][]any, err error) {
	value = valueOf(call, allFields)
	if r.normalize == nil && r.ignore == nil {
		return value, nil, nil
	}
	s := newSubject(value, sizeOf(call))
	for _, expr := range r.normalize.items() {
		s, err = expr.normalized(s)
		if err != nil {
			return nil, nil, err
		}
	}
	for _, expr := range r.ignore.items() {
		paths, err := expr.paths(s)
		if err != nil {
			return nil, nil, err
		}
		ignored = append(ignored, paths...)
	}
	return s.plain, ignored, nil
}

func (e *Expr) normalized(s subject) (subject, error) {
	outputs, opened, err := e.openedFirst(s)
	if len(outputs) == 0 {
		return s, onlyLimitError(err)
	}
	edited, err := e.editedCall(outputs[0], s.plain, opened)
	return newSubject(edited, s.size), err
}

// Carried returns, for each carry rule, the values that it finds in call.
func (r Rules) Carried(call *tape.Call) ([][]any, error) {
	if r.carry == nil {
		return nil, nil
	}
	exprs := r.carry.items()
	var fields fieldSet
	for _, expr := range exprs {
		fields |= expr.reach
	}
	s := newSubject(valueOf(call, fields), sizeOf(call))
	var carried [][]any
	for _, expr := range exprs {
		outputs, _, err := expr.openedFirst(s)
		if err := onlyLimitError(err); err != nil {
			return nil, err
		}
		carried = append(carried, outputs)
	}
	return carried, nil
}
