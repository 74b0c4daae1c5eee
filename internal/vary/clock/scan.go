package clock

import (
	"slices"
	"strings"
	"unicode"
)

// Scan returns, in order and without overlaps, each part of text that may be a time, a date, a weekday, a zone's name,
// a duration or an age. text is a JSON string's content or a JSON number's literal, and key is the nearest object key.
func Scan(text, key string) []Span {
	if isWholeValue(text, key) {
		return []Span{{0, len(text)}}
	}
	return findAll(text, func(at int) int {
		if first := runeAt(text, at); isLetter(first) && first != 'P' && phrasesAt(text, at) == nil {
			return zoneEnd(text, at)
		}
		end := max(timeEnd(text, at), epochEnd(text, at), loneFieldEnd(text, at))
		return max(end, durationEnd(text, at), zoneInProseEnd(text, at))
	})
}

// isWholeValue reports whether only its key shows that text may be ours, as in "hour": 7.
func isWholeValue(text, key string) bool {
	if key == "" || text == "" {
		return false
	}
	isNumber := numberEnd(text, 0) == len(text)
	if !isNumber && phraseEnd(text, 0, monthName|weekdayName) < 0 {
		return false
	}
	words := keyWords(key)
	if keyedLayout(text, words) != nil {
		return true
	}
	return isNumber && (namesDuration(words) || dayCountKind(words) != 0 || hasAny(words, zoneKeys))
}

func timeEnd(text string, at int) int {
	if !unicode.IsDigit(runeAt(text, at)) && phraseEnd(text, at, monthName|weekdayName|halfOfDay) < 0 {
		return -1
	}
	end, _ := readTime(text, at)
	// In the "12 Dec 25 18:51" of ls -l, 12 is the file's size.
	if next := skip(text, at, unicode.IsDigit) + 1; end > next && next > at+1 && text[next-1] == ' ' {
		if later, _ := readTime(text, next); later > end {
			return -1
		}
	}
	return end
}

// epochLayout returns the layout of the Unix time that starts at the offset, or nil. Its length gives its unit.
func epochLayout(text string, at int) layout {
	_, count, end := digitsAt(text, at, 20)
	if count < 10 || count%3 != 1 {
		return nil
	}
	l := layout{{verb: 's'}}
	if count > 10 {
		l[0].flag = byte('0' + count - 10)
	}
	if precedesNumber(text, end, '.') {
		l = append(l, item{text: "."}, item{verb: 'f'})
	}
	return l
}

func epochEnd(text string, at int) int {
	if l := epochLayout(text, at); l != nil {
		return l.endIn(text, at)
	}
	return -1
}

// loneFieldEnd finds a year in prose, or the full name of a month or a weekday.
func loneFieldEnd(text string, at int) int {
	end := phraseEnd(text, at, longMonth|longWeekday)
	if end < 0 && strings.HasPrefix(text[at:], "20") && len(text) > 4 {
		end = layout{{verb: 'Y'}}.endIn(text, at)
		// The year of "2020-2026" or "INV-2026-7" counts, but not a group of a UUID.
		isGroup := end >= 0 && isInID(text, at, end) && strings.Count(text[max(0, at-16):min(len(text), end+16)], "-") >= 3
		if isGroup {
			return -1
		}
	}
	if end < 0 || !endsWord(text, end) || text[at:end] == "may" {
		return -1
	}
	return end
}

// keyedFields are the layouts of a single field, by the last word of its key.
var keyedFields = [...]struct{ keys, layouts string }{
	{"year yyyy", "%Y"},
	{"month mon", "%-m %b"},
	{"weekday dow wday", "%w %a"},
	{"week weeknumber isoweek", "%V"},
	{"yday doy", "%j"},
	{"quarter", "%q"},
	{"day date mday today", "%-d %a"},
	{"hour", "%-H"},
	{"minute", "%-M"},
	{"second", "%-S"},
	{"millisecond microsecond nanosecond", "%-f"},
}

var partsOf = map[string]string{"day of week": "dow", "day of month": "mday", "day of year": "doy", "week of year": "week"}

func keyedLayout(text string, words []string) layout {
	if len(words) == 0 || slices.Contains(words, "per") {
		return nil
	}
	name := words[len(words)-1]
	switch {
	case len(words) > 2 && words[len(words)-2] == "of":
		name = partsOf[strings.Join(words[len(words)-3:], " ")]
	case len(words) > 1 && hasAny([]string{name}, "name short abbr number num"):
		name = words[len(words)-2]
	}
	for _, field := range keyedFields {
		if !hasAny([]string{name}, field.keys) {
			continue
		}
		for template := range strings.FieldsSeq(field.layouts) {
			if l := pieceLayout(template); l.match(text, 0, nil) == len(text) {
				return l
			}
		}
	}
	return nil
}

// layoutsOf returns each layout that the whole text can have.
func layoutsOf(text, key string) []layout {
	if epochEnd(text, 0) == len(text) {
		return []layout{epochLayout(text, 0)}
	}
	if end, layouts := readTime(text, 0); end == len(text) {
		return layouts
	}
	if l := keyedLayout(text, keyWords(key)); l != nil {
		return []layout{l}
	}
	switch len(text) {
	case phraseEnd(text, 0, longWeekday):
		return []layout{{{verb: 'a'}}}
	case phraseEnd(text, 0, longMonth):
		return []layout{{{verb: 'b'}}}
	case item{verb: 'Y'}.match(text, 0):
		return []layout{{{verb: 'Y'}}}
	}
	return nil
}
