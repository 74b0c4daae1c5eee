package filter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// Rules say which differences between two calls do not matter. The zero value
// has none. Rules are values: With returns a longer set and leaves its receiver.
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
	var errs []error
	add := func(exprs *[]*Expr, source string, asPath bool) {
		if source != "" {
			expr, err := compile(source, asPath)
			*exprs, errs = append(slices.Clip(*exprs), expr), append(errs, err)
		}
	}
	if ignore := strings.TrimSpace(rule.Ignore); strings.HasPrefix(ignore, ".") || strings.Contains(ignore, "(") {
		add(&r.ignore, ignore, true)
	} else {
		for dotted := range strings.SplitSeq(ignore, ",") {
			if steps := strings.FieldsFunc(strings.TrimSpace(dotted), func(r rune) bool { return r == '.' || r == '[' || r == ']' }); len(steps) > 0 {
				r.keys = append(slices.Clip(r.keys), steps)
			}
		}
	}
	add(&r.normalize, rule.Normalize, false)
	add(&r.carry, rule.Carry, false)
	return r, errors.Join(errs...)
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
		if _, isIndex := step.(int); want == "*" || want == fmt.Sprint(step) {
			if dotted = dotted[:len(dotted)-1]; len(dotted) == 0 {
				return true
			}
		} else if !isIndex || i == len(path)-1 {
			break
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
		if err = passOverMismatch(err); err != nil {
			return nil, nil, err
		}
		if len(outputs) > 0 {
			if value, err = expr.editedCall(outputs[0], value, opened); err != nil {
				return nil, nil, err
			}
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

// editedCall refuses an output that is not the call, since `.result.items | sort`
// in place of `.result.items |= sort` would otherwise make any two calls equal.
func (e *Expr) editedCall(output any, original map[string]any, opened bool) (map[string]any, error) {
	if opened {
		output = rawjson.Close(output, original)
	}
	edited, ok := output.(map[string]any)
	if !ok || edited["from"] == nil || edited["n"] == nil {
		return nil, fmt.Errorf("`%s` must give the whole call; edit a part of it with = or |=", e.source)
	}
	return edited, nil
}

// Carried returns, for each carry rule, the values that it finds in call.
func (r Rules) Carried(call *tape.Call) ([][]any, error) {
	var carried [][]any
	for _, expr := range r.carry {
		outputs, _, err := expr.openedFirst(valueOf(call, expr.reach), sizeOf(call))
		if err = passOverMismatch(err); err != nil {
			return nil, err
		}
		carried = append(carried, outputs)
	}
	return carried, nil
}
