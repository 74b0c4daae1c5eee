package learn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

// A blank is a part of a text that varies, with the literal text that finds it.
type blank struct {
	span
	shape    shape
	recorded string // what the recording has in its place, if that is known
	// before and after are regular expressions; lead and tail are the text that they match.
	before, after, lead, tail string
	// skip is how many steady matches come before this one, or -1 if there are no steady ones.
	skip int
}

// blanksIn returns what varies in a, given the spans that do, and those that differ in the recording.
// Unsteady are the other parts that a rule must not quote: moved paths, carried ids, secrets.
func blanksIn(a string, spans, inRecording, unsteady []span) (blanks []blank, ok bool) {
	for _, s := range spans {
		b := blank{span: s, recorded: a[s.start:s.end]}
		for _, r := range inRecording {
			if r.start == s.start && r.end == s.end {
				b.recorded = r.other
			}
		}
		if b.shape, ok = shapeOf(a[s.start:s.end], s.other); !ok {
			return nil, false
		}
		// An id may happen to be all digits, or to lack a dash, in both runs.
		if wider, _ := shapeOf(a[s.start:s.end], s.other, b.recorded); wider.name == "id" && b.shape.name != "time" {
			b.shape = wider
		}
		b.anchor(a, spans, unsteady)
		blanks = append(blanks, b)
	}
	return blanks, true
}

// anchor takes as many words before the blank as it needs to match nothing steady.
func (b *blank) anchor(text string, spans, unsteady []span) {
	const fewestBytes, mostBytes = 4, 60
	limit, next := strings.LastIndexByte(text[:b.start], '\n')+1, len(text)
	for _, s := range slices.Concat(spans, unsteady) {
		if s.end <= b.start {
			limit = max(limit, s.end)
		} else if s.start >= b.end {
			next = min(next, s.start)
		}
	}
	if b.shape == anyText || b.shape == nonSpace {
		b.tail, _, _ = strings.Cut(text[b.end:next], "\n")
		b.tail = term.Head(b.tail, 2*fewestBytes)
		if b.after = regexp.QuoteMeta(b.tail); b.tail == "" && b.shape == anyText {
			b.after = "(?m:$)"
		}
	}
	for from := b.start; ; {
		from--
		for from > limit &&
			(!unicode.IsSpace(rune(text[from-1])) || text[from-1] >= utf8.RuneSelf || b.start-from < fewestBytes) &&
			(b.start-from < mostBytes || !utf8.RuneStart(text[from])) {
			from--
		}
		from = max(from, limit)
		b.lead = text[from:b.start]
		if b.before = regexp.QuoteMeta(b.lead); from == 0 {
			b.before = "^" + b.before
		} else if text[from-1] == '\n' {
			b.before = "(?m:^)" + b.before
		}
		if b.skip = b.steadyBefore(text, spans); b.skip < 0 || from == limit || b.start-from >= mostBytes {
			return
		}
	}
}

func (b *blank) pattern() string { return b.before + b.shape.pattern + b.after }

// steadyBefore returns how many matches come before the blank's own, or -1 if every match varies.
func (b *blank) steadyBefore(text string, spans []span) int {
	own, steady := 0, false
	for i, match := range regexp.MustCompile(b.pattern()).FindAllStringIndex(text, -1) {
		start := match[0] + len(b.lead)
		if start == b.start {
			own = i
		}
		steady = steady || !slices.ContainsFunc(spans, func(s span) bool { return s.start == start })
	}
	if !steady {
		return -1
	}
	return own
}

// edit returns the jq that blanks it.
func (b *blank) edit() string {
	replacement := rawjson.Quote(b.lead + "<" + b.shape.name + ">" + b.tail)
	if b.skip < 0 {
		return fmt.Sprintf("gsub(%s; %s)", rawjson.Quote(b.pattern()), replacement)
	}
	return fmt.Sprintf("sub(%s; .before + %s)", rawjson.Quote(b.skipping()+b.pattern()), replacement)
}

// capture returns the jq that reads it.
func (b *blank) capture() string {
	pattern := b.before + "(?<value>" + b.shape.pattern + ")" + b.after
	if b.skip < 0 {
		return fmt.Sprintf(`capture(%s; "g").value`, rawjson.Quote(pattern))
	}
	return fmt.Sprintf("capture(%s).value", rawjson.Quote(b.skipping()+pattern))
}

func (b *blank) skipping() string {
	return fmt.Sprintf(`\A(?<before>(?:(?s:.*?)%s){%d}(?s:.*?))`, b.pattern(), b.skip)
}

// editAll blanks from the end, so that the text before each blank is still as it was.
func editAll(blanks []blank) string {
	var edits []string
	for _, b := range slices.Backward(blanks) {
		if !slices.Contains(edits, b.edit()) {
			edits = append(edits, b.edit())
		}
	}
	return strings.Join(edits, " | ")
}

// union joins two lists of spans, in order, less those of more that overlap one of first.
func union(first, more []span) []span {
	for _, s := range more {
		if !slices.ContainsFunc(first, func(f span) bool { return f.start < s.end && s.start < f.end }) {
			first = append(first, s)
		}
	}
	slices.SortFunc(first, func(a, b span) int { return a.start - b.start })
	return first
}
