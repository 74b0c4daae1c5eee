package filter

import (
	"slices"
	"strings"
	"sync"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// Matcher returns a function that reports whether part, which holds some of the rules of r, finds anything in
// call to ignore, edit or carry. The call is decoded once, when that is first needed. A rule that is stopped
// at a limit counts as a match.
func (r Rules) Matcher(call *tape.Call) func(part Rules) bool {
	target := sync.OnceValue(func() *target { return r.targetOf(call) })
	return func(part Rules) bool { return !part.IsZero() && target().matches(part) }
}

// A target is a call as each kind of rule gets to see it.
type target struct {
	recorded, normalized subject
	// before has the call as it reaches each normalize rule.
	before map[*Expr]subject
	// byLastStep has the paths that a key rule can cover. It is filled when it is first needed.
	byLastStep map[string][][]any
	hasFailed  bool
}

func (r Rules) targetOf(call *tape.Call) *target {
	s := newSubject(valueOf(call, allFields), sizeOf(call))
	t := &target{recorded: s, normalized: s, before: map[*Expr]subject{}}
	for _, expr := range r.normalize.items() {
		if _, isRepeated := t.before[expr]; !isRepeated {
			t.before[expr] = t.normalized
		}
		next, err := expr.normalized(t.normalized)
		if err != nil {
			t.hasFailed = true
			break
		}
		t.normalized = next
	}
	return t
}

func (t *target) matches(part Rules) bool {
	return t.hasFailed ||
		(part.keys != nil && slices.ContainsFunc(part.keys.paths.items(), t.hasKey)) ||
		slices.ContainsFunc(part.ignore.items(), t.normalized.hasPath) ||
		slices.ContainsFunc(part.normalize.items(), t.isEditedBy) ||
		slices.ContainsFunc(part.carry.items(), t.recorded.hasValue)
}

func (t *target) hasKey(dotted []string) bool {
	if t.byLastStep == nil {
		t.byLastStep = map[string][][]any{}
		for _, field := range []string{"params", "result", "error"} {
			value, _ := valueAt(t.normalized.opened, []any{field})
			t.addPaths(value, []any{field})
		}
	}
	isCovered := func(path []any) bool { return endsWith(path, dotted) }
	return slices.ContainsFunc(t.byLastStep[dotted[len(dotted)-1]], isCovered)
}

func (t *target) addPaths(value any, path []any) {
	add := func(step, child any) {
		longer := append(slices.Clip(path), step)
		for _, last := range []string{stepText(step), "*"} {
			t.byLastStep[last] = append(t.byLastStep[last], longer)
		}
		t.addPaths(child, longer)
	}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			add(key, member)
		}
	case []any:
		for i, element := range value {
			add(i, element)
		}
	}
}

func (s subject) hasPath(expr *Expr) bool {
	paths, err := expr.paths(s)
	return err != nil || slices.ContainsFunc(paths, func(path []any) bool {
		_, exists := valueAt(s.opened, path)
		return exists
	})
}

func (s subject) hasValue(expr *Expr) bool {
	outputs, _, err := expr.openedFirst(s)
	return onlyLimitError(err) != nil || slices.ContainsFunc(outputs, func(v any) bool { return v != nil })
}

// isEditedBy is also true of an edit that has nothing to do, as sort has in a list that happens to be in order.
func (t *target) isEditedBy(expr *Expr) bool {
	before, isKnown := t.before[expr]
	if !isKnown {
		before = t.recorded
	}
	if place := (*expr.editedPlace)(); place != nil && before.hasPath(place) {
		return true
	}
	after, err := expr.normalized(before)
	return err != nil || isAltered(before.opened, after.opened)
}

// assignedPath returns the PATH of an expression that ends in `PATH |= EDIT` or `PATH = VALUE`, or nil.
// It is nil for an edit with sub or gsub too, since then it is the pattern that has to match.
func assignedPath(source string) *Expr {
	query, err := gojq.Parse(source)
	if err != nil {
		return nil
	}
	last := query
	for last.Op == gojq.OpPipe {
		last = last.Right
	}
	isAssignment := last.Op == gojq.OpModify || last.Op == gojq.OpAssign
	if !isAssignment || strings.Contains(last.Right.String(), "sub(") {
		return nil
	}
	*last = *last.Left
	path, _ := CompilePath(query.String()) // what does not compile has no path
	return path
}

// isAltered reports whether a value of before is another in after, or is gone. A new key alters nothing.
func isAltered(before, after any) bool {
	switch before := before.(type) {
	case map[string]any:
		object, isObject := after.(map[string]any)
		for key, member := range before {
			if edited, isKept := object[key]; !isKept || isAltered(member, edited) {
				return true
			}
		}
		return !isObject
	case []any:
		array, isArray := after.([]any)
		return !isArray || !slices.EqualFunc(before, array, func(a, b any) bool { return !isAltered(a, b) })
	}
	return before != after && rawjson.Hash(rawjson.Encode(before)) != rawjson.Hash(rawjson.Encode(after))
}

func valueAt(value any, path []any) (_ any, exists bool) {
	for _, step := range path {
		switch step := step.(type) {
		case string:
			object, _ := value.(map[string]any)
			value, exists = object[step]
		case int:
			array, _ := value.([]any)
			exists = step >= 0 && step < len(array)
			if exists {
				value = array[step]
			}
		default:
			exists = false
		}
		if !exists {
			return nil, false
		}
	}
	return value, true
}
