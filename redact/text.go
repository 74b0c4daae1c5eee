package redact

import (
	"iter"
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
func (r *Redactor) findInText(v *vault, searched searchedText, at position) []rawjson.Edit {
	text := searched.bytes
	if at.class != protocolName && at.nesting < maxNesting && rawjson.IsDocument(text) {
		return r.findInJSON(v, text, position{nesting: at.nesting + 1}, nil)
	}
	wanted := anyTrigger
	if at.class == protocolName {
		wanted = triggerKnown | triggerPlaceholder
	}
	spans, hidden := r.scanText(v, searched, wanted)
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
func (r *Redactor) scanText(v *vault, searched searchedText, wanted trigger) (spans, hidden []span) {
	text := searched.bytes
	nameEnd, shapeEnd := 0, 0
	for i, kind := range v.candidates(searched, wanted) {
		if len(hidden) > 0 && i < hidden[len(hidden)-1].end {
			continue
		}
		if label, length := subst.PlaceholderAt(text[i:]); length > 0 {
			v.reserve(label)
			hidden = append(hidden, span{start: i, end: i + length})
			continue
		}
		if kind&triggerKnown != 0 {
			if length := v.tracked.longestAt(text[i:]); length > 0 {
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

// candidates yields, in order, each place where one of the wanted kinds of rule might apply.
func (v *vault) candidates(text searchedText, wanted trigger) iter.Seq2[int, trigger] {
	return func(yield func(int, trigger) bool) {
		triggered := v.triggers.take(&text)
		overflowed := v.overflow.next(text.bytes, 0)
		for {
			i := min(triggered, overflowed)
			if i == len(text.bytes) {
				return
			}
			var kind trigger
			if i == triggered {
				kind = v.triggers.at(text.bytes, i)
				triggered = v.triggers.take(&text)
			}
			if i == overflowed {
				kind |= triggerKnown
				overflowed = v.overflow.next(text.bytes, i+1)
			}
			if kind&wanted != 0 && !yield(i, kind&wanted) {
				return
			}
		}
	}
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
