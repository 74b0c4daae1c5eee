package clock

import (
	"cmp"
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
	for _, unit := range []time.Duration{0, time.Minute, day} {
		coarse, part := coarseLayouts(layouts, unit, e)
		r, strength := guess(coarse, part)
		if r.kind == 0 {
			continue
		}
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

// coarseLayouts returns the layouts of the fields that are no finer than unit, or of all fields if unit is 0.
func coarseLayouts(layouts []layout, unit time.Duration, e Evidence) ([]layout, Evidence) {
	if unit == 0 {
		return layouts, e
	}
	var coarse []layout
	part := e
	for _, l := range layouts {
		parts := l.split(e.Live[0].Text)
		if m := l.decode(parts, parts); unit == time.Minute && (m.second != 0 || m.fraction != 0) {
			continue
		}
		c, evidence, ok := coarsened(l, unit, e)
		if ok && (coarse == nil || evidence.Live[0].Text == part.Live[0].Text) {
			coarse = append(coarse, c)
			part = evidence
		}
	}
	return coarse, part
}

// guess returns a rule with each likely reading. On December 25, January 1 is both in a week and next month's first day.
func guess(layouts []layout, e Evidence) (r Rule, strength int) {
	if len(layouts) == 0 {
		return r, unlikely
	}
	// A time with seconds would have moved, if there were two runs.
	isTooFine := layouts[0].unit() <= time.Second && (len(e.Live) > 1 || e.Recorded.Text == e.Live[0].Text)
	if !isTooFine {
		if r, _ = fit(layouts, e); r.kind != 0 {
			strength = r.strength(e)
		}
	}
	start, isStart := fitStart(layouts, e)
	isNear := r.kind != 0 && r.distances[0].roughly().Abs() <= day
	switch {
	case !isStart, isNear && !hasAny(keyWords(e.Key+" "+e.Before), periodWords):
		return r, strength
	case start.distances[0].origin == fromHour && !layouts[0].has("s"):
		return start.orThisTimeOfDay(e)
	case strength == unlikely:
		return start, startOfPeriod
	}
	r.distances = append(r.distances, start.distances...)
	return r, max(strength, startOfPeriod)
}

// periodWords in a key say that today's date may be there only because a week or a month starts or ends today.
const periodWords = "week month period start end from to since until"

// orThisTimeOfDay adds "today at 19:00" to "this hour". Midnight, or a time between zones, is left to the rule for its date.
func (r Rule) orThisTimeOfDay(e Evidence) (Rule, int) {
	now := e.Live[0].Window.End.In(cmp.Or(r.zones[0], e.Live[0].Window.Zone))
	daily := distance{origin: fromDay}
	daily.span = time.Duration(now.Hour())*time.Hour + r.distances[0].span
	if daily.span%day == 0 || slices.ContainsFunc(e.Zones, func(zone *time.Location) bool { return !isFixed(zone) }) {
		return r, unlikely
	}
	r.distances = append(r.distances, daily)
	return r, common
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

func (r Rule) strength(e Evidence) int {
	l, d := r.layouts[0], r.distances[0]
	isNow := d == distance{}
	days := d.span.Abs() / day
	unit := l.unit()
	switch {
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
		if r.distances[i].origin == fromNow {
			r.distances[i].span += (low + high) / 2
		}
	}
	r.tolerance += (high - low) / 2
	r.zones = []*time.Location{time.UTC}
	return r
}
