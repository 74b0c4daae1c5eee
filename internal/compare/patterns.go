package compare

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/mcptape/mcptape/internal/subst"
)

// anyValue is the pattern of every text that is one placeholder and nothing else.
var anyValue = subst.Placeholder("value")

// patternOf reports whether a recorded text may stand for others, because it has
// placeholders or was cut short. Texts that stand for the same ones get the same pattern.
func patternOf(text string) (pattern string, ok bool) {
	if subst.IsPlaceholder(text) {
		return anyValue, true
	}
	literals, labels := subst.SplitAtPlaceholders(text)
	if len(labels) == 0 {
		_, _, isCut := subst.SplitCut(text)
		return text, isCut
	}
	var joined strings.Builder
	for i, label := range labels {
		// A label only matters if it lets its placeholder stand for several lines.
		placeholder := subst.Placeholder(subst.BaseLabel(label))
		if !subst.Matches("a"+placeholder, "a\n") {
			placeholder = anyValue
		}
		joined.WriteString(literals[i] + placeholder)
	}
	return joined.String() + literals[len(labels)], true
}

// Patterns finds the recorded texts that stand for a live one, without trying each.
// The zero value is empty.
type Patterns struct {
	// This is a tree of literal parts. The first step is how a pattern
	// starts, the second how it ends, and the others what is between.
	next    map[string]*Patterns
	lengths []int // of the keys of next, ascending

	hiding map[string]bool // the patterns with placeholders whose literal parts lead here
	cut    map[int]string  // the cut texts whose start leads here, by how much they lack
}

// Add adds a recorded text, and returns what Matching will call it. Ordinary text is only returned.
func (p *Patterns) Add(text string) string {
	pattern, ok := patternOf(text)
	if !ok {
		return text
	}
	literals, labels := subst.SplitAtPlaceholders(pattern)
	if len(labels) == 0 {
		start, missing, _ := subst.SplitCut(pattern)
		node := p.step(start)
		if node.cut == nil {
			node.cut = map[int]string{}
		}
		node.cut[missing] = pattern
		return pattern
	}
	middle, end := literals[1:len(labels)], literals[len(labels)]
	if beforeCut, _, isCut := subst.SplitCut(end); isCut {
		middle = append(middle, beforeCut)
		end = ""
	}
	node := p.step(literals[0]).step(end)
	for _, literal := range middle {
		node = node.step(literal)
	}
	if node.hiding == nil {
		node.hiding = map[string]bool{}
	}
	node.hiding[pattern] = true
	return pattern
}

func (p *Patterns) step(literal string) *Patterns {
	if p.next == nil {
		p.next = map[string]*Patterns{}
	}
	if p.next[literal] == nil {
		p.next[literal] = &Patterns{}
	}
	if i, found := slices.BinarySearch(p.lengths, len(literal)); !found {
		p.lengths = slices.Insert(p.lengths, i, len(literal))
	}
	return p.next[literal]
}

// Matching returns the patterns that stand for a live text.
func (p *Patterns) Matching(text string) (patterns []string) {
	for _, startLength := range p.lengthsUpTo(len(text)) {
		started := p.next[text[:startLength]]
		if started == nil {
			continue
		}
		rest := text[startLength:]
		if started.cut != nil {
			if pattern, ok := started.cut[len(utf16.Encode([]rune(rest)))]; ok {
				patterns = append(patterns, pattern)
			}
		}
		for _, endLength := range started.lengthsUpTo(len(rest)) {
			if ended := started.next[rest[len(rest)-endLength:]]; ended != nil {
				patterns = ended.appendMatching(patterns, text, rest[:len(rest)-endLength])
			}
		}
	}
	slices.Sort(patterns)
	return patterns
}

func (p *Patterns) lengthsUpTo(limit int) []int {
	end, _ := slices.BinarySearch(p.lengths, limit+1)
	return p.lengths[:end]
}

// appendMatching adds the patterns under p that stand for text. Their remaining literal parts must be in middle.
func (p *Patterns) appendMatching(patterns []string, text, middle string) []string {
	for pattern := range p.hiding {
		if subst.Matches(pattern, text) {
			patterns = append(patterns, pattern)
		}
	}
	for _, literal := range p.likelyIn(middle) {
		if _, rest, found := strings.Cut(middle, literal); found {
			patterns = p.next[literal].appendMatching(patterns, text, rest)
		}
	}
	return patterns
}

// likelyIn returns the next literal parts that text may contain. If they are few, that is all of them.
func (p *Patterns) likelyIn(text string) []string {
	lengths := p.lengthsUpTo(len(text))
	if len(lengths) == 0 {
		return nil
	}
	if longest := lengths[len(lengths)-1]; len(p.next) <= longest {
		return slices.Collect(maps.Keys(p.next))
	}
	found := map[string]bool{}
	for _, length := range lengths {
		for start := range len(text) - length + 1 {
			if part := text[start : start+length]; p.next[part] != nil {
				found[part] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}
