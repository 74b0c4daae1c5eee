package compare

import (
	"cmp"
	"slices"

	"github.com/itchyny/gojq"
)

// A form is one way to satisfy a schema: one branch of each anyOf and oneOf, with
// each $ref and allOf followed. A value has the form if it satisfies all of the nodes' own keywords.
type form struct {
	nodes []*schemaNode
	// branch is the branch of a oneOf that it is in, or nil. It is in as many as oneOfs says.
	branch *schemaNode
	oneOfs int

	byProperty map[string][][]typedForm
}

// formsOf returns the forms of the values that satisfy all of the schemas.
func (r *schemaReader) formsOf(schemas []*schemaNode) []*form {
	forms := []*form{{}}
	for _, schema := range schemas {
		forms = r.combine(forms, r.read(schema))
	}
	return forms
}

func (r *schemaReader) read(n *schemaNode) []*form {
	switch {
	case n.isOpen:
		r.doubt = "$ref, which leads back to itself"
		return []*form{{}}
	case n.forms != nil:
		return n.forms
	case n.value == false, isEmptySchema(n.child("not")):
		return nil
	}
	n.isOpen = true
	forms := []*form{{nodes: []*schemaNode{n}}}
	if target := n.target(); target != nil {
		forms = r.combine(forms, r.read(target))
	}
	r.noteDoubt(n)
	for i := range n.child("allOf").list() {
		forms = r.combine(forms, r.read(n.child("allOf").child(i)))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		union := n.child(keyword)
		if union == nil {
			continue
		}
		var branches []*form
		for i := range union.list() {
			choice := &form{}
			if keyword == "oneOf" {
				choice = &form{branch: union.child(i), oneOfs: 1}
			}
			branches = append(branches, r.combine(r.read(union.child(i)), []*form{choice})...)
		}
		forms = r.combine(forms, branches)
	}
	n.isOpen = false
	n.forms = append([]*form{}, forms...)
	return n.forms
}

func isEmptySchema(n *schemaNode) bool {
	return n != nil && (n.value == true || (n.object() != nil && len(n.object()) == 0))
}

func (r *schemaReader) noteDoubt(n *schemaNode) {
	switch {
	case n.child("$ref") != nil && n.target() == nil:
		r.doubt = "$ref"
	case n.child("$dynamicRef") != nil, n.child("$recursiveRef") != nil:
		r.doubt = "dynamic reference"
	case n.child("$id") != nil && n != n.root:
		r.doubt = "inner $id"
	}
}

func (r *schemaReader) combine(some, others []*form) []*form {
	var both []*form
	for _, a := range some {
		for _, b := range others {
			r.steps += 1 + len(a.nodes) + len(b.nodes)
			if r.isExhausted() {
				return nil
			}
			nodes := slices.Concat(a.nodes, b.nodes)
			slices.SortFunc(nodes, func(x, y *schemaNode) int { return x.id - y.id })
			both = append(both, &form{nodes: slices.Compact(nodes), branch: cmp.Or(a.branch, b.branch), oneOfs: a.oneOfs + b.oneOfs})
		}
	}
	return both
}

// all returns the value of a keyword in each node that has it.
func (f *form) all(keyword string) []*schemaNode {
	var found []*schemaNode
	for _, node := range f.nodes {
		if child := node.child(keyword); child != nil {
			found = append(found, child)
		}
	}
	return found
}

// jsonTypes are the types that are compared one by one. Here "number" stands for those that are not integers.
var jsonTypes = []string{"null", "boolean", "integer", "number", "string", "array", "object"}

func typeOf(value any) string {
	if number := exactNumber(value); number != nil && number.IsInt() {
		return "integer"
	}
	return gojq.TypeOf(value)
}

func (f *form) allowsType(name string) bool {
	for _, node := range f.all("type") {
		names := append([]any{node.value}, node.list()...)
		isAllowed := slices.Contains(names, any(name)) || (name == "integer" && slices.Contains(names, any("number")))
		if !isAllowed {
			return false
		}
	}
	return true
}

// values returns, by their hashes, all the values of a type that the form may have. It returns nil if they are not listed.
func (f *form) values(typeName string) map[uint64]any {
	var lists [][]any
	for _, node := range f.all("const") {
		lists = append(lists, []any{node.value})
	}
	for _, node := range f.all("enum") {
		lists = append(lists, node.list())
	}
	switch typeName {
	case "null":
		lists = append(lists, []any{nil})
	case "boolean":
		lists = append(lists, []any{false, true})
	}
	var common map[uint64]any
	for _, list := range lists {
		kept := map[uint64]any{}
		for _, value := range list {
			_, isCommon := common[hash(value)]
			if typeOf(value) == typeName && (common == nil || isCommon) {
				kept[hash(value)] = value
			}
		}
		common = kept
	}
	return common
}
