package compare

import (
	"hash/maphash"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/term"
)

// maxWordSize is in bytes. A longer word is compared by its characters.
const maxWordSize = 64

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
	if inWord := len(leadingRun(old[len(old)-end:], isInWord)); inWord <= maxWordSize {
		end -= inWord
	}
	oldWords := splitWords(old[start : len(old)-end])
	freshWords := splitWords(fresh[start : len(fresh)-end])
	if areUnrelated(oldWords, freshWords) {
		return []spanPair{{span{start, len(old) - end}, span{start, len(fresh) - end}}}
	}

	var changes []spanPair
	nextWord := 0
	oldAt, freshAt := start, start
	for _, hunk := range DiffLines(oldWords, freshWords) {
		equal := sizeOf(oldWords[nextWord:hunk.Start])
		removed := span{oldAt + equal, oldAt + equal + sizeOf(hunk.Removed)}
		added := span{freshAt + equal, freshAt + equal + sizeOf(hunk.Added)}
		changes = append(changes, spanPair{removed, added})
		nextWord = hunk.End()
		oldAt, freshAt = removed.end, added.end
	}
	return changes
}

// areUnrelated reports whether two long texts have few phrases in common. To align those is slow, and shows nothing.
func areUnrelated(a, b []string) bool {
	const fewWords, phraseLength = 500, 8
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) <= fewWords {
		return false
	}
	seed := maphash.MakeSeed()
	phraseAt := func(words []string, i int) uint64 {
		return maphash.Comparable(seed, [phraseLength]string(words[i:]))
	}
	inB := map[uint64]bool{}
	for i := range len(b) - phraseLength {
		inB[phraseAt(b, i)] = true
	}
	common := 0
	for i := range len(a) - phraseLength {
		if inB[phraseAt(a, i)] {
			common++
		}
	}
	return common < len(a)/3
}

// isInWord is also true of an invalid byte, which keeps the three of a lone surrogate together.
func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) || r == utf8.RuneError
}

// splitWords cuts text into words, and single characters between them. A blob is one word.
func splitWords(text string) (words []string) {
	noBlobUpTo := 0
	for at := 0; at < len(text); {
		rest := text[at:]
		word := leadingRun(rest, isInWord)
		if word == "" {
			_, size := utf8.DecodeRuneInString(rest)
			word = rest[:size]
		}
		if at >= noBlobUpTo {
			run := leadingRun(rest, isInBase64)
			noBlobUpTo = at + len(run)
			if isBlob(run) {
				word = run
			}
		}
		if len(word) > maxWordSize && !isBlob(word) {
			words = append(words, strings.Split(word, "")...)
		} else {
			words = append(words, word)
		}
		at += len(word)
	}
	return words
}

func leadingRun(text string, belongs func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, belongs))]
}

func sizeOf(words []string) (size int) {
	for _, word := range words {
		size += len(word)
	}
	return size
}

func isInBase64(r rune) bool {
	return r == '+' || r == '/' || r == '=' || (r < utf8.RuneSelf && isInWord(r))
}

// isBlob reports whether text is a long run of base64 or hex, in which nobody can read a change.
func isBlob(text string) bool {
	const shortestBase64, shortestHex = 1000, 1 << 16
	if len(text) < shortestBase64 || leadingRun(text, isInBase64) != text {
		return false
	}
	return strings.Contains(text, "+") || len(text) >= shortestHex
}
