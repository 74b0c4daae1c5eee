package clock

import (
	"cmp"
	"slices"
	"time"
)

// An origin is what a distance counts from: now, or the start of the period that now is in.
type origin int

const (
	fromNow origin = iota
	fromMinute
	fromHour
	fromDay
	fromLocalDay // midnight in the local zone, whatever zone it is printed in
	fromWeek     // Monday
	fromMonth
	fromYear
)

var originTexts = [...]string{
	"now", "start of minute", "start of hour", "start of day", "start of local day", "start of week", "start of month",
	"start of year",
}

// fromStart adds d to the start of t's period, in t's zone.
func (d distance) fromStart(t time.Time) time.Time {
	year, month, today := t.Date()
	switch d.origin {
	case fromMinute:
		return t.Truncate(time.Minute).Add(d.span)
	case fromHour:
		return t.Truncate(time.Minute).Add(d.span - time.Duration(t.Minute())*time.Minute)
	case fromWeek:
		today -= (int(t.Weekday()) + 6) % 7
	case fromMonth:
		today = 1
	case fromYear:
		month, today = time.January, 1
	}
	return time.Date(year, month+time.Month(d.months), today+int(d.span/day), 0, 0, int(d.span%day/time.Second), 0, t.Location())
}

// usualStarts returns the distances from the start of a period that programs print in this layout.
func usualStarts(l layout, e Evidence) []distance {
	var usual []distance
	add := func(from origin, months int, step time.Duration, counts ...time.Duration) {
		for _, count := range counts {
			usual = append(usual, distance{from, months, count * step})
		}
	}
	switch {
	case l.has("s"):
		add(fromMinute, 0, time.Minute, 0, 1)
		add(fromDay, 0, day, 0, 1, -1, 7, -7, 30, -30)
		fallthrough
	case l.unit() < day && l.has("d"):
		add(fromHour, 0, time.Hour, 0, 1, -1)
		add(fromLocalDay, 0, day, 0, 1, -1, 7, -7, 30, -30)
	case l.unit() != day || !l.has("d") || len(l) == 1:
	case e.AmongOthers:
		for months := -12; months <= 12; months++ {
			add(fromMonth, months, day, 0)
		}
	default:
		add(fromWeek, 0, day, 0, 6, 7, -7)
		add(fromMonth, -1, day, 0)
		add(fromMonth, 0, day, 0, -1)
		add(fromMonth, 1, day, 0, -1)
		add(fromYear, 0, day, 0)
		add(fromYear, 12, day, -1)
	}
	return usual
}

// fitStart returns a rule with each usual distance from the start of a period that all samples keep.
func fitStart(layouts []layout, e Evidence) (Rule, bool) {
	first := e.Live[0]
	for _, l := range layouts {
		parts := l.split(first.Text)
		m := l.decode(parts, parts)
		var best Rule
		for _, zone := range candidateZones(l, e) {
			r := Rule{kind: kindTime, tolerance: usualTolerance, zones: []*time.Location{zone}, layouts: []layout{l}}
			printed := m.in(cmp.Or(zone, first.Window.Zone), first.Window.End)
			isWrong := func(d distance) bool {
				r.distances = []distance{d}
				isLocal := d.origin == fromLocalDay
				if isLocal && (zone == nil || !e.liveVaried()) || !overlap(printed, r.targets(zone, first.Window)) {
					return true
				}
				return !r.keepsAll(e)
			}
			kept := slices.DeleteFunc(usualStarts(l, e), isWrong)
			if best.kind == 0 && len(kept) > 0 {
				best = r
				best.distances = kept
			} else if len(kept) > 0 && zone == nil {
				best.zones = append(best.zones, zone)
			}
		}
		if best.kind != 0 {
			return best, true
		}
	}
	return Rule{}, false
}

func overlap(a, b []interval) bool {
	return slices.ContainsFunc(a, func(one interval) bool { return slices.ContainsFunc(b, one.overlaps) })
}
