package clock

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Zones are the values of TZ in the first two live runs. They are 25 hours apart, so even their dates differ.
var Zones = [2]struct {
	Name     string
	Location *time.Location
}{
	{"Pacific/Kiritimati", time.FixedZone("Pacific/Kiritimati", 14*3600)},
	{"Pacific/Pago_Pago", time.FixedZone("Pacific/Pago_Pago", -11*3600)},
}

// seasonalZones has a zone for each common abbreviation that gives way to another when summer time starts or ends.
var seasonalZones = map[string]string{
	"EST": "America/New_York", "EDT": "America/New_York", "CST": "America/Chicago", "CDT": "America/Chicago",
	"PST": "America/Los_Angeles", "PDT": "America/Los_Angeles", "MDT": "America/Denver", "BST": "Europe/London",
	"CET": "Europe/Berlin", "CEST": "Europe/Berlin", "AEDT": "Australia/Sydney",
}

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

func formatOffset(seconds int) string {
	return time.Unix(0, 0).In(time.FixedZone("", seconds)).Format("-07:00")
}

func fixedZone(seconds int) *time.Location {
	if seconds == 0 {
		return time.UTC
	}
	return time.FixedZone(formatOffset(seconds), seconds)
}

func isSameZone(a, b *time.Location) bool { return zoneText(a) == zoneText(b) }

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
