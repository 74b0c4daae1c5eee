package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// wordingKeywords are for readers. No validator looks at them.
var wordingKeywords = []string{
	"description", "title", "examples", "example", "$comment", "deprecated", "enumNames", "markdownDescription",
}

// judgeSchema judges the changes in a tool's schema. It compares what the two versions
// accept, however they are written, and then puts each finding beside the change that caused it.
func judgeSchema(isOutput bool, old, fresh any, changes []*Change) {
	tree := &changeTree{}
	var substantial []*Change
	for _, change := range changes {
		keyword, name := keywordAt(pathInMember(change))
		if slices.Contains(wordingKeywords, keyword) {
			change.contract = judgement{Wording, fmt.Sprintf("the %s of %s changed", keyword, subjectOf(isOutput, name))}
			continue
		}
		tree.add(pathInMember(change))
		substantial = append(substantial, change)
	}
	if len(substantial) == 0 {
		return
	}

	reader := &schemaReader{}
	was, now := reader.root(old, tree), reader.root(tree.apply(old, fresh), tree)
	for _, impact := range []Impact{Breaking, Additive} {
		for _, f := range findMisfits(reader, isOutput, impact, was, now) {
			if len(f.causes) == 0 {
				f.causes = []*changeTree{tree}
			}
			for _, cause := range f.causes {
				cause.note(impact, fmt.Sprintf(f.format, subjectOf(isOutput, f.name)))
			}
		}
	}
	for _, change := range substantial {
		change.contract = tree.judgementAt(pathInMember(change))
		switch {
		case change.contract.impact == Breaking:
		case reader.isExhausted():
			change.contract = judgement{Breaking, "the schema is too complex for mcptape to compare"}
		case change.contract.impact == Additive:
		case reader.doubt != "":
			change.contract = judgement{Breaking, "the schema changed, and mcptape cannot follow its " + reader.doubt}
		default:
			_, name := keywordAt(pathInMember(change))
			change.contract = judgement{Wording, subjectOf(isOutput, name) + " is written in another way"}
		}
	}
}

// keywordAt returns the keyword that a path into a schema ends in, if any, and the dotted name of its property.
func keywordAt(path Path) (keyword, name string) {
	for len(path) > 0 {
		keyword = fmt.Sprint(path[0])
		path = path[1:]
		switch keyword {
		case "properties":
			if len(path) > 0 {
				name = joinNames(name, fmt.Sprint(path[0]))
				path = path[1:]
			}
		case "$defs", "definitions", "patternProperties", "dependentSchemas":
			path = path[min(1, len(path)):]
		case "items", "prefixItems", "anyOf", "oneOf", "allOf":
			if len(path) > 0 && isIndex(path[0]) {
				path = path[1:]
			}
		case "additionalProperties", "additionalItems", "propertyNames", "contains", "not", "if", "then", "else":
		default:
			return keyword, name
		}
	}
	return "", name
}

func isIndex(step any) bool {
	_, ok := step.(int)
	return ok
}

func joinNames(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}

func subjectOf(isOutput bool, name string) string {
	switch {
	case isOutput && name == "":
		return "the output"
	case isOutput:
		return "output field " + name
	case name == "":
		return "the input"
	}
	return "parameter " + name
}

// A changeTree holds the paths of the changes in a schema. Each leaf is a change.
type changeTree struct {
	children map[any]*changeTree
	// notes are about all the changes from here down.
	notes map[Impact][]string
}

func (t *changeTree) add(path Path) {
	for _, step := range path {
		if t.children == nil {
			t.children = map[any]*changeTree{}
		}
		if t.children[step] == nil {
			t.children[step] = &changeTree{}
		}
		t = t.children[step]
	}
}

// child returns the changes under step, or the change that holds it, or nil.
func (t *changeTree) child(step any) *changeTree {
	if t == nil || t.children == nil {
		return t
	}
	return t.children[step]
}

// apply returns old with only the tree's changes made, so that what a rule ignores or a placeholder hides is not judged.
func (t *changeTree) apply(old, fresh any) any {
	was, wasObject := old.(map[string]any)
	now, isObject := fresh.(map[string]any)
	if !wasObject || !isObject || t.children == nil {
		return fresh
	}
	changed := maps.Clone(was)
	for step, child := range t.children {
		key, _ := step.(string)
		if value, ok := now[key]; ok {
			changed[key] = child.apply(was[key], value)
		} else {
			delete(changed, key)
		}
	}
	return changed
}

func (t *changeTree) note(impact Impact, text string) {
	if t.notes == nil {
		t.notes = map[Impact][]string{}
	}
	if !slices.Contains(t.notes[impact], text) && len(t.notes[impact]) <= maxNotes {
		t.notes[impact] = append(t.notes[impact], text)
	}
}

// maxNotes is how many findings the note of one change spells out.
const maxNotes = 5

// judgementAt returns the worst that was noted of the change at path.
func (t *changeTree) judgementAt(path Path) judgement {
	breaking, additive := slices.Clone(t.notes[Breaking]), slices.Clone(t.notes[Additive])
	for _, step := range path {
		t = t.child(step)
		breaking = slices.Concat(t.notes[Breaking], breaking)
		additive = slices.Concat(t.notes[Additive], additive)
	}
	for i, note := range breaking {
		start, verb, _ := strings.Cut(note, " was ")
		opposite := narrowed
		if verb == narrowed {
			opposite = widened
		}
		if slices.Contains(additive, start+" was "+opposite) {
			breaking[i] = start + " changed"
		}
	}
	switch {
	case len(breaking) > 0:
		return judgement{Breaking, joinNotes(breaking)}
	case len(additive) > 0:
		return judgement{Additive, joinNotes(additive)}
	}
	return judgement{}
}

func joinNotes(notes []string) string {
	notes = slices.Compact(notes)
	if len(notes) > maxNotes {
		notes = append(notes[:maxNotes], "and more")
	}
	return strings.Join(notes, "; ")
}
