package clock

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Words in a key, or before a value, that say what it is.
const (
	measuredWords = "elapsed took latency uptime rtt"
	lengthWords   = measuredWords + " duration age ttl runtime"
	unitWords     = "ms us ns millis milliseconds micros microseconds nanos nanoseconds s sec secs seconds"
	longUnitWords = "mins minutes hrs hours days"
	countWords    = "count tokens bytes size items rows requests calls credits quota balance attempts retries " +
		"per id score price"
)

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
	// The "s" of "file(s)" is no unit, and uptime_checks is a count.
	isPlural := strings.HasSuffix(last, "s") && !hasAny([]string{last}, unitWords+" "+longUnitWords)
	if isPlural || len(words) == 1 && hasAny(words, "s us ns") {
		return false
	}
	isWait := hasAny(words, "expires retry reset resets") && hasAny(words, "in after")
	return hasAny(words, lengthWords) || hasAny([]string{last}, unitWords) || strings.HasSuffix(last, "time") || isWait ||
		hasAny(words, "time") && hasAny(words, "taken spent left remaining")
}

func inferDuration(e Evidence) (Rule, bool) {
	text := e.Live[0].Text
	key, before := keyWords(e.Key), keyWords(e.Before)
	words := slices.Concat(key, before)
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
	isAge := hasAny(key, "age uptime elapsed") && hasAny(key, "mins minutes hrs hours") && !hasAny(key, "max min")
	isLikely := isAge || side < 0 && (text != "now" || namesDuration(key)) || isMeasured && !isSteady ||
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
