package clock

import (
	"bytes"
	"strings"
	"time"
	"unicode"
)

const (
	longestIANAName = 48

	zoneKeys      = "tz zone timezone offset utcoffset gmtoff"
	zoneAreas     = " Africa America Antarctica Arctic Asia Atlantic Australia Europe Indian Pacific Etc US Canada "
	abbreviations = " UTC GMT ACDT ACST ADT AEDT AEST AKDT AKST AST AWST BRT BST CAT CDT CEST CET CST ChST " +
		"EAT EDT EEST EET EST HDT HKT HST IDT IST JST KST LINT MDT MESZ MEZ MSK MST NDT NPT NST NZDT NZST PDT PKT " +
		"PST SAST SGT SST WAT WEST WET WIB WIT WITA "
)

// offsetAt reads +9, +0900 or +09:00. end is -1 if there is none.
func offsetAt(text string, at int) (seconds, end int) {
	sign := runeAt(text, at)
	if sign != '+' && sign != '-' && sign != '−' {
		return 0, -1
	}
	hours, count, end := digitsAt(text, at+len(string(sign)), 5)
	var minutes int64
	switch {
	case count == 4:
		hours, minutes = hours/100, hours%100
	case count == 0 || count > 2:
		return 0, -1
	case precedesNumber(text, end, ':'), strings.HasPrefix(text[end:], ".30") && isLetter(runeBefore(text, at)):
		minutes, _, end = digitsAt(text, end+1, 2)
	}
	if hours > 14 || minutes > 45 || minutes%15 != 0 {
		return 0, -1
	}
	seconds = int(hours*3600 + minutes*60)
	if sign != '+' {
		seconds = -seconds
	}
	return seconds, end
}

// prefixedOffsetAt reads GMT+9 or UTC -5.
func prefixedOffsetAt(text string, at int) (seconds, end int) {
	if !strings.HasPrefix(text[at:], "UTC") && !strings.HasPrefix(text[at:], "GMT") {
		return 0, -1
	}
	at += len("UTC")
	if runeAt(text, at) == ' ' {
		at++
	}
	return offsetAt(text, at)
}

// statedOffset returns the offset that a zone's text states. An abbreviation states none, since CST has three meanings.
func statedOffset(zone string) (seconds int, ok bool) {
	if zone == "UTC" || zone == "GMT" || zone == "Z" {
		return 0, true
	}
	seconds, end := offsetAt(zone, 0)
	if end < 0 {
		seconds, end = prefixedOffsetAt(zone, 0)
	}
	return seconds, end == len(zone)
}

func (it item) matchZone(text string, at int) int {
	_, end := offsetAt(text, at)
	isZulu := runeAt(text, at) == 'Z' && !isLetter(runeAt(text, at+1))
	switch {
	case isZulu && (it.verb == 'Z' || it.flag == ':'):
		return at + 1
	case it.verb == 'Z' && end < at+len("+00"):
		return zoneNameEnd(text, at)
	case it.verb == 'Z', it.flag == ':' && end == at+len("+00:00"), it.flag == 0 && end == at+len("+0000") && text[at+2] != ':':
		return end
	}
	return -1
}

// zoneNameEnd finds Asia/Tokyo, JST, GMT+9 or Japan Standard Time.
func zoneNameEnd(text string, at int) int {
	if !unicode.IsUpper(runeAt(text, at)) {
		return -1
	}
	if end := ianaNameEnd(text, at); end >= 0 {
		return end
	}
	end := wordEnd(text, at)
	word := text[at:end]
	if _, offsetEnd := prefixedOffsetAt(text, at); offsetEnd >= 0 {
		return offsetEnd
	}
	if len(word) <= 4 && strings.Contains(abbreviations, " "+word+" ") {
		return end
	}
	for range 3 {
		if runeAt(text, end) != ' ' || !unicode.IsUpper(runeAt(text, end+1)) {
			break
		}
		start := end + 1
		end = wordEnd(text, start)
		isLastWord := hasAny([]string{text[start:end]}, "Standard Daylight Summer Universal Mean Islands")
		if isLastWord && strings.HasPrefix(text[end:], " Time") {
			return end + len(" Time")
		}
	}
	return -1
}

func ianaNameEnd(text string, at int) int {
	end := wordEnd(text, at)
	if runeAt(text, end) != '/' || !strings.Contains(zoneAreas, " "+text[at:end]+" ") || !unicode.IsUpper(runeAt(text, end+1)) {
		return -1
	}
	for end-at < longestIANAName && strings.ContainsRune("/_-+", runeAt(text, end)) && isLetterOrDigit(runeAt(text, end+1)) {
		end = skip(text, end+1, isLetterOrDigit)
	}
	return end
}

// zoneEnd finds a zone's name or offset that is not part of a time.
func zoneEnd(text string, at int) int {
	end := item{verb: 'Z'}.matchZone(text, at)
	if end <= at+len("Z") || !endsWord(text, end) || precedesNumber(text, end, '.') {
		return -1
	}
	return end
}

// zoneInProseEnd leaves out a whole value such as -11, which is more likely a number.
func zoneInProseEnd(text string, at int) int {
	end := zoneEnd(text, at)
	if text[at] == '-' && end == at+len("-11") && len(text) == len("-11") {
		return -1
	}
	return end
}

// ZonesIn returns the zones that a call mentions, by IANA name or as an offset such as +09:00.
func ZonesIn(text []byte) []*time.Location {
	var zones []*time.Location
	seen := map[string]bool{}
	add := func(zone *time.Location) {
		if zone != nil && !seen[zone.String()] {
			seen[zone.String()] = true
			zones = append(zones, zone)
		}
	}
	for at, c := range text {
		switch {
		case c == '/' && at+1 < len(text) && unicode.IsUpper(rune(text[at+1])):
			before := bytes.TrimRight(text[max(0, at-longestIANAName):at], `\`)
			area := before[bytes.LastIndexFunc(before, func(r rune) bool { return !unicode.IsLetter(r) })+1:]
			name := string(area) + string(text[at:min(len(text), at+longestIANAName)])
			if end := ianaNameEnd(name, 0); end >= 0 {
				add(loadZone(name[:end]))
			}
		case (c == '+' || c == '-') && at+6 <= len(text) && text[at+3] == ':':
			// Without seconds before it, the end of "09:00-10:00" is no offset.
			isRange := c == '-' && at >= 3 && text[at-3] == ':' && (at < 6 || text[at-6] != ':' && text[at-6] != 'T')
			if seconds, end := offsetAt(string(text[at:at+6]), 0); end == 6 && !isRange {
				add(fixedZone(seconds))
			}
		}
	}
	return zones
}
