package rawjson

import "strings"

// DottedPaths splits a list such as "time,items[0].id" into the steps of each path.
// A text that starts with "." or has a "(" is no such list, but a jq path.
func DottedPaths(text string) (paths [][]string, isList bool) {
	if strings.HasPrefix(strings.TrimSpace(text), ".") || strings.Contains(text, "(") {
		return nil, false
	}
	isSeparator := func(r rune) bool { return r == '.' || r == '[' || r == ']' }
	for dotted := range strings.SplitSeq(text, ",") {
		if steps := strings.FieldsFunc(strings.TrimSpace(dotted), isSeparator); len(steps) > 0 {
			paths = append(paths, steps)
		}
	}
	return paths, true
}
