package compare

import (
	"slices"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// required returns the names that an object of the form must have, sorted.
func (f *form) required() []string {
	var names []string
	for _, node := range f.all("required") {
		for _, name := range node.list() {
			names = append(names, rawjson.ScalarText(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// property returns the schemas that apply to a property, and whether the form names it.
func (f *form) property(name string) (schemas []*schemaNode, isDeclared bool) {
	for _, node := range f.nodes {
		var own []*schemaNode
		if declared := node.child("properties").child(name); declared != nil {
			own = append(own, declared)
			isDeclared = true
		}
		for _, pattern := range node.child("patternProperties").keys() {
			if matches(pattern, name) {
				own = append(own, node.child("patternProperties").child(pattern))
			}
		}
		if other := node.child("additionalProperties"); other != nil && own == nil {
			own = append(own, other)
		}
		schemas = append(schemas, own...)
	}
	if schemas == nil {
		return f.all("unevaluatedProperties"), false
	}
	return schemas, isDeclared
}

// otherProperties returns the schemas of the properties that the form does not name.
func (f *form) otherProperties() []*schemaNode {
	if schemas := f.all("additionalProperties"); schemas != nil {
		return schemas
	}
	return f.all("unevaluatedProperties")
}

func (f *fitter) properties(wide, narrow *form) []misfit {
	both := []*form{wide, narrow}
	var names []string
	for _, node := range slices.Concat(wide.all("properties"), narrow.all("properties")) {
		names = append(names, node.keys()...)
	}
	slices.Sort(names)
	var found []misfit
	for _, name := range slices.Compact(names) {
		for _, m := range f.property(name, wide, narrow) {
			m.name = joinNames(name, m.name)
			found = append(found, m)
		}
	}

	promised := narrow.required()
	missing := slices.DeleteFunc(wide.required(), func(name string) bool {
		_, isPromised := slices.BinarySearch(promised, name)
		return isPromised
	})
	if len(missing) > 0 {
		format := "%s no longer requires "
		if f.wideIsNew {
			format = "%s now requires "
		}
		found = append(found, newMisfit(format+literal(string(rawjson.Marshal(missing))), both, "required"))
	}

	others := f.schemas(wide.otherProperties(), narrow.otherProperties())
	if len(others) > 0 && (!f.isMap(wide) || !f.isMap(narrow)) {
		others = []misfit{f.stricter(both, "additionalProperties", "unevaluatedProperties")}
	}
	return append(found, others...)
}

// isMap reports whether a form says what its other properties are like, rather than allow all or none.
func (f *fitter) isMap(form *form) bool {
	others := f.formsOf(form.otherProperties())
	return len(others) > 0 && !acceptsAll(others)
}

// property compares one property. A caller is taken to send and read only those that the schema names.
func (f *fitter) property(name string, wide, narrow *form) []misfit {
	wides, inWide := wide.property(name)
	narrows, inNarrow := narrow.property(name)
	if inWide && inNarrow {
		return f.schemas(wides, narrows)
	}
	old, fresh := wide, narrow
	if f.wideIsNew {
		old, fresh = narrow, wide
	}
	declared := narrows
	if inWide {
		declared = wides
	}
	about := func(format string) []misfit {
		return []misfit{{format: format, origin: declared[0].id, causes: changesOf(declared)}}
	}
	isNew := inWide == f.wideIsNew
	switch {
	case !f.findsBreaks() && isNew:
		return about("%s is new")
	case !isNew && f.isFreeForm(fresh) && len(f.formsOf(fresh.otherProperties())) > 0:
		return f.schemas(wides, narrows)
	case !f.findsBreaks():
		return nil
	case !isNew:
		return about("%s is gone")
	}
	oldSchemas, _ := old.property(name)
	oldForms := f.formsOf(oldSchemas)
	if f.isOutput && len(oldForms) == 0 {
		return about("%s is new, and the old schema allows no other fields")
	}
	wasSent := f.isFreeForm(old) || slices.Contains(old.required(), name)
	if !f.isOutput && acceptsAll(oldForms) && !wasSent {
		return nil
	}
	return f.schemas(wides, narrows)
}

// isFreeForm reports whether a form is a parameter with no properties of its own, which takes whatever a caller likes.
func (f *fitter) isFreeForm(form *form) bool {
	return !f.isOutput && !f.isAtRoot() && form.all("properties") == nil
}

// tuple returns the schemas of an array's first items, and the schema of the rest, in either draft's words.
func (n *schemaNode) tuple() (first, rest *schemaNode) {
	if items := n.child("items"); items.list() != nil {
		return items, n.child("additionalItems")
	}
	return n.child("prefixItems"), n.child("items")
}

// item returns the schemas that apply to the item at an index.
func (f *form) item(index int) []*schemaNode {
	var schemas []*schemaNode
	for _, node := range f.nodes {
		first, rest := node.tuple()
		if own := first.child(index); own != nil {
			schemas = append(schemas, own)
		} else if rest != nil {
			schemas = append(schemas, rest)
		}
	}
	if schemas == nil {
		return f.all("unevaluatedItems")
	}
	return schemas
}

func (f *fitter) items(wide, narrow *form) []misfit {
	longest := 0
	for _, node := range slices.Concat(wide.nodes, narrow.nodes) {
		first, _ := node.tuple()
		longest = max(longest, len(first.list()))
	}
	most := narrow.limitOf("maxItems", 1, true)
	var found []misfit
	for index := range longest + 1 {
		if most.isBelow(limit{most: exactNumber(index + 1)}) {
			break
		}
		found = append(found, f.schemas(wide.item(index), narrow.item(index))...)
	}
	return found
}
