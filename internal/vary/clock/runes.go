package clock

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func runeAt(text string, at int) rune {
	r, _ := utf8.DecodeRuneInString(text[at:])
	return r
}

func runeBefore(text string, at int) rune {
	r, _ := utf8.DecodeLastRuneInString(text[:at])
	return r
}

// isUnspaced reports whether r is of a script in which a word may start at any character.
func isUnspaced(r rune) bool {
	return r >= 0x1100 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// isLetter reports whether r continues a word.
func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r)
	}
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && !isUnspaced(r)
}

func isLetterOrDigit(r rune) bool { return isLetter(r) || unicode.IsDigit(r) }

// wordEnd returns the end of the word at the offset, which is the offset itself if no word is there.
func wordEnd(text string, at int) int {
	if r := runeAt(text, at); isUnspaced(r) {
		return at + utf8.RuneLen(r)
	}
	return skip(text, at, isLetter)
}

func skip(text string, at int, belongs func(rune) bool) int {
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !belongs(r) {
			break
		}
		at += size
	}
	return at
}

func isSpace(r rune) bool { return r == ' ' || r > utf8.RuneSelf && unicode.Is(unicode.Zs, r) }

// digitsAt reads up to limit digits of any script.
func digitsAt(text string, at, limit int) (value int64, count, end int) {
	for count < limit && at < len(text) && '0' <= text[at] && text[at] <= '9' {
		value = value*10 + int64(text[at]-'0')
		count++
		at++
	}
	for count < limit && at < len(text) && text[at] >= utf8.RuneSelf {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !unicode.IsDigit(r) {
			break
		}
		// Unicode keeps each script's digits in a row, from zero to nine.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		value = value*10 + int64(r-zero)%10
		count++
		at += size
	}
	return value, count, at
}

// findAll returns the places at which endAt, tried at the start of each word, number or sign, gives an end.
// endAt returns -1 for no match.
func findAll(text string, endAt func(at int) int) []Span {
	var spans []Span
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		canStart := isLetterOrDigit(r) || isUnspaced(r) || r == '+' || r == '-' || r == '<'
		if canStart && (isUnspaced(r) || !isLetterOrDigit(runeBefore(text, at))) {
			if end := endAt(at); end > at {
				spans = append(spans, Span{at, end})
				at = end
				continue
			}
		}
		at = max(at+size, skip(text, at, isLetterOrDigit))
	}
	return spans
}

// endsWord reports whether a value may end at the offset. A date may end before the T of a timestamp, and a
// Unix time before its unit.
func endsWord(text string, at int) bool {
	next := runeAt(text, at)
	if next == 'T' && unicode.IsDigit(runeAt(text, at+1)) {
		return true
	}
	return !isLetterOrDigit(next) || isUnspaced(runeBefore(text, at)) || endsUnixTime(text, at)
}

// endsUnixTime reports whether the offset is between a Unix time and the symbol of its unit, as in 1798370931000ms.
func endsUnixTime(text string, at int) bool {
	const longestSymbol = len("µs")
	number := text[len(strings.TrimRightFunc(text[:at], unicode.IsDigit)):at]
	unit := text[at:skip(text, at, isLetterOrDigit)]
	return len(unit) <= longestSymbol && strings.HasSuffix(unit, "s") && isUnixTime(number, unit)
}

// isInID reports whether a hyphen joins the span to more letters or digits, as it does the groups of a UUID.
func isInID(text string, start, end int) bool {
	return runeBefore(text, start) == '-' && isLetterOrDigit(runeBefore(text, start-1)) ||
		runeAt(text, end) == '-' && isLetterOrDigit(runeAt(text, end+1))
}

// followsNumber reports whether a digit and this mark come just before the offset.
func followsNumber(text string, at int, mark rune) bool {
	return runeBefore(text, at) == mark && unicode.IsDigit(runeBefore(text, at-1))
}

// precedesNumber reports whether this mark and a digit come at the offset.
func precedesNumber(text string, at int, mark rune) bool {
	return runeAt(text, at) == mark && unicode.IsDigit(runeAt(text, at+1))
}
