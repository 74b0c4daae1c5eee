package compare

import (
	"fmt"
	"slices"
	"strings"
)

const (
	narrowed = "narrowed"
	widened  = "widened"
)

// A misfit is a reason why one version of a schema rejects a value that the other accepts.
type misfit struct {
	// format is the note, with %s for the property that has the dotted name.
	format, name string
	// origin tells it from another misfit with the same words.
	origin int
	// causes are the changes that brought it about, if they are known.
	causes []*changeTree
}

// A fitter finds the values that a narrow schema accepts and a wide one does not.
type fitter struct {
	*schemaReader
	isOutput, wideIsNew bool
	depth               int
	// known has the misfits of each pair of schemas. A pair that is still being compared is
	// taken to fit, which is what ends a recursive schema. fitting lists the pairs that fit.
	known   map[string][]misfit
	assumed map[string]bool
	fitting []string
	// opposite compares in the other direction.
	opposite *fitter
}

// findMisfits returns the findings with an impact. A caller may send more than
// before, but must get back no more than it expects. The opposite is additive.
func findMisfits(reader *schemaReader, isOutput bool, impact Impact, old, fresh *schemaNode) []misfit {
	newFitter := func(wideIsNew bool) *fitter {
		return &fitter{
			schemaReader: reader, isOutput: isOutput, wideIsNew: wideIsNew,
			known: map[string][]misfit{}, assumed: map[string]bool{},
		}
	}
	f := newFitter(isOutput != (impact == Breaking))
	f.opposite = newFitter(!f.wideIsNew)
	f.opposite.opposite = f
	if f.wideIsNew {
		return f.schemas([]*schemaNode{fresh}, []*schemaNode{old})
	}
	return f.schemas([]*schemaNode{old}, []*schemaNode{fresh})
}

// findsBreaks reports whether what the fitter finds can break a caller.
func (f *fitter) findsBreaks() bool { return f.wideIsNew != f.isOutput }

func (f *fitter) isAtRoot() bool { return f.depth+f.opposite.depth == 1 }

// schemas compares two schemas, each of which is all of its nodes at once.
func (f *fitter) schemas(wide, narrow []*schemaNode) []misfit {
	key := idsOf(wide) + "/" + idsOf(narrow)
	if found, ok := f.known[key]; ok || f.isExhausted() {
		f.assumed[key] = true
		return found
	}
	f.known[key] = nil
	f.assumed[key] = false
	start := len(f.fitting)

	f.depth++
	found := f.unions(f.formsOf(wide), f.formsOf(narrow))
	f.depth--

	if len(found) == 0 {
		f.fitting = append(f.fitting, key)
		return nil
	}
	if f.assumed[key] {
		// What was found to fit meanwhile may have relied on this pair.
		for _, other := range f.fitting[start:] {
			delete(f.known, other)
		}
		f.fitting = f.fitting[:start]
	}
	f.known[key] = withCauses(found, &form{nodes: slices.Concat(wide, narrow)})
	return f.known[key]
}

func idsOf(nodes []*schemaNode) string {
	var ids strings.Builder
	for _, node := range nodes {
		fmt.Fprint(&ids, node.id, " ")
	}
	return ids.String()
}

// withCauses drops repeats, and blames the schemas around a misfit if nothing changed where it was found.
func withCauses(found []misfit, around *form) []misfit {
	type identity struct {
		format string
		origin int
		cause  *changeTree
	}
	fallback := causesIn([]*form{around}, "$ref", "allOf", "anyOf", "oneOf", "items", "prefixItems", "additionalProperties")
	seen := map[identity]int{}
	var distinct []misfit
	for _, m := range found {
		if len(m.causes) == 0 {
			m.causes = fallback
		}
		id := identity{format: m.format, origin: m.origin}
		if len(m.causes) > 0 {
			id.cause = m.causes[0]
		}
		i, isRepeat := seen[id]
		if !isRepeat {
			seen[id] = len(distinct)
			distinct = append(distinct, m)
		} else if len(m.name) < len(distinct[i].name) {
			distinct[i] = m
		}
	}
	return distinct
}

// causesIn returns the changes in some keywords of the forms.
func causesIn(forms []*form, keywords ...string) []*changeTree {
	var causes []*changeTree
	for _, form := range forms {
		for _, keyword := range keywords {
			causes = append(causes, changesOf(form.all(keyword))...)
		}
	}
	return causes
}

func changesOf(nodes []*schemaNode) []*changeTree {
	var changes []*changeTree
	for _, node := range nodes {
		if node.changes != nil {
			changes = append(changes, node.changes)
		}
	}
	return changes
}

// newMisfit returns a misfit that some keywords of the forms are to blame for.
func newMisfit(format string, forms []*form, keywords ...string) misfit {
	m := misfit{format: format, causes: causesIn(forms, keywords...)}
	for _, form := range forms {
		for _, node := range form.nodes {
			m.origin = max(m.origin, node.id)
		}
	}
	return m
}

// stricter returns the misfit of a keyword that allows less in the wide schema. Others may share the blame.
func (f *fitter) stricter(forms []*form, keyword string, others ...string) misfit {
	verb := widened
	if f.wideIsNew {
		verb = narrowed
	}
	return newMisfit("the "+keyword+" of %s was "+verb, forms, append(others, keyword)...)
}

// literal makes a text from a schema safe as a part of a misfit's format.
func literal(text string) string { return strings.ReplaceAll(text, "%", "%%") }

// A typedForm is a form with only its values of one type.
type typedForm struct {
	*form
	listed map[uint64]any
}

func ofType(forms []*form, typeName string) []typedForm {
	var typed []typedForm
	for _, form := range forms {
		if !form.allowsType(typeName) {
			continue
		}
		if listed := form.values(typeName); listed == nil || len(listed) > 0 {
			typed = append(typed, typedForm{form, listed})
		}
	}
	return typed
}

func (f *fitter) unions(wide, narrow []*form) []misfit {
	found := f.annotations(wide, narrow)
	if acceptsAll(wide) && acceptsAll(narrow) {
		return found
	}
	typeNames := jsonTypes
	if f.isAtRoot() && !f.isOutput {
		typeNames = []string{"object"} // as arguments always are
	}
	for _, typeName := range typeNames {
		wides, narrows := ofType(wide, typeName), ofType(narrow, typeName)
		if len(wides) == 0 && len(narrows) > 0 {
			found = append(found, f.stricter(slices.Concat(wide, narrow), "type", "anyOf", "oneOf", "enum", "const"))
			continue
		}
		found = append(found, f.listedValues(typeName, wides, narrows)...)
		for _, one := range narrows {
			if one.listed == nil {
				found = append(found, f.intoUnion(typeName, wides, narrows, one)...)
			}
		}
	}
	return found
}
