package compare

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

// These sizes are in bytes.
const (
	maxValueWidth = 160  // a longer value is shown only where it changed
	contextSize   = 40   // of the equal text on either side of a change
	passageSize   = 1000 // after which changes that are close together go on in a new pair of lines
	maxWordSize   = 64   // a longer word is compared by its characters
)

// A span is the part of a text from start up to end.
type span struct{ start, end int }

// A spanPair is a part of the old text, and the part of the fresh one that took its place.
type spanPair struct{ old, fresh span }

// changedSpans returns the places where two texts differ, in whole words.
func changedSpans(old, fresh string) []spanPair {
	start, end := term.CommonEnds(old, fresh)
	// Both ends go back to the edge of a word, unless that is a long one.
	if inWord := start - len(strings.TrimRightFunc(old[:start], isInWord)); inWord <= maxWordSize {
		start -= inWord
	}
	if inWord := end - len(strings.TrimLeftFunc(old[len(old)-end:], isInWord)); inWord <= maxWordSize {
		end -= inWord
	}
	oldMiddle, freshMiddle := old[start:len(old)-end], fresh[start:len(fresh)-end]
	if isBlob(oldMiddle) && isBlob(freshMiddle) {
		return []spanPair{{span{start, len(old) - end}, span{start, len(fresh) - end}}}
	}

	oldWords := splitWords(oldMiddle)
	var changes []spanPair
	nextWord := 0
	oldAt, freshAt := start, start
	for _, hunk := range DiffLines(oldWords, splitWords(freshMiddle)) {
		equal := sizeOf(oldWords[nextWord:hunk.Start])
		removed := span{oldAt + equal, oldAt + equal + sizeOf(hunk.Removed)}
		added := span{freshAt + equal, freshAt + equal + sizeOf(hunk.Added)}
		changes = append(changes, spanPair{removed, added})
		nextWord = hunk.End()
		oldAt, freshAt = removed.end, added.end
	}
	return changes
}

// isInWord is also true of an invalid byte, which keeps the three of a lone surrogate together.
func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) || r == utf8.RuneError
}

// splitWords cuts text into words, and single characters between them.
func splitWords(text string) (words []string) {
	for len(text) > 0 {
		size := len(text) - len(strings.TrimLeftFunc(text, isInWord))
		if size == 0 {
			_, size = utf8.DecodeRuneInString(text)
		}
		if size > maxWordSize {
			words = append(words, strings.Split(text[:size], "")...)
		} else {
			words = append(words, text[:size])
		}
		text = text[size:]
	}
	return words
}

func sizeOf(words []string) (size int) {
	for _, word := range words {
		size += len(word)
	}
	return size
}

// isBlob reports whether text is a long run of base64 or hex, in which nobody can read a change.
func isBlob(text string) bool {
	const longestWord = 1 << 16
	isOther := func(r rune) bool { return r >= utf8.RuneSelf || (!isInWord(r) && r != '+' && r != '/' && r != '=') }
	if len(text) <= passageSize || strings.ContainsFunc(text, isOther) {
		return false
	}
	return strings.Contains(text, "+") || len(text) > longestWord
}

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
