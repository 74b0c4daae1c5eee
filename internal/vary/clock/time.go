package clock

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// checkLayouts passes if the live text, read with one of the rule's layouts, satisfies check.
func (r Rule) checkLayouts(recorded, live string, check func(was, is moment) error) error {
	var first error
	for _, l := range r.layouts {
		parts := l.split(live)
		if parts == nil {
			continue
		}
		recordedParts := l.split(recorded)
		if recordedParts == nil {
			recordedParts = parts
		}
		err := l.checkForm(recordedParts, parts)
		if err == nil {
			err = check(l.decode(recordedParts, parts), l.decode(parts, recordedParts))
		}
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return cmp.Or(first, fmt.Errorf("does not have the form %s", r.layoutText()))
}

func (r Rule) checkTime(recorded, live string, w Window) error {
	if r.orUnchanged && recorded == live {
		return nil
	}
	return r.checkLayouts(recorded, live, func(was, is moment) error {
		if r.orUnchanged && r.isLocal() && isUnchangedInstant(was, is, w) {
			return nil
		}
		if err := r.checkMoment(is, w); err != nil {
			return err
		}
		isSameOffset := is.hasOffset && was.hasOffset && is.offset == was.offset && !r.isLocal()
		hasMovingZone := slices.ContainsFunc(r.zones, func(zone *time.Location) bool { return !isFixed(zone) })
		if is.zone != was.zone && (isSameOffset || !hasMovingZone) {
			return fmt.Errorf("has the zone %s, not %s", is.zone, was.zone)
		}
		return nil
	})
}

// isUnchangedInstant allows for a wrong guess about a fixed time, which has another text in another local zone.
func isUnchangedInstant(was, is moment, w Window) bool {
	return is.day != absent && is.months != 0 && isSameInstant(was, is, time.UTC, w)
}

func (r Rule) isLocal() bool { return slices.Contains(r.zones, nil) }

// checkMoment asks whether some instant that the rule allows prints as m.
func (r Rule) checkMoment(m moment, w Window) error {
	if _, ok := m.near(cmp.Or(w.End, someDay()), 0); !ok {
		return errors.New("is a date that does not exist, or has the wrong weekday")
	}
	var wrongOffset, wrongTime error
	for _, zone := range r.zones {
		zone = cmp.Or(zone, w.Zone)
		for _, target := range r.targets(zone, w) {
			offsets := offsetsDuring(zone, target)
			if m.hasOffset && !slices.Contains(offsets, m.offset) {
				wrongOffset = fmt.Errorf("has the offset %s, not %s", formatOffset(m.offset), formatOffset(offsets[0]))
				continue
			}
			if w.End.IsZero() {
				return nil
			}
			if m.hasOffset {
				offsets = []int{m.offset}
			}
			for _, offset := range offsets {
				if found, ok := m.near(target.middle(), offset); ok && found.overlaps(target) {
					return nil
				}
			}
			if wrongTime == nil {
				wrongTime = r.distanceError(m, offsets[0], w.End)
			}
		}
	}
	return cmp.Or(wrongTime, wrongOffset)
}

func (r Rule) distanceError(m moment, offset int, now time.Time) error {
	found, _ := m.near(now.Add(r.distances[0].roughly()), offset)
	actual := describeDistance(found.from.Sub(now))
	if m.unit == day {
		shift := time.Duration(offset) * time.Second
		switch days := found.from.Add(shift).Sub(now.Add(shift).Truncate(day)); days {
		case -day:
			actual = "yesterday"
		case 0:
			actual = "today"
		case day:
			actual = "tomorrow"
		default:
			actual = describeDistance(days)
		}
	}
	return fmt.Errorf("is %s, not within %s of %s", actual, formatSpan(r.tolerance), r.distanceText())
}

// someDay stands in for now where that is unknown, to supply the fields that a time lacks.
func someDay() time.Time { return time.Date(2024, time.July, 1, 0, 0, 0, 0, time.UTC) }

// targets returns the instants that the rule allows. If the window is unknown, that is half a year, for its offsets.
func (r Rule) targets(zone *time.Location, w Window) []interval {
	if w.End.IsZero() {
		return []interval{{someDay().Add(-6 * month), someDay()}}
	}
	var targets []interval
	for _, d := range r.distances {
		if d.origin != fromNow {
			targets = append(targets, r.targetsFromStart(d, cmp.Or(zone, w.Zone), w)...)
			continue
		}
		for _, end := range d.after(w.End, zone, w.Zone) {
			targets = append(targets, interval{end.Add(-w.length() - r.tolerance), end.Add(r.tolerance + 1)})
		}
		for _, start := range d.after(w.End.Add(-w.length()), zone, w.Zone) {
			targets = append(targets, interval{start.Add(-r.tolerance), start.Add(r.tolerance + 1)})
		}
	}
	return targets
}

// targetsFromStart gives the tolerance to now, not to the result: midnight less two minutes is another date.
func (r Rule) targetsFromStart(d distance, zone *time.Location, w Window) []interval {
	if d.origin == fromLocalDay {
		zone = w.Zone
	}
	earliest, latest := w.End.Add(-w.length()-r.tolerance), w.End.Add(r.tolerance)
	if zone != nil {
		return []interval{{d.fromStart(earliest.In(zone)), d.fromStart(latest.In(zone)).Add(1)}}
	}
	var targets []interval
	for _, offset := range realOffsets() {
		w.Zone = fixedZone(offset)
		targets = append(targets, r.targetsFromStart(d, w.Zone, w)...)
	}
	return targets
}

func offsetsDuring(zone *time.Location, during interval) []int {
	if zone == nil {
		return realOffsets()
	}
	return []int{offsetIn(zone, during.from), offsetIn(zone, during.to)}
}
