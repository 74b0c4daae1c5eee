package clock

import (
	"slices"
	"time"
)

// slowTime explains a time that did not move between the live runs, or only with their zones: a date, a minute, the
// date of "today at 21:00", or a fixed instant.
func slowTime(layouts []layout, e Evidence) (Rule, bool) {
	if len(layouts) == 0 {
		return Rule{}, false
	}
	instant, isInstant := inferInstant(layouts, e)
	var best Rule
	bestStrength := unlikely
	for _, unit := range []time.Duration{0, time.Minute, time.Hour, day, month, year} {
		r, part, ok := fitCoarse(layouts, unit, e)
		if !ok {
			continue
		}
		strength := r.strength(part, unit != 0)
		if !isInstant && r.movedWithTape(part) {
			strength += moved
		} else {
			r.orUnchanged = true
			if e.WasSent || isInstant && unit != 0 {
				continue
			}
		}
		if strength > bestStrength {
			best = r.acrossZones(part)
			bestStrength = strength
		}
	}
	if best.kind != 0 {
		return best, true
	}
	return instant, isInstant
}

// fitCoarse fits the fields that are no finer than unit, or all fields if unit is 0.
func fitCoarse(layouts []layout, unit time.Duration, e Evidence) (Rule, Evidence, bool) {
	if unit == 0 {
		// A time with seconds would have moved, if there were two runs.
		isTooFine := layouts[0].unit() <= time.Second && (len(e.Live) > 1 || e.Recorded.Text == e.Live[0].Text)
		if isTooFine {
			return Rule{}, e, false
		}
		r, ok := fit(layouts, e)
		return r, e, ok
	}
	var coarse []layout
	var part Evidence
	for _, l := range layouts {
		c, evidence, ok := coarsened(l, unit, e)
		if ok && startsUnit(l, e.Live[0].Text, unit) && (coarse == nil || evidence.Live[0].Text == part.Live[0].Text) {
			coarse = append(coarse, c)
			part = evidence
		}
	}
	r, ok := fit(coarse, part)
	return r, part, ok
}

// startsUnit reports whether the time looks cut to the unit, as the first of a month does. Any time of day may follow
// a date.
func startsUnit(l layout, text string, unit time.Duration) bool {
	parts := l.split(text)
	m := l.decode(parts, parts)
	switch unit {
	case time.Minute:
		return m.second == 0 && m.fraction == 0
	case time.Hour:
		return m.minute == 0 && m.second <= 0 && m.day != absent
	case month:
		return m.day == 1
	case year:
		return m.months == 1 && m.day <= 1
	}
	return true
}

// How well a distance explains a value that was not seen to move.
const (
	unlikely = iota
	possible
	plausible
	startOfPeriod
	common
	moved
)

func (r Rule) strength(e Evidence, isPart bool) int {
	l, d := r.layouts[0], r.distances[0]
	isNow := d == distance{}
	days := d.span.Abs() / day
	switch unit := l.unit(); {
	case unit == time.Hour && isPart:
		// "Today at 19:00" is more common than "this hour".
		return unlikely
	case unit >= month && isPart && e.AmongOthers:
		// In a list of days, the first of the month is just one of them.
		return possible
	case unit >= month && isPart && (isNow || unit == month && d.roughly().Abs() == month):
		return startOfPeriod
	case isNow:
		return common
	case l.has("w") && days == 1:
		// Some languages count the weekdays from Monday, and some from 1.
		return plausible
	case len(l) == 1 && l.has("aA") && (e.BesideClock || days == 1 && len(e.Zones) > 0):
		return possible
	case len(l) == 1 || unit >= month && d.roughly().Abs() > month:
		return unlikely
	case d.isRound() && (days < 2 || days == 7 || days > 13):
		return common
	case d.isRound():
		return plausible
	case !e.BesideClock || d.roughly().Abs() > year+day:
		return unlikely
	case unit == day:
		return possible
	}
	// A time on the quarter of an hour is more likely an appointment than an hour from now.
	parts := l.split(e.Live[0].Text)
	if d.span%(5*time.Minute) == 0 && l.decode(parts, parts).minute%15 != 0 {
		return plausible
	}
	return unlikely
}

// movedWithTape reports whether the tape is old enough to show that the value follows the clock.
func (r Rule) movedWithTape(e Evidence) bool {
	if e.Recorded.Window.End.IsZero() || r.distances[0].span%(5*time.Minute) != 0 {
		return false
	}
	if !r.isLocal() {
		return e.Recorded.Text != e.Live[0].Text
	}
	// The tape's zone is unknown, so it shows a move only if its value cannot be today's in any zone.
	return r.Check(e.Recorded.Text, e.Recorded.Text, Window{End: e.Live[0].Window.End}) != nil
}

// acrossZones widens the rule for a date, to cover each zone that the call mentions. A date that is today in Tokyo may
// be tomorrow in New York, and one reading cannot tell which the server means. All agree at the hour of learning.
func (r Rule) acrossZones(e Evidence) Rule {
	if r.layouts[0].unit() != day || r.isLocal() || len(e.Zones) == 0 {
		return r
	}
	now := e.Live[0].Window.End
	dateIn := func(zone *time.Location) time.Time {
		return now.Add(time.Duration(offsetIn(zone, now)) * time.Second).Truncate(day)
	}
	var shifts []time.Duration
	for _, zone := range append([]*time.Location{time.UTC}, e.Zones...) {
		for _, offset := range winterAndSummer(zone, now) {
			shifts = append(shifts, dateIn(r.zones[0]).Sub(dateIn(zone))+time.Duration(offset)*time.Second)
		}
	}
	low, high := slices.Min(shifts), slices.Max(shifts)
	r.distances = slices.Clone(r.distances)
	for i := range r.distances {
		r.distances[i].span += (low + high) / 2
	}
	r.tolerance += (high - low) / 2
	r.zones = []*time.Location{time.UTC}
	return r
}
