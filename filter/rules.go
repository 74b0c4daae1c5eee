package filter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/tape"
)

// Rules say which differences between two calls do not matter. The zero value
// has none. Rules are values: With returns a longer set and does not change its receiver.
type Rules struct {
	keys                     [][]string
	ignore, normalize, carry []*Expr
}

// WithKey adds a key to ignore at any depth.
func (r Rules) WithKey(key string) Rules {
	r.keys = append(slices.Clip(r.keys), []string{key})
	return r
}

// With adds a rule. An Ignore that neither starts with "." nor has a "(" is a
// list of keys or dotted paths, such as "timestamp,meta.requestId".
func (r Rules) With(rule tape.Rule) (Rules, error) {
	var ignoreErr, normalizeErr, carryErr error
	ignore := strings.TrimSpace(rule.Ignore)
	if strings.HasPrefix(ignore, ".") || strings.Contains(ignore, "(") {
		r.ignore, ignoreErr = appendCompiled(r.ignore, ignore, CompilePath)
	} else {
		r.keys = append(slices.Clip(r.keys), parseKeys(ignore)...)
	}
	r.normalize, normalizeErr = appendCompiled(r.normalize, rule.Normalize, Compile)
	r.carry, carryErr = appendCompiled(r.carry, rule.Carry, Compile)
	return r, errors.Join(ignoreErr, normalizeErr, carryErr)
}

// appendCompiled returns a copy of exprs with source added, unless source is empty.
func appendCompiled(exprs []*Expr, source string, compile func(string) (*Expr, error)) ([]*Expr, error) {
	if source == "" {
		return exprs, nil
	}
	expr, err := compile(source)
	return append(slices.Clip(exprs), expr), err
}

// parseKeys splits a list such as "time,items[0].id" into the steps of each path.
func parseKeys(list string) [][]string {
	isSeparator := func(r rune) bool { return r == '.' || r == '[' || r == ']' }
	var keys [][]string
	for dotted := range strings.SplitSeq(list, ",") {
		steps := strings.FieldsFunc(strings.TrimSpace(dotted), isSeparator)
		if len(steps) > 0 {
			keys = append(keys, steps)
		}
	}
	return keys
}

// IsZero reports whether there are no rules.
func (r Rules) IsZero() bool {
	return len(r.keys)+len(r.ignore)+len(r.normalize)+len(r.carry) == 0
}

// Carries reports whether there is a carry rule.
func (r Rules) Carries() bool { return len(r.carry) > 0 }

// IgnoresKey reports whether a key rule covers a path of keys and indexes. A
// dotted path matches the end of it, and may leave indexes out or write them "*".
func (r Rules) IgnoresKey(path []any) bool {
	return slices.ContainsFunc(r.keys, func(dotted []string) bool { return endsWith(path, dotted) })
}

func endsWith(path []any, dotted []string) bool {
	for i, step := range slices.Backward(path) {
		want := dotted[len(dotted)-1]
		if want == "*" || want == fmt.Sprint(step) {
			dotted = dotted[:len(dotted)-1]
			if len(dotted) == 0 {
				return true
			}
			continue
		}
		// Only an index may be left out, and not at the end of the path.
		_, isIndex := step.(int)
		if !isIndex || i == len(path)-1 {
			return false
		}
	}
	return false
}

// View returns call as a comparison sees it: decoded and normalized, with the
// paths to ignore. A rule that does not fit the call's shape leaves it alone.
func (r Rules) View(call *tape.Call) (value map[string]any, ignored [][]any, err error) {
	value = valueOf(call, allFields)
	for _, expr := range r.normalize {
		outputs, opened, err := expr.openedFirst(value, sizeOf(call))
		if err := onlyLimitError(err); err != nil {
			return nil, nil, err
		}
		if len(outputs) == 0 {
			continue
		}
		value, err = expr.editedCall(outputs[0], value, opened)
		if err != nil {
			return nil, nil, err
		}
	}
	for _, expr := range r.ignore {
		paths, err := expr.paths(value, sizeOf(call))
		if err != nil {
			return nil, nil, err
		}
		ignored = append(ignored, paths...)
	}
	return value, ignored, nil
}

// Carried returns, for each carry rule, the values that it finds in call.
func (r Rules) Carried(call *tape.Call) ([][]any, error) {
	var carried [][]any
	for _, expr := range r.carry {
		outputs, _, err := expr.openedFirst(valueOf(call, expr.reach), sizeOf(call))
		if err := onlyLimitError(err); err != nil {
			return nil, err
		}
		carried = append(carried, outputs)
	}
	return carried, nil
}
