package compare

import (
	"cmp"
	"maps"
	"slices"
)

const overlapping = "a value of %s may match more than one branch of a oneOf"

// intoUnion returns nothing if one of the wide forms holds all of a narrow one, or else the misfits of the nearest.
func (f *fitter) intoUnion(typeName string, wides, narrows []typedForm, narrow typedForm) []misfit {
	candidates := wides
	if len(wides) > 1 || len(narrows) > 1 {
		candidates = f.overlapping(typeName, wides, narrow)
	}
	if len(candidates) == 0 {
		return []misfit{f.stricter([]*form{wides[0].form, narrow.form}, "choice of forms", "anyOf", "oneOf")}
	}
	hasRivals := len(exclusive(candidates)) > 1
	if hasRivals && !f.overlapAsBefore(typeName, narrow, candidates, f.overlapping(typeName, narrows, narrow)) {
		return []misfit{newMisfit(overlapping, []*form{candidates[0].form}, "oneOf")}
	}
	var nearest []misfit
	for _, wide := range candidates {
		found := f.forms(typeName, wide.form, narrow.form)
		if wide.listed != nil {
			found = append(found, f.stricter([]*form{wide.form, narrow.form}, "enum", "const"))
		}
		if len(found) == 0 {
			return nil
		}
		if nearest == nil || len(found) < len(nearest) {
			nearest = found
		}
	}
	return nearest
}

func exclusive(forms []typedForm) []typedForm {
	return slices.DeleteFunc(slices.Clone(forms), func(form typedForm) bool { return form.branch == nil })
}

// overlapAsBefore reports whether branches of a oneOf that may share a value with one form are unchanged.
// A value that matches two branches is rejected, so one that accepts more may make the whole accept less.
func (f *fitter) overlapAsBefore(typeName string, one typedForm, wides, narrows []typedForm) bool {
	left := exclusive(narrows)
	became := map[*schemaNode]*schemaNode{}
	for _, wide := range exclusive(wides) {
		i := slices.IndexFunc(left, func(narrow typedForm) bool {
			hasSameValues := maps.EqualFunc(wide.listed, narrow.listed, func(any, any) bool { return true })
			return hasSameValues && wide.oneOfs == narrow.oneOfs &&
				len(f.opposite.forms(typeName, narrow.form, wide.form)) == 0 &&
				len(f.forms(typeName, wide.form, narrow.form)) == 0
		})
		if i < 0 || cmp.Or(became[left[i].branch], wide.branch) != wide.branch {
			return false
		}
		became[left[i].branch] = wide.branch
		left = slices.Delete(left, i, i+1)
	}
	return one.branch != nil
}

// overlapping returns the forms that may share a value with one.
func (f *fitter) overlapping(typeName string, forms []typedForm, one typedForm) []typedForm {
	return slices.DeleteFunc(slices.Clone(forms), func(other typedForm) bool {
		f.steps++
		return f.isExhausted() || (typeName == "object" && f.areDistinct(other.form, one.form))
	})
}

// areDistinct reports whether no object of one form has the other form, to judge by the properties that the other requires.
func (f *fitter) areDistinct(other, one *form) bool {
	for _, name := range other.required() {
		_, isDeclared := one.property(name)
		isSent := isDeclared || slices.Contains(one.required(), name) || len(one.all("properties")) == 0
		if !isSent || !mayShareValue(f.valuesOf(other, name), f.valuesOf(one, name)) {
			return true
		}
	}
	return false
}

// valuesOf returns the forms of a property by type. They are kept, since each branch of a union is held against each.
func (f *fitter) valuesOf(object *form, name string) [][]typedForm {
	if object.byProperty == nil {
		object.byProperty = map[string][][]typedForm{}
	}
	if object.byProperty[name] == nil {
		schemas, _ := object.property(name)
		forms := f.formsOf(schemas)
		for _, typeName := range jsonTypes {
			object.byProperty[name] = append(object.byProperty[name], ofType(forms, typeName))
		}
	}
	return object.byProperty[name]
}

func mayShareValue(some, others [][]typedForm) bool {
	for i := range jsonTypes {
		for _, a := range some[i] {
			if slices.ContainsFunc(others[i], a.mayShareValue) {
				return true
			}
		}
	}
	return false
}

func (t typedForm) mayShareValue(other typedForm) bool {
	for sum := range t.listed {
		if _, isShared := other.listed[sum]; isShared {
			return true
		}
	}
	return t.listed == nil || other.listed == nil
}

// listedValues looks for each value that a narrow form lists among the wide forms.
func (f *fitter) listedValues(typeName string, wides, narrows []typedForm) []misfit {
	inWide, inNarrow := indexByValue(wides), indexByValue(narrows)
	var found []misfit
	for _, narrow := range narrows {
		for _, sum := range slices.Sorted(maps.Keys(narrow.listed)) {
			candidates := inWide.mayHave(sum)
			switch {
			case len(candidates) == 0:
				found = append(found, f.stricter([]*form{wides[0].form, narrow.form}, "enum", "const"))
			case len(exclusive(candidates)) > 1 && !f.overlapAsBefore(typeName, narrow, candidates, inNarrow.mayHave(sum)):
				found = append(found, newMisfit(overlapping, []*form{candidates[0].form}, "oneOf"))
			default:
				found = append(found, f.oneValue(typeName, candidates, narrow.form, narrow.listed[sum])...)
			}
		}
	}
	return found
}

// oneValue returns nothing if a wide form accepts one value of a narrow form, or else the misfits of the last.
func (f *fitter) oneValue(typeName string, wides []typedForm, narrow *form, value any) (found []misfit) {
	exact := &form{nodes: append(slices.Clone(narrow.nodes), f.root(factsOf(value, wides), nil))}
	for _, wide := range wides {
		found = f.forms(typeName, wide.form, exact)
		if len(found) == 0 {
			break
		}
	}
	return found
}

// A valueIndex finds the forms that may have a value, without a look at each.
type valueIndex struct {
	listing  map[uint64][]typedForm
	unlisted []typedForm
}

func indexByValue(forms []typedForm) valueIndex {
	index := valueIndex{listing: map[uint64][]typedForm{}}
	for _, form := range forms {
		if form.listed == nil {
			index.unlisted = append(index.unlisted, form)
		}
		for sum := range form.listed {
			index.listing[sum] = append(index.listing[sum], form)
		}
	}
	return index
}

func (index valueIndex) mayHave(sum uint64) []typedForm {
	return slices.Concat(index.listing[sum], index.unlisted)
}
