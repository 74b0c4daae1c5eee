package compare

import (
	"hash/crc32"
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
	if min(len(oldWords), len(freshWords)) <= window || areUnrelated(oldWords, freshWords) {
		return changedWords(oldWords, freshWords, start, start)
	}
	// Words repeat, which makes many of them slow to align. Phrases seldom do.
	var changes []spanPair
	for _, change := range changedPieces(phrasesOf(oldWords), phrasesOf(freshWords), start, start) {
		oldWords = splitWords(old[change.old.start:change.old.end])
		freshWords = splitWords(fresh[change.fresh.start:change.fresh.end])
		changes = append(changes, changedWords(oldWords, freshWords, change.old.start, change.fresh.start)...)
	}
	return changes
}

// phrasesOf joins words into phrases. A phrase's last word alone decides that it ends, so equal passages are cut alike.
func phrasesOf(words []string) (phrases []string) {
	const oneIn = 8
	start := 0
	for i, word := range words {
		if i == len(words)-1 || (word != " " && crc32.ChecksumIEEE([]byte(word))%oneIn == 0) {
			phrases = append(phrases, strings.Join(words[start:i+1], ""))
			start = i + 1
		}
	}
	return phrases
}

// changedWords is changedPieces, but gives one change for texts that have little in common.
func changedWords(old, fresh []string, oldAt, freshAt int) []spanPair {
	if areUnrelated(old, fresh) {
		return []spanPair{{span{oldAt, oldAt + sizeOf(old)}, span{freshAt, freshAt + sizeOf(fresh)}}}
	}
	return changedPieces(old, fresh, oldAt, freshAt)
}

// changedPieces aligns the pieces of two texts, which start at the given places.
func changedPieces(old, fresh []string, oldAt, freshAt int) (changes []spanPair) {
	next := 0
	for _, hunk := range DiffLines(old, fresh) {
		equal := sizeOf(old[next:hunk.Start])
		removed := span{oldAt + equal, oldAt + equal + sizeOf(hunk.Removed)}
		added := span{freshAt + equal, freshAt + equal + sizeOf(hunk.Added)}
		changes = append(changes, spanPair{removed, added})
		next = hunk.End()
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
