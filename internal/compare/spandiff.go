package compare

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

// These sizes are in bytes.
const (
	maxValueWidth = 160  // a longer value is shown only where it changed
	contextSize   = 40   // of the equal text on either side of a change
	passageSize   = 1000 // after which changes that are close together go on in a new pair of lines
)

// shortenSpan keeps a changed text within the limit of a report.
func shortenSpan(text string) string {
	if isBlob(strings.Trim(text, `"`)) {
		return term.Shorten(text, maxValueWidth)
	}
	return term.Shorten(text, maxSpanSize)
}

// wholeLine shows a value or a line that only one side has.
func wholeLine(sign, text string) string {
	return sign + term.Safe(term.RevealTrailingSpaces(term.Reveal(shortenSpan(text)), ""))
}

// A quoting says how a text is written: as it is, or as a JSON string.
type quoting bool

const (
	unquoted quoting = false
	quoted   quoting = true
)

// spanDiff shows every change between two texts that differ, as a pair of lines for each passage with changes.
func spanDiff(old, fresh string, q quoting) (lines []string) {
	context := contextSize
	if max(len(old), len(fresh)) <= maxValueWidth {
		context = maxValueWidth
	}
	changes := changedSpans(old, fresh)
	equalFrom := 0
	for len(changes) > 0 && len(lines) < maxDiffLines {
		count := passageLength(changes, context)
		passage := changes[:count]
		changes = changes[count:]

		equalUpTo := len(old)
		if len(changes) > 0 {
			equalUpTo = changes[0].old.start
		}
		before := old[equalFrom:passage[0].old.start]
		isFirst := len(lines) == 0
		if !isFirst || len(before) > context {
			lines = append(lines, fmt.Sprintf("  after %s:", term.Count(utf8.RuneCountInString(before), "equal character")))
		}
		equalFrom = passage[count-1].old.end
		start := q.lead(before, context, isFirst)
		end := q.tail(old[equalFrom:equalUpTo], context, len(changes) == 0)
		removed, added := revealPassage(old, fresh, passage)
		lines = append(lines, term.Safe("- "+start+q.escape(removed)+end), term.Safe("+ "+start+q.escape(added)+end))
	}
	if len(changes) > 0 {
		lines = append(lines, andMore(len(changes), "more change"))
	}
	return lines
}

// passageLength returns how many of the first changes are close enough to share a pair of lines.
func passageLength(changes []spanPair, context int) int {
	for i := 1; i < len(changes); i++ {
		isFar := changes[i].old.start-changes[i-1].old.end > 2*context
		size := max(changes[i].old.start-changes[0].old.start, changes[i].fresh.start-changes[0].fresh.start)
		if isFar || size > passageSize {
			return i
		}
	}
	return len(changes)
}

// revealPassage returns both texts from the first of some changes to the last, with what cannot be seen in those spelled out.
func revealPassage(old, fresh string, changes []spanPair) (removed, added string) {
	for i, change := range changes {
		if i > 0 {
			equal := old[changes[i-1].old.end:change.old.start]
			removed += equal
			added += equal
		}
		oldWords, freshWords := term.RevealChange(
			shortenSpan(old[change.old.start:change.old.end]),
			shortenSpan(fresh[change.fresh.start:change.fresh.end]))
		removed += term.RevealTrailingSpaces(oldWords, old[change.old.end:])
		added += term.RevealTrailingSpaces(freshWords, fresh[change.fresh.end:])
	}
	if len(changes) > 1 && term.Appearance(removed) == term.Appearance(added) {
		// Each change can be seen, but together they cancel out.
		return term.RevealChange(removed, added)
	}
	return removed, added
}

// lead returns the end of the equal text before a passage.
func (q quoting) lead(equal string, size int, startsText bool) string {
	if startsText && len(equal) <= size {
		return q.mark() + q.escape(equal)
	}
	return "…" + q.escape(strings.ToValidUTF8(equal[max(0, len(equal)-size):], ""))
}

// tail returns the start of the equal text after a passage.
func (q quoting) tail(equal string, size int, endsText bool) string {
	if endsText && len(equal) <= size {
		return q.escape(equal) + q.mark()
	}
	return q.escape(term.Head(equal, size)) + "…"
}

func (q quoting) mark() string {
	if q == quoted {
		return `"`
	}
	return ""
}

func (q quoting) escape(text string) string {
	if q == unquoted {
		return text
	}
	encoded := rawjson.Quote(text)
	return string(encoded[1 : len(encoded)-1])
}
