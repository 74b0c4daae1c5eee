package clock

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Infer returns the rule that explains the evidence, or false.
func Infer(e Evidence) (Rule, bool) {
	if len(e.Live) == 0 {
		return Rule{}, false
	}
	if isPlainlyFixed(e) {
		return Rule{}, false
	}
	layouts := sharedLayouts(e)
	if r, ok := observedTime(layouts, e); ok {
		return r, r.checkRecorded(e) == nil
	}
	for _, infer := range []func(Evidence) (Rule, bool){
		func(e Evidence) (Rule, bool) { return slowTime(layouts, e) }, inferZone, inferDayCount, inferDuration,
	} {
		if r, ok := infer(e); ok && r.passesLive(e) && r.Check(e.Recorded.Text, e.Recorded.Text, Window{}) == nil {
			return r, true
		}
	}
	return Rule{}, false
}

// isPlainlyFixed spares the work for a steady ISO date that is too far from now to be guessed at.
func isPlainlyFixed(e Evidence) bool {
	text := e.Recorded.Text
	date, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	isFar := err == nil && date.Sub(e.Live[0].Window.End).Abs() > year+2*month && date.Year() < 2400
	return isFar && e.allLive(func(s Sample) bool { return s.Text == text })
}

// Contradiction returns a sentence if the live runs follow the clock but the tape's value did not do so in the same
// way. Otherwise it returns "".
func Contradiction(e Evidence) string {
	if len(e.Live) == 0 || !e.liveVaried() {
		return ""
	}
	r, ok := observedTime(sharedLayouts(e), e)
	if !ok {
		return ""
	}
	if err := r.checkRecorded(e); err != nil {
		return fmt.Sprintf("the live value follows the clock, but the recorded one, by the tape's clock, %v", err)
	}
	return ""
}

func (r Rule) passesLive(e Evidence) bool {
	return e.allLive(func(s Sample) bool { return r.Check(e.Recorded.Text, s.Text, s.Window) == nil })
}

// checkRecorded holds the tape to a rule that the live runs gave.
func (r Rule) checkRecorded(e Evidence) error {
	w := e.Recorded.Window
	if r.distances[0] == (distance{}) && !w.End.IsZero() {
		// A set-up may have made the files some time before the recording.
		w.Start = w.End.Add(-w.length() - day)
	}
	if err := r.Check(e.Recorded.Text, e.Recorded.Text, w); err != nil {
		return err
	}
	if !r.passesLive(e) {
		return fmt.Errorf("is not written like %q", e.Live[0].Text)
	}
	return nil
}

// observedTime explains a time that moved with the clock from one live run to another.
func observedTime(layouts []layout, e Evidence) (Rule, bool) {
	if !e.liveVaried() {
		return Rule{}, false
	}
	// The tape has no say here, not even on the form.
	e.Recorded = Sample{Text: e.Live[0].Text}
	r, ok := fit(layouts, e)
	// The local date differs between the zones without moving.
	isSlow := ok && r.isLocal() && r.layouts[0].unit() > time.Second
	if _, isFixed := inferInstant(layouts, e); !ok || isSlow || isFixed && r.isLocal() {
		return Rule{}, false
	}
	return r, true
}

// fit returns the rule with the roundest distance that all samples keep, in each layout and zone that gives it.
func fit(layouts []layout, e Evidence) (Rule, bool) {
	var best Rule
	for _, l := range layouts {
		for _, zone := range candidateZones(l, e) {
			r, ok := fitOne(l, zone, e)
			switch {
			case !ok:
			case best.kind == 0 || compareRoundness(r.distances[0], best.distances[0]) < 0:
				best = r
			case slices.Equal(r.distances, best.distances):
				if !slices.ContainsFunc(best.layouts, func(other layout) bool { return slices.Equal(l, other) }) {
					best.layouts = append(best.layouts, l)
				}
				if !slices.ContainsFunc(best.zones, func(other *time.Location) bool { return isSameZone(other, zone) }) {
					best.zones = append(best.zones, zone)
				}
			}
		}
	}
	// A named zone that explains an offset also knows when it changes. UTC stays, since London's winter looks the same.
	if slices.ContainsFunc(best.zones, func(zone *time.Location) bool { return zone != nil && !isFixed(zone) }) {
		best.zones = slices.DeleteFunc(best.zones, func(zone *time.Location) bool { return isFixed(zone) && zone != time.UTC })
	}
	return best, best.kind != 0
}

func compareRoundness(a, b distance) int {
	class := func(d distance) int {
		return slices.Index([]bool{d.isRound(), d.span%day == 0, d.span%time.Hour == 0, true}, true)
	}
	return cmp.Or(class(a)-class(b), cmp.Compare(a.roughly().Abs(), b.roughly().Abs()))
}

// candidateZones returns the zones in which the time may have been printed. nil is the local zone.
func candidateZones(l layout, e Evidence) []*time.Location {
	if l.has("s") {
		return []*time.Location{time.UTC}
	}
	parts := l.split(e.Live[0].Text)
	m := l.decode(parts, parts)
	zones := []*time.Location{fixedZone(m.offset)}
	if name, ok := seasonalZones[m.zone]; ok && loadZone(name) != nil {
		zones = append(zones, loadZone(name))
	}
	if e.allLive(func(s Sample) bool { return s.Window.Zone != nil }) {
		zones = append(zones, nil)
	}
	return append(zones, e.Zones...)
}

// fitOne measures the distance in one layout and zone.
func fitOne(l layout, zone *time.Location, e Evidence) (Rule, bool) {
	// A server may round its time up, and a file's time lags a little.
	const slack = time.Second
	samples := e.Live
	if !e.Recorded.Window.End.IsZero() && zone != nil {
		samples = append(slices.Clip(samples), e.Recorded)
	}
	low, high := -2*farthest, 2*farthest
	first := l.split(e.Live[0].Text)
	for _, s := range samples {
		parts := l.split(s.Text)
		if parts == nil || s.Window.End.IsZero() {
			return Rule{}, false
		}
		intervals := l.decode(parts, first).in(cmp.Or(zone, s.Window.Zone), s.Window.End.Add(low/2+high/2))
		if len(intervals) == 0 || intervals[0].from.Sub(s.Window.End).Abs() > farthest {
			return Rule{}, false
		}
		// In the hour that comes twice when summer time ends, the nearer reading counts.
		found := intervals[0]
		if l.has("mbB") {
			found = slices.MinFunc(intervals, func(a, b interval) int {
				return cmp.Compare(a.distanceFrom(s.Window.End).Abs(), b.distanceFrom(s.Window.End).Abs())
			})
		}
		low = max(low, found.from.Sub(s.Window.End)-slack)
		high = min(high, found.to.Sub(s.Window.End)+s.Window.length()+slack)
	}
	now := e.Live[0].Window.End.In(cmp.Or(zone, e.Live[0].Window.Zone))
	distances := roundest(low, high, l.unit(), now)
	if distances == nil || isStopwatch(l, l.decode(first, first), distances[0]) {
		return Rule{}, false
	}
	r := Rule{
		kind: kindTime, distances: distances, tolerance: distances[0].tolerance(),
		zones: []*time.Location{zone}, layouts: []layout{l},
	}
	return r, r.keepsAll(e)
}

func (r Rule) keepsAll(e Evidence) bool {
	return r.passesLive(e) && r.Check(e.Recorded.Text, e.Recorded.Text, e.Recorded.Window) == nil
}

// isStopwatch reports whether what looks like a time of day is rather an uptime, which also moves with the clock.
func isStopwatch(l layout, m moment, d distance) bool {
	if l.has("dsaA") || d.span == 0 {
		return false
	}
	return m.hour == 0 && m.minute == 0 || d.span.Abs() > 10*time.Minute && d.span%(15*time.Minute) != 0
}
