package learn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// findOrders finds the lists, and the texts, that have the same items in another order.
func (l *learner) findOrders(t *sample, changes []compare.Change) (found, _ []finding) {
	seen := map[string]bool{}
	add := func(path compare.Path, only, edit string) {
		touches := func(v any) bool { return v != nil }
		found = append(found, finding{t, slices.Clone(path), only, edit, "the order of %s changes between runs", touches, ""})
	}
	for _, change := range changes {
		for end := 1; end <= len(change.Path); end++ {
			path := change.Path[:end]
			if seen[path.String()] {
				continue
			}
			seen[path.String()] = true
			a, b := listAt(path, t.views[1]), listAt(path, t.views[2])
			if edit := reordering(a, b); edit != "" && !isNamed(change.Path, end) {
				add(path, "arrays", edit)
			}
		}
		old, fresh := strings.Split(rawjson.ScalarText(change.Old), "\n"), strings.Split(rawjson.ScalarText(change.New), "\n")
		if len(old) > 1 && slices.Equal(slices.Sorted(slices.Values(old)), slices.Sorted(slices.Values(fresh))) {
			add(change.Path, "strings", `split("\n") | sort | join("\n")`)
		}
	}
	return found, nil
}

func isNamed(path compare.Path, i int) bool {
	if i >= len(path) {
		return false
	}
	_, named := path[i].(compare.Named)
	return named
}

func listAt(path compare.Path, view map[string]any) []any {
	value, _ := path.In(view)
	value, _ = rawjson.Open(value)
	list, _ := value.([]any)
	return list
}

// reordering returns the jq that puts two lists in one order, if that is how they differ.
func reordering(a, b []any) string {
	if len(a) < 2 || len(a) != len(b) {
		return ""
	}
	isShuffled := func(key func(any) any, unique bool) bool {
		var keys [2][]uint64
		for i, list := range [][]any{a, b} {
			for _, element := range list {
				keys[i] = append(keys[i], rawjson.Hash(rawjson.Encode(key(element))))
			}
		}
		sorted := slices.Sorted(slices.Values(keys[0]))
		return !slices.Equal(keys[0], keys[1]) && slices.Equal(sorted, slices.Sorted(slices.Values(keys[1]))) &&
			(!unique || len(slices.Compact(sorted)) == len(a))
	}
	if isShuffled(func(element any) any { return element }, false) {
		return "sort"
	}
	first, _ := a[0].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(first)) {
		if isShuffled(func(element any) any { object, _ := element.(map[string]any); return object[key] }, true) {
			return fmt.Sprintf("sort_by(%s)", strings.Replace("."+compare.Path{key}.String(), "..", ".", 1))
		}
	}
	return ""
}
