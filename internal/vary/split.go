package vary

import (
	"slices"
	"strings"
)

// A splitter finds the items of a list in some units, which are lines or the fields of a line.
type splitter struct {
	// split returns the items, or nil if the units are not a list. What is between two items stays in its place.
	split func(units []string) []span
	// isOrderedInside means that the units of one item never change places.
	isOrderedInside bool
}

func blockSplitter(o order) splitter {
	return splitter{split: func(lines []string) []span {
		var blocks []span
		for i, line := range lines {
			switch {
			case isBlank(line), o.isSeparator(line):
			case o.level == ofIndented && indentOf(line) < indentOf(lines[0]):
				return nil
			case o.startsBlock(lines, i):
				blocks = append(blocks, span{Start: i, End: i + 1})
			case blocks == nil:
				return nil
			default:
				blocks[len(blocks)-1].End = i + 1
			}
		}
		if o.level == ofIndented && !slices.ContainsFunc(blocks, func(block span) bool { return block.End-block.Start > 1 }) {
			return nil // these are the lines inside a block
		}
		return blocks
	}}
}

func (o order) startsBlock(lines []string, i int) bool {
	switch o.level {
	case ofParagraphs:
		return i == 0 || isBlank(lines[i-1])
	case ofIndented:
		return indentOf(lines[i]) == indentOf(lines[0]) && !strings.ContainsAny(firstWord(lines[i])[:1], ")]}")
	case ofHeaded:
		return strings.HasSuffix(lines[i], ":")
	case ofSeparated:
		return !o.isSeparator(lines[i]) && (i == 0 || o.isSeparator(lastWithText(lines[:i])))
	case ofSized:
		return i%o.size == 0
	}
	return firstWord(lines[i]) == o.marker
}

func (o order) isSeparator(line string) bool {
	return o.level == ofSeparated && strings.TrimSpace(line) == o.marker
}

// lastWithText returns the last line that is not blank, if there is one.
func lastWithText(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if !isBlank(line) {
			return line
		}
	}
	return ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func firstWord(line string) string {
	for word := range strings.FieldsSeq(line) {
		return word
	}
	return ""
}

var itemSeparators = []string{",", ";", "|", "、", "，", "and", "or"}

// splitLine returns the parts of a line that may change places.
func (o order) splitLine(units []string) []span {
	switch o.level {
	case ofSentences:
		return splitSentences(units)
	case ofItems:
		return splitItems(units, itemSeparators)
	case ofJoined:
		return splitItems(units, []string{o.marker})
	}
	return runsOf(len(units), func(i int) bool { return !isBlank(units[i]) })
}

// splitItems cuts fields at the separators that are not inside brackets.
func splitItems(fields, separators []string) []span {
	var items []span
	depth := 0
	isInItem := false
	for i, text := range fields {
		switch text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		switch {
		case depth < 0:
			return nil
		case depth == 0 && slices.Contains(separators, text):
			isInItem = false
		case isBlank(text):
		case isInItem:
			items[len(items)-1].End = i + 1
		default:
			items = append(items, span{Start: i, End: i + 1})
			isInItem = true
		}
	}
	if depth != 0 {
		return nil
	}
	return items
}

func splitSentences(fields []string) []span {
	var sentences []span
	isInSentence := false
	for i, text := range fields {
		if isBlank(text) {
			continue
		}
		if !isInSentence {
			sentences = append(sentences, span{Start: i})
		}
		sentences[len(sentences)-1].End = i + 1
		isInSentence = !slices.Contains([]string{".", "!", "?", "。"}, text)
	}
	return sentences
}

// unitsOf cuts a line into fields, or finer where items are joined without spaces, as in scope=read+write.
func (o order) unitsOf(line string) []string {
	var texts []string
	for _, f := range fieldsOf(line, "") {
		parts := []field{f}
		if o.level == ofJoined {
			parts = segmentsOf(f)
		}
		for _, part := range parts {
			texts = append(texts, part.String())
		}
	}
	return texts
}
