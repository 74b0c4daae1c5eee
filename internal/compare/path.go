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
func (p Path) In(v any) (_ any, ok bool) { return NewFinder(v).At(p) }

// A Finder looks up many paths in one decoded value. It opens each JSON text, and indexes each list by name, only once.
type Finder struct {
	value    any
	opened   any // the value, or what its JSON text holds
	children map[any]*Finder
	namedBy  string // the key by which a list's elements are among the children
}

// NewFinder returns a Finder for v.
func NewFinder(v any) *Finder { return &Finder{value: v} }

// At returns the value at path, if there is one.
func (f *Finder) At(path Path) (_ any, ok bool) {
	for _, step := range path {
		f = f.child(step)
		if f == nil {
			return nil, false
		}
	}
	return f.value, true
}

func (f *Finder) child(step any) *Finder {
	if f.children == nil {
		f.children = map[any]*Finder{}
		f.opened = f.value
		if text, isText := f.value.(string); isText {
			f.opened, _ = rawjson.OpenText(text)
		}
	}
	if f.children[step] == nil {
		f.addChild(step)
	}
	return f.children[step]
}

func (f *Finder) addChild(step any) {
	object, _ := f.opened.(map[string]any)
	array, _ := f.opened.([]any)
	switch step := step.(type) {
	case string:
		if member, ok := object[step]; ok {
			f.children[step] = NewFinder(member)
		}
	case int:
		if step < len(array) {
			f.children[step] = NewFinder(array[step])
		}
	case Named:
		if f.namedBy == step.Key {
			return
		}
		f.namedBy = step.Key
		for _, element := range array {
			members, _ := element.(map[string]any)
			if name, ok := members[step.Key].(string); ok {
				f.children[Named{step.Key, name}] = NewFinder(element)
			}
		}
	}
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
