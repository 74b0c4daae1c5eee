package clock

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:embed words.txt
var cldrWords string

// moreWords are those that programs print and CLDR lacks, in the form of words.txt.
const moreWords = `
short weekday|sun|mon|tues|wed|thurs|fri|sat
half|上午|下午|凌晨|中午|清晨|晚上
joiner|t|of|the|on|พ.ศ
unit|ns|us|µs|μs|ms|s|m|h|d|w|y|mo|nsec|usec|msec|msecs|millis|sec|secs|min|mins|hr|hrs|wk|wks|yr|yrs
unit|nanosecond|nanoseconds|microsecond|microseconds|second(s)|minute(s)|hour(s)|day(s)|sek|std|мс|с|сек|мин|ч
now|just now|right now|moments ago|a moment ago|gerade eben|à l'instant|刚刚|たった今
amount|a|an|one|a few|few|several|half a|half an
about|about|almost|over|less than|more than
`

// A wordKind is a set of the kinds of line in words.txt.
type wordKind uint16

const (
	longMonth wordKind = 1 << iota
	shortMonth
	longWeekday
	shortWeekday
	halfOfDay
	joiner
	plainUnit
	pastUnit
	futureUnit
	pastPrefix
	futurePrefix
	nowWord
	amountWord
	aboutWord

	monthName   = longMonth | shortMonth
	weekdayName = longWeekday | shortWeekday
)

// wordKinds has the names of the kinds, in their order.
const wordKinds = "long month|short month|long weekday|short weekday|half|joiner|unit|past unit|future unit|" +
	"past prefix|future prefix|now|amount|about"

// A phrase is one entry of one line of words.txt.
type phrase struct {
	text        string
	kind        wordKind
	line, index int
}

// dictionary holds the phrases by their first word, the longest first.
var dictionary = sync.OnceValue(func() map[string][]phrase {
	kinds := strings.Split(wordKinds, "|")
	byWord := map[string][]phrase{}
	for line, text := range strings.Split(cldrWords+moreWords, "\n") {
		entries := strings.Split(strings.TrimSpace(text), "|")
		kind := slices.Index(kinds, entries[0])
		for index, entry := range entries[1:] {
			first := entry[:wordEnd(entry, 0)]
			byWord[first] = append(byWord[first], phrase{entry, 1 << kind, line, index})
		}
	}
	for _, phrases := range byWord {
		slices.SortStableFunc(phrases, func(a, b phrase) int { return len(b.text) - len(a.text) })
	}
	return byWord
})

// phrasesAt returns the phrases that start with the word at this offset.
func phrasesAt(text string, at int) []phrase {
	end := wordEnd(text, at)
	if end == at {
		return nil
	}
	return dictionary()[strings.ToLower(text[at:end])]
}

// phraseEnd returns the end of the longest phrase of these kinds that starts at the offset, or -1.
func phraseEnd(text string, at int, kinds wordKind) int {
	for _, p := range phrasesAt(text, at) {
		if p.kind&kinds == 0 {
			continue
		}
		if end := p.endIn(text, at); end >= 0 {
			return end
		}
	}
	return -1
}

// endIn matches the phrase in any case, and with any kind of space.
func (p phrase) endIn(text string, at int) int {
	for _, want := range p.text {
		got, size := utf8.DecodeRuneInString(text[at:])
		isSame := unicode.ToLower(got) == want || want == ' ' && unicode.Is(unicode.Zs, got)
		if !isSame {
			return -1
		}
		at += size
	}
	last, next := runeBefore(text, at), runeAt(text, at)
	if isLetter(last) && isLetter(next) || unicode.IsDigit(last) && unicode.IsDigit(next) {
		return -1
	}
	return at
}

// meanings returns, as bits, the positions that name has in its lists. A name can have several: listopad is October in
// Croatian and November in Polish. Unless other is empty, only the lists that hold other too count.
func meanings(name, other string, kinds wordKind) uint16 {
	var bits uint16
	others := entriesOf(other, kinds)
	for _, p := range entriesOf(name, kinds) {
		if other == "" || slices.ContainsFunc(others, func(o phrase) bool { return o.line == p.line }) {
			bits |= 1 << p.index
		}
	}
	return bits
}

func entriesOf(name string, kinds wordKind) []phrase {
	name = strings.TrimSuffix(name, ".")
	var entries []phrase
	for _, p := range phrasesAt(name, 0) {
		if p.kind&kinds != 0 && p.endIn(name, 0) == len(name) {
			entries = append(entries, p)
		}
	}
	return entries
}

// keyWords splits a key such as elapsedMs or days_left into words in lower case.
func keyWords(key string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// hasAny reports whether one of the words is in a list that spaces separate.
func hasAny(words []string, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if slices.Contains(words, listed) {
			return true
		}
	}
	return false
}
