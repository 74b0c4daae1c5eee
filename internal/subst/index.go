package subst

import (
	"bytes"
	"slices"
	"strings"
)

// An index finds the pairs whose old value a text starts with. It is a radix tree that is never
// changed: an edit copies one path and shares the rest, so a copy of a Table costs nothing.
// Nil is an empty index.
type index struct {
	prefix   string
	pairs    *pairList // those whose old value ends with this node's prefix
	firsts   string    // the first byte of each child's prefix
	children []*index
}

func (x *index) with(p pair) *index {
	return x.edit(p.old, func(pairs *pairList) *pairList { return pairs.with(p) })
}

func (x *index) without(p pair) *index {
	return x.edit(p.old, func(pairs *pairList) *pairList { return pairs.without(p) })
}

// edit returns an index in which change has been applied to the pairs of old.
func (x *index) edit(old string, change func(*pairList) *pairList) *index {
	if x == nil {
		return &index{prefix: old, pairs: change(nil)}
	}
	shared := 0
	for shared < min(len(old), len(x.prefix)) && old[shared] == x.prefix[shared] {
		shared++
	}
	node := *x
	if shared < len(x.prefix) {
		tail := *x
		tail.prefix = x.prefix[shared:]
		node = index{prefix: x.prefix[:shared], firsts: tail.prefix[:1], children: []*index{&tail}}
	}
	rest := old[shared:]
	if rest == "" {
		node.pairs = change(node.pairs)
		return &node
	}
	i := strings.IndexByte(node.firsts, rest[0])
	if i < 0 {
		node.firsts += rest[:1]
		node.children = append(slices.Clip(node.children), &index{prefix: rest, pairs: change(nil)})
		return &node
	}
	node.children = slices.Clone(node.children)
	node.children[i] = node.children[i].edit(rest, change)
	return &node
}

func (x *index) child(first byte) *index {
	if i := strings.IndexByte(x.firsts, first); i >= 0 {
		return x.children[i]
	}
	return nil
}

// pairsOf returns the pairs whose old value is exactly old.
func (x *index) pairsOf(old string) *pairList {
	if x == nil || !strings.HasPrefix(old, x.prefix) {
		return nil
	}
	rest := old[len(x.prefix):]
	if rest == "" {
		return x.pairs
	}
	return x.child(rest[0]).pairsOf(rest)
}

// skip returns how many bytes of text come before the first place where an old value may start.
func (x *index) skip(text []byte) int {
	if x == nil {
		return len(text)
	}
	if x.prefix != "" {
		if i := bytes.Index(text, []byte(x.prefix)); i >= 0 {
			return i
		}
		return len(text)
	}
	for i, c := range text {
		if x.child(c) != nil {
			return i
		}
	}
	return len(text)
}

// longest offers choose the pairs of each old value that text starts with, longest first, until it returns one.
func (x *index) longest(text []byte, choose func(*pairList) *pair) *pair {
	if x == nil || len(text) < len(x.prefix) || string(text[:len(x.prefix)]) != x.prefix {
		return nil
	}
	if rest := text[len(x.prefix):]; len(rest) > 0 {
		if found := x.child(rest[0]).longest(rest, choose); found != nil {
			return found
		}
	}
	if x.pairs == nil {
		return nil
	}
	return choose(x.pairs)
}
