package redact

import (
	"slices"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
)

// A span is a secret in a text, with the name to label it by.
type span struct {
	start, end int
	name       string
}

// findInText returns the edits that hide the secrets in text.
func (r *Redactor) findInText(v *vault, text []byte, at position) []rawjson.Edit {
	if at.class != protocolName && at.nesting < maxNesting && rawjson.IsDocument(text) {
		return r.findInJSON(v, text, position{nesting: at.nesting + 1})
	}
	wanted := anyTrigger
	if at.class == protocolName {
		wanted = triggerKnown | triggerPlaceholder
	}
	spans, hidden := r.scanText(v, text, wanted)
	for _, pattern := range r.options.Patterns {
		for _, match := range pattern.FindAllSubmatchIndex(text, -1) {
			if len(match) > 2 && match[2] >= 0 {
				match = match[2:]
			}
			spans = append(spans, span{match[0], match[1], "pattern"})
		}
	}
	var edits []rawjson.Edit
	for _, s := range merge(spans, hidden) {
		placeholder := r.hide(v, s.name, string(text[s.start:s.end]))
		edits = append(edits, rawjson.Edit{Start: s.start, End: s.end, Text: placeholder})
	}
	return edits
}

// scanText returns the secrets in text, and the placeholders that it already has.
func (r *Redactor) scanText(v *vault, text []byte, wanted trigger) (spans, hidden []span) {
	nameEnd, shapeEnd := 0, 0
	for i, kind := range r.triggers.all(text, wanted) {
		if len(hidden) > 0 && i < hidden[len(hidden)-1].end {
			continue
		}
		if label, length := subst.PlaceholderAt(text[i:]); length > 0 {
			v.reserve(label)
			hidden = append(hidden, span{start: i, end: i + length})
			continue
		}
		if kind&triggerKnown != 0 {
			if length := v.knownLength(text[i:]); length > 0 {
				spans = append(spans, span{i, i + length, "secret"})
			}
		}
		if kind&triggerShape != 0 && i >= shapeEnd {
			if found := findShape(text, i); found.end > 0 {
				spans = append(spans, found)
				shapeEnd = found.end
			}
		}
		if kind&triggerName != 0 && i >= nameEnd {
			var found span
			found, nameEnd = r.findAssignment(text, i)
			if found.end > 0 {
				spans = append(spans, found)
			}
		}
	}
	return spans, hidden
}

// merge joins spans that overlap, and drops those that overlap a placeholder.
func merge(spans, hidden []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:0]
	for _, s := range spans {
		for len(hidden) > 0 && hidden[0].end <= s.start {
			hidden = hidden[1:]
		}
		overlapsPlaceholder := len(hidden) > 0 && hidden[0].start < s.end
		if s.start == s.end || overlapsPlaceholder {
			continue
		}
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
