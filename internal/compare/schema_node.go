package compare

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// maxSchemaSteps bounds the work on one pair of schemas, since unions inside unions multiply.
const maxSchemaSteps = 2_000_000

// A schemaReader reads the two versions of a schema.
type schemaReader struct {
	nodes, steps int
	// doubt names a reference that could not be followed.
	doubt string
}

func (r *schemaReader) isExhausted() bool { return r.steps > maxSchemaSteps }

// A schemaNode is a value at one place in a schema. Each place has only one.
type schemaNode struct {
	id       int
	value    any
	root     *schemaNode
	reader   *schemaReader
	changes  *changeTree
	children map[any]*schemaNode
	forms    []*form
	// isOpen is true while its forms are being read.
	isOpen bool
}

func (r *schemaReader) root(value any, changes *changeTree) *schemaNode {
	r.nodes++
	root := &schemaNode{id: r.nodes, value: value, reader: r, changes: changes}
	root.root = root
	return root
}

// child returns the node under a key or an index, or nil.
func (n *schemaNode) child(step any) *schemaNode {
	if n == nil {
		return nil
	}
	if known := n.children[step]; known != nil {
		return known
	}
	var value any
	found := false
	switch step := step.(type) {
	case string:
		value, found = n.object()[step]
	case int:
		found = step >= 0 && step < len(n.list())
		if found {
			value = n.list()[step]
		}
	}
	if !found {
		return nil
	}
	if n.children == nil {
		n.children = map[any]*schemaNode{}
	}
	n.reader.nodes++
	n.children[step] = &schemaNode{
		id: n.reader.nodes, value: value, root: n.root, reader: n.reader, changes: n.changes.child(step),
	}
	return n.children[step]
}

func (n *schemaNode) object() map[string]any {
	if n == nil {
		return nil
	}
	object, _ := n.value.(map[string]any)
	return object
}

func (n *schemaNode) list() []any {
	if n == nil {
		return nil
	}
	list, _ := n.value.([]any)
	return list
}

func (n *schemaNode) keys() []string { return slices.Sorted(maps.Keys(n.object())) }

// target returns what the node's $ref points to in the same schema, or nil.
func (n *schemaNode) target() *schemaNode {
	ref, _ := n.object()["$ref"].(string)
	pointer, err := url.PathUnescape(ref)
	if err != nil || (pointer != "#" && !strings.HasPrefix(pointer, "#/")) {
		return nil
	}
	target := n.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		if index, err := strconv.Atoi(step); err == nil && target.list() != nil {
			target = target.child(index)
		} else {
			target = target.child(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	return target
}
