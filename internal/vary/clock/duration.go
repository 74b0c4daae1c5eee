package clock

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Words in a key, or before a value, that say what it is.
const (
	measuredWords = "elapsed took latency uptime rtt"
	lengthWords   = measuredWords + " duration age ttl remaining runtime"
	unitWords     = "ms us ns millis milliseconds micros microseconds nanos nanoseconds s sec secs seconds"
	countWords    = "count tokens bytes size items rows requests calls credits quota balance attempts retries per id score price"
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
		if end, _ := readAmounts(text, skip(text, next, isSpace)); end >= 0 {
			if phraseEnd(text, at, pastPrefix) == next {
				return end, -1
			}
			return end, 1
		}
	}
	return readAmounts(text, at)
}

// readAmounts reads "1m3s", "about a minute" or "2 hours and 3 minutes ago".
func readAmounts(text string, at int) (end, side int) {
	if next := phraseEnd(text, at, aboutWord); next >= 0 {
		at = skip(text, next, isSpace)
	} else if runeAt(text, at) == '<' {
		at = skip(text, at+1, isSpace)
	}
	end = -1
	for count := 0; count < 8 && side == 0; count++ {
		next := numberEnd(text, at)
		isWord := next < 0
		if isWord {
			next = phraseEnd(text, at, amountWord)
		}
		if next < 0 || count > 0 && text[at] == '-' {
			break
		}
		unitStart := skip(text, next, isSpace)
		unitEnd := phraseEnd(text, unitStart, plainUnit|pastUnit|futureUnit)
		// 5M and 5 D are not durations, and neither is "a s".
		isSymbol := unitEnd == unitStart+1
		if unitEnd < 0 || isSymbol && (isWord || unicode.IsUpper(runeAt(text, unitStart))) {
			break
		}
		switch unitEnd {
		case phraseEnd(text, unitStart, plainUnit):
		case phraseEnd(text, unitStart, pastUnit):
			side = -1
		default:
			side = 1
		}
		if endsWord(text, unitEnd) {
			end = unitEnd
		}
		at = unitEnd
		for _, between := range []string{",", " ", "and "} {
			if strings.HasPrefix(text[at:], between) {
				at += len(between)
			}
		}
	}
	if end < 0 {
		return -1, 0
	}
	// Python prints "1 day, 0:00:01".
	end = max(end, stopwatchAfter(text, end))
	for i, suffix := range []string{" ago", "", " from now"} {
		if suffix != "" && strings.HasPrefix(text[end:], suffix) && endsWord(text, end+len(suffix)) {
			return end + len(suffix), i - 1
		}
	}
	return end, side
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

func checkDuration(recorded, live string) error {
	end, side := readDuration(live, 0)
	_, recordedSide := readDuration(recorded, 0)
	switch {
	case end != len(live):
		return errors.New("is not a duration")
	case strings.HasPrefix(live, "-") || strings.Contains(live, " -"):
		return errors.New("is negative")
	case side > 0 && recordedSide < 0 && phraseEnd(recorded, 0, nowWord) < 0:
		return errors.New("is in the future, not in the past")
	case side < 0 && recordedSide > 0 && phraseEnd(live, 0, nowWord) < 0:
		return errors.New("is in the past, not in the future")
	}
	return nil
}

func checkBareDuration(recorded, live string, w Window) error {
	switch {
	case numberEnd(live, 0) != len(live):
		return errors.New("is not a number")
	case live[0] == '-':
		return errors.New("is negative")
	case isRecentEpoch(live, w) && epochEnd(recorded, 0) < 0:
		return errors.New("is a time, not a duration")
	}
	return nil
}

func isRecentEpoch(text string, w Window) bool {
	if epochEnd(text, 0) != len(text) {
		return false
	}
	l := epochLayout(text, 0)
	parts := l.split(text)
	return l.decode(parts, parts).epoch.Sub(w.End).Abs() < day
}

// namesDuration reports whether a number under these words is a duration.
func namesDuration(words []string) bool {
	if len(words) == 0 || hasAny(words, countWords) {
		return false
	}
	last := words[len(words)-1]
	isWait := hasAny(words, "expires retry reset resets") && hasAny(words, "in after")
	return hasAny(words, lengthWords) || hasAny([]string{last}, unitWords) || strings.HasSuffix(last, "time") || isWait ||
		hasAny(words, "time") && hasAny(words, "taken spent left")
}

func inferDuration(e Evidence) (Rule, bool) {
	text := e.Live[0].Text
	key, before := keyWords(e.Key), keyWords(e.Before)
	words := append(key, before...)
	r := Rule{kind: kindDuration}
	end, side := readDuration(text, 0)
	switch {
	case numberEnd(text, 0) == len(text):
		r.kind = kindBareDuration
		isTime := epochEnd(text, 0) >= 0 && !hasAny(words, lengthWords)
		if isTime || !namesDuration(key) && !namesDuration(before) {
			return r, false
		}
	case end != len(text):
		return r, false
	case stopwatchEnd(text, 0) == end && !strings.HasPrefix(text, "0:") && !strings.HasPrefix(text, "00:"):
		// This is more likely a time of day.
		if !hasAny(words, lengthWords) {
			return r, false
		}
	}
	if e.liveVaried() {
		return r, true
	}
	isSteady := e.Recorded.Text == text
	r.orUnchanged = isSteady
	isMeasured := hasAny(words, measuredWords)
	isTimed := hasAny(words, "duration time runtime") && (hasAny(words, "ms millis") || strings.HasSuffix(text, "ms")) ||
		side > 0 && strings.HasSuffix(text, "ms")
	isLikely := side < 0 && (text != "now" || namesDuration(key)) || isMeasured && !isSteady ||
		(isMeasured || isTimed) && isTiny(text)
	return r, isLikely && !e.WasSent
}

// isTiny reports whether a timing is so short that several runs may well give the same one.
func isTiny(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	end := numberEnd(text, 0)
	if end < 0 {
		return false
	}
	value, err := strconv.ParseFloat(text[:end], 64)
	unit := strings.TrimSpace(text[end:])
	return err == nil && (value < 0.1 || value <= 1 && (unit == "" || unit == "ms"))
}

// dayCountKind tells from a key such as age_days or days_left which way a count of days moves. It is 0 for other keys.
func dayCountKind(words []string) kind {
	switch {
	case !hasAny(words, "days"):
		return 0
	case hasAny(words, "left until till remaining to"):
		return kindDaysLeft
	case hasAny(words, "age ago since old overdue open elapsed") && !hasAny(words, "max min"):
		return kindDaysPassed
	}
	return 0
}

func inferDayCount(e Evidence) (Rule, bool) {
	counted := e.Recorded.Window.End
	if counted.IsZero() {
		counted = e.Live[0].Window.End
	}
	r := Rule{kind: dayCountKind(keyWords(e.Key)), counted: counted.UTC().Truncate(time.Minute)}
	r.orUnchanged = e.Recorded.Text == e.Live[0].Text
	return r, r.kind != 0 && !counted.IsZero() && !e.WasSent && !e.liveVaried()
}

func (r Rule) checkDayCount(recorded, live string, w Window) error {
	was, recordedErr := strconv.Atoi(recorded)
	is, err := strconv.Atoi(live)
	if err != nil || recordedErr != nil {
		return errors.New("is not a whole number of days")
	}
	if w.End.IsZero() || r.orUnchanged && is == was {
		return nil
	}
	// The count may change at any hour, so a part of a day may or may not count. A few minutes do not.
	passed := w.End.Sub(r.counted).Round(time.Hour).Hours() / 24
	if r.kind == kindDaysLeft {
		passed = -passed
	}
	fewest, most := was+int(math.Floor(passed)), was+int(math.Ceil(passed))
	hasRunOut := is == 0 && fewest < 0
	if fewest <= is && is <= most || hasRunOut {
		return nil
	}
	return fmt.Errorf("is not %d, which the recorded count would be by now", was+int(math.Round(passed)))
}
