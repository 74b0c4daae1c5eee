package vary

import (
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A requestIndex has, for each value in the client's requests, the index of the first call that sends it.
type requestIndex map[string]int

func newRequestIndex(calls []*tape.Call) requestIndex {
	index := requestIndex{}
	for i, call := range calls {
		if call.From == tape.Client && call.Params != nil {
			parseJSON(call.Params, "").eachScalar(func(n *node) { index.addScalar(n, i) })
		}
	}
	return index
}

func (x requestIndex) addScalar(n *node, call int) {
	add := func(text string) {
		if _, isKnown := x[text]; !isKnown {
			x[text] = call
		}
	}
	add(underKey(n.text, n.key))
	for _, f := range fieldsOf(n.text, n.key) {
		add(f.String())
		for _, segment := range segmentsOf(f) {
			add(segment.String())
		}
		for _, p := range f {
			add(p.text)
			if p.kind == numberPiece && (namesID(n.key) || strings.HasSuffix(n.text[:p.start], "/")) {
				add(underKey(p.text, "id"))
				add(underKey(p.text, strings.TrimRight(strings.TrimSuffix(strings.ToLower(n.key), "id"), "_")))
			}
		}
	}
}

func underKey(text, key string) string { return strings.ToLower(key) + "\x00" + text }

// has reports whether a call up to the given one sends a text.
func (x requestIndex) has(text string, call int) bool {
	first, ok := x[text]
	return ok && first <= call
}

// sendsBack reports whether a value that a call returns under a key is first sent by a later call.
// A short one, such as 7, must be sent under the same key, or as an id if it is one.
func (x requestIndex) sendsBack(value, key string, call int) bool {
	isSentLater := func(text string) bool { return x[text] > call }
	if subst.IsDistinct(value) || isShortToken(value) {
		return isSentLater(value) || slices.ContainsFunc(shortFormsOf(value), isSentLater)
	}
	return isSentLater(underKey(value, key)) || (namesID(key) && isSentLater(underKey(value, "id")))
}
