package compare

import (
	"maps"
	"slices"
)

// neutralKeywords hold a schema together, and say nothing of a value by themselves.
var neutralKeywords = []string{
	"$schema", "$id", "$anchor", "$defs", "definitions", "allOf", "anyOf", "oneOf", "discriminator", "default",
}

// comparedKeywords are those that a fitter knows to be stricter or looser.
var comparedKeywords = []string{
	"type", "enum", "const", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"minLength", "maxLength", "pattern", "format", "contentEncoding", "contentMediaType",
	"items", "prefixItems", "additionalItems", "unevaluatedItems", "minItems", "maxItems", "uniqueItems",
	"properties", "required", "additionalProperties", "unevaluatedProperties", "minProperties", "maxProperties",
}

// conditionKeywords have the type that each is about, or "". A fitter can tell only whether they are the same.
var conditionKeywords = map[string]string{
	"not": "", "if": "", "then": "", "else": "", "contains": "array", "propertyNames": "object",
	"patternProperties": "object", "dependentSchemas": "object", "dependentRequired": "object", "dependencies": "object",
}

var conditionOrder = slices.Sorted(maps.Keys(conditionKeywords))

// isSilent reports whether a keyword of a node puts no limit on a value.
func isSilent(node *schemaNode, keyword string) bool {
	if keyword == "$ref" {
		return node.target() != nil
	}
	return slices.Contains(wordingKeywords, keyword) || slices.Contains(neutralKeywords, keyword)
}

func acceptsAll(forms []*form) bool {
	if len(forms) != 1 {
		return false
	}
	for _, node := range forms[0].nodes {
		for keyword := range node.object() {
			if !isSilent(node, keyword) {
				return false
			}
		}
	}
	return true
}

func cannotJudge(keyword string, forms []*form) misfit {
	format := "the " + literal(keyword) + " of %s changed, and mcptape cannot tell what that means for a caller"
	return newMisfit(format, forms, keyword)
}

// conditions requires each condition of the wide form in the narrow one too.
func (f *fitter) conditions(typeName string, wide, narrow *form) []misfit {
	var found []misfit
	for _, keyword := range conditionOrder {
		if about := conditionKeywords[keyword]; about != "" && about != typeName {
			continue
		}
		wides, narrows := wide.all(keyword), narrow.all(keyword)
		// Without its patterns, a property falls under additionalProperties.
		differs := keyword == "patternProperties" && len(narrows) > len(wides) && !acceptsAll(f.formsOf(wide.otherProperties()))
		for _, node := range wides {
			isSame := func(other *schemaNode) bool { return f.isSameCondition(keyword, node, other) }
			if keyword == "propertyNames" {
				// Names are always strings, which some generators spell out.
				names := append(slices.Clone(narrows), f.root(map[string]any{"type": "string"}, nil))
				differs = differs || len(f.schemas([]*schemaNode{node}, names)) > 0
			} else {
				differs = differs || !slices.ContainsFunc(narrows, isSame)
			}
		}
		if differs && f.findsBreaks() {
			found = append(found, cannotJudge(keyword, []*form{wide, narrow}))
		} else if differs {
			found = append(found, f.stricter([]*form{wide, narrow}, keyword))
		}
	}
	return found
}

func (f *fitter) isSameCondition(keyword string, wide, narrow *schemaNode) bool {
	isSame := func(wide, narrow *schemaNode) bool {
		if wide.list() != nil || narrow.list() != nil {
			return slices.Equal(sortedHashes(wide.list()), sortedHashes(narrow.list()))
		}
		a, b := []*schemaNode{wide}, []*schemaNode{narrow}
		return len(f.schemas(a, b)) == 0 && len(f.opposite.schemas(b, a)) == 0
	}
	if conditionKeywords[keyword] != "object" {
		return isSame(wide, narrow)
	}
	differs := func(key string) bool { return !isSame(wide.child(key), narrow.child(key)) }
	return slices.Equal(wide.keys(), narrow.keys()) && !slices.ContainsFunc(wide.keys(), differs)
}

// annotations compares what no validator looks at, but a caller may: defaults, and unknown keywords.
func (f *fitter) annotations(wide, narrow []*form) []misfit {
	if !f.findsBreaks() || len(wide) == 0 || len(narrow) == 0 {
		return nil
	}
	both := slices.Concat(wide, narrow)
	inWide, inNarrow := annotationsOf(wide), annotationsOf(narrow)
	var keywords []string
	for a := range inWide {
		if !inNarrow[a] && a.keyword != "default" {
			keywords = append(keywords, a.keyword)
		}
	}
	// For an input the narrow schema is the old one. A default that is new only says what was so before.
	hasNewDefault := slices.ContainsFunc(wide, func(form *form) bool { return form.all("default") != nil })
	for a := range inNarrow {
		isHarmless := a.keyword == "default" && (f.isOutput || (a.value == hash(nil) && !hasNewDefault))
		if !inWide[a] && !isHarmless {
			keywords = append(keywords, a.keyword)
		}
	}
	slices.Sort(keywords)
	var found []misfit
	for _, keyword := range slices.Compact(keywords) {
		if keyword == "default" {
			found = append(found, newMisfit("the default of %s changed", both, keyword))
		} else {
			found = append(found, cannotJudge(keyword, both))
		}
	}
	return found
}

type annotation struct {
	keyword string
	value   uint64
}

func annotationsOf(forms []*form) map[annotation]bool {
	found := map[annotation]bool{}
	isRead := map[*schemaNode]bool{}
	for _, form := range forms {
		for _, node := range form.nodes {
			if isRead[node] {
				continue
			}
			isRead[node] = true
			for keyword, value := range node.object() {
				_, isCondition := conditionKeywords[keyword]
				isKnown := isCondition || isSilent(node, keyword) || slices.Contains(comparedKeywords, keyword)
				if !isKnown || keyword == "default" {
					found[annotation{keyword, hash(value)}] = true
				}
			}
		}
	}
	return found
}
