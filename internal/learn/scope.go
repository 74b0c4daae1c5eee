package learn

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A scoped is a finding with the jq path to all the values that it is about.
type scoped struct{ target, edit, reason string }

// group makes one rule of the findings that differ only in their call or their
// place in a list, as long as it then covers no value that was steady.
func (l *learner) group(findings []finding) (rules []scoped) {
	steadyFor := l.steadyFinder(findings)
	made := map[[2]string]bool{}
	for _, f := range findings {
		path, selection := f.path.String(), l.selection(f.sample)
		if len(steadyFor(f, true)) == 0 && len(placesOf(f.path, f.sample.views[1], true)) > 1 {
			path = everyIndex(f.path)
		} else {
			for _, other := range steadyFor(f, false) {
				if condition := l.tellApart(f.sample, other); condition != "" && !slices.Contains(selection, condition) {
					selection = append(selection, condition)
				}
			}
		}
		rule := scoped{
			target: fmt.Sprintf("select(%s) | %s | %s", strings.Join(selection, " and "), path, f.only),
			edit:   f.edit, reason: l.comparer.Hide(f.sample.Recorded.Label) + ": " + fmt.Sprintf(f.reason, path),
		}
		if key := [2]string{rule.target, rule.edit}; !made[key] {
			made[key] = true
			rules = append(rules, rule)
		}
	}
	return rules
}

// steadyFinder returns steadyFor among findings. It works out the answer once for all the findings of one rule.
func (l *learner) steadyFinder(findings []finding) func(f finding, anyIndex bool) []*sample {
	type place struct {
		sample     *sample
		edit, path string
	}
	varies := map[place]bool{}
	for _, f := range findings {
		varies[place{f.sample, f.edit, f.path.String()}] = true
	}
	known := map[[5]string][]*sample{}
	return func(f finding, anyIndex bool) []*sample {
		path := f.path.String()
		if anyIndex {
			path = everyIndex(f.path)
		}
		rule := [5]string{f.sample.Recorded.Label, path, f.only, f.edit, f.pattern}
		if _, ok := known[rule]; !ok {
			varied := func(t *sample, path compare.Path) bool { return varies[place{t, f.edit, path.String()}] }
			known[rule] = l.steadyFor(f, anyIndex, varied)
		}
		return known[rule]
	}
}

// steadyFor returns the calls with f's label in which its rule would touch a value that did not vary.
func (l *learner) steadyFor(f finding, anyIndex bool, varied func(*sample, compare.Path) bool) (steady []*sample) {
	for _, t := range l.byLabel[f.sample.Recorded.Label] {
		if t.views[1] == nil {
			continue
		}
		if slices.ContainsFunc(placesOf(f.path, t.views[1], anyIndex), func(path compare.Path) bool {
			value, _ := path.In(t.views[1])
			return f.touches(value) && !varied(t, path)
		}) {
			steady = append(steady, t)
		}
	}
	return steady
}

// placesOf returns the paths in view that are like path, with any index in place of its own if anyIndex is set.
func placesOf(path compare.Path, view map[string]any, anyIndex bool) []compare.Path {
	places := []compare.Path{nil}
	for _, step := range path {
		var next []compare.Path
		for _, place := range places {
			if _, isIndex := step.(int); !isIndex || !anyIndex {
				next = append(next, append(slices.Clip(place), step))
				continue
			}
			for i := range listAt(place, view) {
				next = append(next, append(slices.Clip(place), i))
			}
		}
		places = next
	}
	return slices.DeleteFunc(places, func(place compare.Path) bool { _, exists := place.In(view); return !exists })
}

func everyIndex(path compare.Path) string {
	general := slices.Clone(path)
	for i, step := range general {
		if _, isIndex := step.(int); isIndex {
			general[i] = compare.Every{}
		}
	}
	return general.String()
}

func (l *learner) selection(t *sample) []string {
	call := t.Recorded
	if call.Method == mcp.CallTool || len(l.unsteady(t, call.Label)) == 0 && !subst.HasPlaceholder([]byte(call.Label)) {
		return []string{fmt.Sprintf(".label == %s", rawjson.Quote(call.Label))}
	}
	return []string{l.condition(t, ".label", call.Label)}
}

// condition returns the jq test that path has the text, wherever it is run and whatever ids were minted.
func (l *learner) condition(t *sample, path, text string) string {
	spans := union(nil, l.unsteady(t, text))
	if len(spans) == 0 && !subst.HasPlaceholder([]byte(text)) {
		return fmt.Sprintf("%s == %s", path, rawjson.Quote(text))
	}
	for _, s := range slices.Backward(spans) {
		text = text[:s.start] + subst.Placeholder("any") + text[s.end:]
	}
	literals, _ := subst.SplitAtPlaceholders(text)
	for i := range literals {
		literals[i] = regexp.QuoteMeta(literals[i])
	}
	return fmt.Sprintf("(%s | tostring | test(%s))", path, rawjson.Quote("^"+strings.Join(literals, ".+")+"$"))
}

// tellApart returns a test of the arguments that t passes and other does not, or "".
func (l *learner) tellApart(t, other *sample) (condition string) {
	compare.Leaves(t.views[0]["params"], compare.Path{"params"}, func(path compare.Path, leaf any) {
		theirs, _ := path.In(other.views[0])
		if condition != "" || t.Recorded.From == tape.Server || bytes.Equal(rawjson.Encode(leaf), rawjson.Encode(theirs)) {
			return
		}
		text, isText := leaf.(string)
		_, isMoved := t.Moved.Lookup(rawjson.ScalarText(leaf))
		if !isText && !isMoved {
			condition = fmt.Sprintf("%s == %s", path, rawjson.Encode(leaf))
		} else if isText && !isMoved && !subst.IsPlaceholder(text) {
			condition = l.condition(t, path.String(), text)
		}
	})
	return condition
}
