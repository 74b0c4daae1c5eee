package clock

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Zones are the values of TZ in the first two live runs. They are 25 hours apart, so even their dates differ.
var Zones = [2]struct {
	Name     string
	Location *time.Location
}{
	{"Pacific/Kiritimati", time.FixedZone("Pacific/Kiritimati", 14*3600)},
	{"Pacific/Pago_Pago", time.FixedZone("Pacific/Pago_Pago", -11*3600)},
}

const (
	zoneKeys      = "tz zone timezone offset utcoffset gmtoff"
	zoneAreas     = " Africa America Antarctica Arctic Asia Atlantic Australia Europe Indian Pacific Etc US Canada "
	abbreviations = " UTC GMT ACDT ACST ADT AEDT AEST AKDT AKST AST AWST BRT BST CAT CDT CEST CET CST ChST EAT EDT EEST EET EST " +
		"HDT HKT HST IDT IST JST KST LINT MDT MESZ MEZ MSK MST NDT NPT NST NZDT NZST PDT PKT PST SAST SGT SST WAT WEST WET " +
		"WIB WIT WITA "
)

// realOffsets are the offsets that are in use, in seconds, the nearest to UTC first.
var realOffsets = sync.OnceValue(func() []int {
	var offsets []int
	for hour := range 15 {
		offsets = append(offsets, hour*3600)
		if 0 < hour && hour <= 12 {
			offsets = append(offsets, -hour*3600)
		}
	}
	for _, minutes := range []int{-570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825} {
		offsets = append(offsets, minutes*60)
	}
	return offsets
})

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
	case precedesNumber(text, end, ':'):
		minutes, _, end = digitsAt(text, end+1, 2)
	}
	if hours > 14 || minutes > 59 {
		return 0, -1
	}
	seconds = int(hours*3600 + minutes*60)
	if sign != '+' {
		seconds = -seconds
	}
	return seconds, end
}

// statedOffset returns the offset that a zone's text states. An abbreviation states none, since CST has three meanings.
func statedOffset(zone string) (seconds int, ok bool) {
	rest := strings.TrimPrefix(strings.TrimPrefix(zone, "UTC"), "GMT")
	if rest == "" || rest == "Z" {
		return 0, true
	}
	seconds, end := offsetAt(rest, 0)
	return seconds, end == len(rest)
}

func formatOffset(seconds int) string {
	return time.Unix(0, 0).In(time.FixedZone("", seconds)).Format("-07:00")
}

func fixedZone(seconds int) *time.Location {
	if seconds == 0 {
		return time.UTC
	}
	return time.FixedZone(formatOffset(seconds), seconds)
}

func isFixed(zone *time.Location) bool {
	if zone == nil {
		return false
	}
	_, ok := statedOffset(zone.String())
	return ok
}

func offsetIn(zone *time.Location, t time.Time) int {
	// The real zone knows that Kiritimati had another offset before 1995.
	if zone == Zones[0].Location && t.Year() <= 1995 {
		if named := loadZone(zone.String()); named != nil {
			zone = named
		}
	}
	_, seconds := t.In(zone).Zone()
	return seconds
}

// winterAndSummer returns the offsets that the zone has in t's year.
func winterAndSummer(zone *time.Location, t time.Time) []int {
	january := time.Date(t.Year(), time.January, 15, 0, 0, 0, 0, time.UTC)
	return []int{offsetIn(zone, january), offsetIn(zone, january.AddDate(0, 6, 0))}
}

var loadedZones sync.Map

// loadZone returns the zone with this IANA name, or nil.
func loadZone(name string) *time.Location {
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, _ := time.LoadLocation(name)
	loadedZones.Store(name, zone)
	return zone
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
	if _, offsetEnd := offsetAt(text, end); offsetEnd >= 0 && (word == "UTC" || word == "GMT") {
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
		if strings.HasPrefix(text[end:], " Time") && hasAny([]string{text[start:end]}, "Standard Daylight Summer Universal Mean Islands") {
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
	for strings.ContainsRune("/_-+", runeAt(text, end)) && isLetterOrDigit(runeAt(text, end+1)) {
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

// zoneInProseEnd leaves out what is more likely a negative number, such as -11.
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
	const longestName = 48
	for at, c := range text {
		switch {
		case c == '/' && at+1 < len(text) && unicode.IsUpper(rune(text[at+1])):
			before := bytes.TrimRight(text[max(0, at-longestName):at], `\`)
			area := before[bytes.LastIndexFunc(before, func(r rune) bool { return !unicode.IsLetter(r) })+1:]
			name := string(area) + string(text[at:min(len(text), at+longestName)])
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

// inferZone explains a value that was the local zone in each run.
func inferZone(e Evidence) (Rule, bool) {
	if !e.liveVaried() {
		return Rule{}, false
	}
	if e.allLive(namesLocalZone) {
		return Rule{kind: kindZone}, true
	}
	isOffset := func(s Sample) bool { return s.Window.Zone != nil && checkOffsetNumber(s.Text, s.Window) == nil }
	return Rule{kind: kindZoneNumber}, e.allLive(isOffset)
}

func namesLocalZone(s Sample) bool {
	zone := s.Window.Zone
	if zone == nil || zoneEnd(s.Text, 0) != len(s.Text) {
		return false
	}
	if seconds, ok := statedOffset(s.Text); ok {
		return seconds == offsetIn(zone, s.Window.End)
	}
	switch zone {
	case Zones[0].Location:
		return slices.Contains([]string{Zones[0].Name, "LINT", "Line Islands Time"}, s.Text)
	case Zones[1].Location:
		return slices.Contains([]string{Zones[1].Name, "SST", "Samoa Standard Time", "American Samoa Standard Time"}, s.Text)
	}
	// The machine's zone does not tell its name.
	return true
}

// checkOffsetNumber accepts the local offset in hours, minutes or seconds, and with either sign, as JavaScript's is.
func checkOffsetNumber(text string, w Window) error {
	offsets := realOffsets()
	if w.Zone != nil && !w.End.IsZero() {
		offsets = append(winterAndSummer(w.Zone, w.End), offsetIn(w.Zone, w.End))
	}
	value, err := strconv.ParseFloat(text, 64)
	for _, offset := range offsets {
		for _, unit := range []float64{1, 60, 3600} {
			if err == nil && math.Abs(value*unit) == math.Abs(float64(offset)) {
				return nil
			}
		}
	}
	return errors.New("is not the offset of the local zone")
}
