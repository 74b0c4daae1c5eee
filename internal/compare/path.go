package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// A Path leads from a call to a value: string keys, int indexes and Named steps.
// It passes through JSON text as if that were opened up.
type Path []any

// Named picks the element of a list whose Key has the given Value.
type Named struct{ Key, Value string }

// Every stands for each element of a list, in a path that is only printed.
type Every struct{}

// String returns the path as a jq expression that --ignore accepts.
func (p Path) String() string {
	var out string
	for _, step := range p {
		switch step := step.(type) {
		case Named:
			out = fmt.Sprintf("(%s[] | select(.%s == %s))", out, step.Key, rawjson.Quote(step.Value))
		case Every:
			out += "[]"
		case int:
			out += fmt.Sprintf("[%d]", step)
		case string:
			if isIdentifier(step) {
				out += "." + step
			} else {
				out += fmt.Sprintf("[%s]", rawjson.Quote(step))
			}
		}
	}
	return out
}

// LastKey returns the last object key on the path, or "".
func (p Path) LastKey() string {
	for _, step := range slices.Backward(p) {
		if key, ok := step.(string); ok {
			return key
		}
	}
	return ""
}

func isIdentifier(key string) bool {
	return key != "" && (key[0] < '0' || key[0] > '9') && !strings.ContainsFunc(key, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}

// In returns the value at the path in a decoded value, if there is one.
func (p Path) In(v any) (_ any, ok bool) {
	for _, step := range p {
		if text, isText := v.(string); isText {
			v, _ = rawjson.OpenText(text)
		}
		v, ok = childOf(v, step)
		if !ok {
			return nil, false
		}
	}
	return v, true
}

func childOf(parent, step any) (child any, ok bool) {
	array, _ := parent.([]any)
	switch step := step.(type) {
	case string:
		object, _ := parent.(map[string]any)
		child, ok = object[step]
		return child, ok
	case int:
		if step < len(array) {
			return array[step], true
		}
	case Named:
		for _, element := range slices.Backward(array) {
			if object, _ := element.(map[string]any); object[step.Key] == step.Value {
				return element, true
			}
		}
	}
	return nil, false
}

// A mask is a tree of the paths to ignore in one value. Nil ignores nothing.
type mask struct {
	whole    bool
	children map[any]*mask
}

func newMask(paths [][]any) *mask {
	root := &mask{}
	for _, path := range paths {
		node := root
		for _, step := range path {
			if node.children[step] == nil {
				if node.children == nil {
					node.children = map[any]*mask{}
				}
				node.children[step] = &mask{}
			}
			node = node.children[step]
		}
		node.whole = true
	}
	return root
}

func (m *mask) child(step any) *mask {
	if m == nil || m.whole {
		return m
	}
	return m.children[step]
}

func (m *mask) isWhole() bool { return m != nil && m.whole }
