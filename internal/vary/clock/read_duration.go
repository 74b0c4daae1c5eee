package clock

import (
	"slices"
	"strings"
	"unicode"
)

// numberEnd finds a number such as 12, -0.5, 1,234.5 or 1e-05.
func numberEnd(text string, at int) int {
	if runeAt(text, at) == '-' {
		at++
	}
	end := skip(text, at, unicode.IsDigit)
	if end == at {
		return -1
	}
	for groups := 0; groups < 4 && (precedesNumber(text, end, '.') || precedesNumber(text, end, ',')); groups++ {
		end = skip(text, end+1, unicode.IsDigit)
	}
	if next := runeAt(text, end); next == 'e' || next == 'E' {
		if precedesNumber(text, end, next) {
			return skip(text, end+1, unicode.IsDigit)
		}
		if precedesNumber(text, end+1, '-') || precedesNumber(text, end+1, '+') {
			return skip(text, end+2, unicode.IsDigit)
		}
	}
	return end
}

func bareNumberEnd(text string, at int) int {
	end := numberEnd(text, at)
	if end < 0 || !endsWord(text, end) || followsNumber(text, at, '.') {
		return -1
	}
	return end
}

func durationEnd(text string, at int) int {
	end, _ := readDuration(text, at)
	if end < 0 || text[end-1] == 'd' && isInID(text, at, end) {
		return -1
	}
	return end
}

// readDuration returns the end of the duration or age at the offset, or -1. side is -1 for the past, 1 for the future.
func readDuration(text string, at int) (end, side int) {
	if end := max(isoDurationEnd(text, at), stopwatchEnd(text, at)); end >= 0 {
		return end, 0
	}
	if end := phraseEnd(text, at, nowWord); end >= 0 && (end-at == len(text) || strings.Contains(text[at:end], " ")) {
		return end, -1
	}
	if next := phraseEnd(text, at, pastPrefix|futurePrefix); next >= 0 {
		end, side := readAmounts(text, skip(text, next, isSpace))
		switch {
		case end < 0:
		case strings.EqualFold(text[at:next], "for") && !strings.HasSuffix(text[:end], "siden"):
			// This "for" is English, not the Danish of "for 3 dage siden".
		case side < 0 || phraseEnd(text, at, pastPrefix) == next:
			return end, -1
		default:
			return end, 1
		}
	}
	return readAmounts(text, at)
}

// sideOfDays has the words that make an age of a number of days.
var sideOfDays = map[string]int{"old": -1, "overdue": -1, "late": -1, "since": -1, "left": 1, "remaining": 1, "until": 1}

// readAmounts reads "1m3s", "about a minute" or "2 hours and 3 minutes ago".
func readAmounts(text string, at int) (end, side int) {
	if next := phraseEnd(text, at, aboutWord); next >= 0 {
		at = skip(text, next, isSpace)
	} else if runeAt(text, at) == '<' {
		at = skip(text, at+1, isSpace)
	}
	end = -1
	var units []string
	for len(units) < 8 && side == 0 {
		unit, next := readAmount(text, at)
		// "12ms 15ms" is two durations.
		if next < 0 || len(units) > 0 && text[at] == '-' || slices.Contains(units, unit) {
			break
		}
		units = append(units, unit)
		side = sideOfUnit(unit)
		if endsWord(text, next) {
			end = next
		}
		rest := text[next:]
		if len(unit) > len("min") {
			rest = strings.TrimPrefix(rest, ",")
		}
		at = len(text) - len(strings.TrimPrefix(strings.TrimPrefix(rest, " "), "and "))
	}
	if end < 0 {
		return -1, 0
	}
	// Python prints "1 day, 0:00:01".
	end = max(end, stopwatchAfter(text, end))
	switch {
	case strings.HasPrefix(text[end:], " ago") && endsWord(text, end+len(" ago")):
		return end + len(" ago"), -1
	case strings.HasPrefix(text[end:], " from now"):
		return end + len(" from now"), 1
	case strings.HasSuffix(text[:end], "day") || strings.HasSuffix(text[:end], "days"):
		next := skip(text, end, isSpace)
		word := text[next:wordEnd(text, next)]
		if side := sideOfDays[word]; side != 0 {
			return next + len(word), side
		}
	}
	return end, side
}

// readAmount reads "12ms" or "an hour". end is -1 if there is none.
func readAmount(text string, at int) (unit string, end int) {
	next := numberEnd(text, at)
	isWord := next < 0
	if isWord {
		next = phraseEnd(text, at, amountWord)
	}
	if next < 0 {
		return "", -1
	}
	start := skip(text, next, isSpace)
	end = phraseEnd(text, start, plainUnit|pastUnit|futureUnit)
	if end < 0 {
		return "", -1
	}
	unit = text[start:end]
	// 5M and "a s" are not durations, and 123456d is a hash.
	isHash := unit == "d" && (next-at > 4 || strings.Contains(text[at:next], "e"))
	isLoneLetter := len(unit) == 1 && (isWord || unicode.IsUpper(rune(unit[0])))
	if isHash || isLoneLetter || isUnixTime(text[at:next], unit) {
		return "", -1
	}
	return unit, end
}

// unitsOfUnixTime has the first letters of the unit that a Unix time is in, by its number of digits.
var unitsOfUnixTime = map[int][]string{10: {"s"}, 13: {"ms", "mil"}, 16: {"µs", "μs", "us", "mic"}, 19: {"n"}}

// isUnixTime reports whether an amount such as "1798370931000 ms" is a time. As a duration it would be over 30 years.
func isUnixTime(number, unit string) bool {
	digits := skip(number, 0, unicode.IsDigit)
	return slices.ContainsFunc(unitsOfUnixTime[digits], func(start string) bool { return strings.HasPrefix(unit, start) })
}

// sideOfUnit tells the past from the future in languages that put the word for it last.
func sideOfUnit(unit string) int {
	switch {
	case len(entriesOf(unit, plainUnit)) > 0:
		return 0
	case len(entriesOf(unit, pastUnit)) > 0:
		return -1
	}
	return 1
}

func stopwatchAfter(text string, at int) int {
	if !strings.HasPrefix(text[at:], ", ") {
		return -1
	}
	return stopwatchEnd(text, at+2)
}

// stopwatchEnd finds 0:00:01.23.
func stopwatchEnd(text string, at int) int {
	end := skip(text, at, unicode.IsDigit)
	if end == at || followsNumber(text, at, ':') {
		return -1
	}
	groups := 0
	for groups < 2 && precedesNumber(text, end, ':') && (item{verb: 'M'}).match(text, end+1) >= 0 {
		end = item{verb: 'M'}.match(text, end+1)
		groups++
	}
	if precedesNumber(text, end, '.') {
		end = skip(text, end+1, unicode.IsDigit)
	}
	if groups == 0 || !endsWord(text, end) {
		return -1
	}
	return end
}

// isoDurationEnd finds PT1.2S or P1DT2H. P1D alone counts too.
func isoDurationEnd(text string, at int) int {
	if runeAt(text, at) != 'P' {
		return -1
	}
	end := -1
	for at++; at < len(text); at = end {
		if text[at] == 'T' {
			at++
		}
		next := numberEnd(text, at)
		if next < 0 || text[at] == '-' || !strings.ContainsRune("YMWDHS", runeAt(text, next)) {
			break
		}
		end = next + 1
	}
	if end < 0 || !endsWord(text, end) {
		return -1
	}
	return end
}
