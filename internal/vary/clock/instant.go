package clock

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// inferInstant explains a fixed time that the server prints in its local zone.
func inferInstant(layouts []layout, e Evidence) (Rule, bool) {
	r := Rule{kind: kindInstant}
	if !e.liveVaried() || !e.allLive(func(s Sample) bool { return s.Window.Zone != nil }) {
		return r, false
	}
	for _, l := range layouts {
		isBuddhist := slices.ContainsFunc(l, func(it item) bool { return it.flag == 'E' })
		if isBuddhist && len(r.layouts) > 0 || l.has("s") {
			continue
		}
		zone, ok := recordedZone(l, e)
		if ok && (r.zones == nil || isSameZone(zone, r.zones[0])) {
			r.zones = []*time.Location{zone}
			r.layouts = append(r.layouts, l)
		}
	}
	return r, len(r.layouts) > 0
}

// recordedZone returns the offset at which the tape's text names the one instant that all live samples name. The zone
// is nil if the text states its offset.
func recordedZone(l layout, e Evidence) (*time.Location, bool) {
	recorded := l.split(e.Recorded.Text)
	if recorded == nil {
		return nil, false
	}
	was := l.decode(recorded, recorded)
	// A date alone fits many offsets. The likeliest is this machine's, which the last run had.
	last := e.Live[len(e.Live)-1]
	offsets := realOffsets()
	if rough, ok := was.near(last.Window.End, 0); ok && last.Text == e.Recorded.Text && len(e.Live) > len(Zones) {
		offsets = append([]int{offsetIn(last.Window.Zone, rough.from)}, offsets...)
	}
	for _, offset := range offsets {
		zone := fixedZone(offset)
		common := was.in(zone, cmp.Or(e.Live[0].Window.End, someDay()))
		if len(common) == 0 {
			break
		}
		isShared := e.allLive(func(s Sample) bool {
			intervals := l.decode(l.split(s.Text), recorded).in(s.Window.Zone, common[0].from)
			i := slices.IndexFunc(intervals, common[0].overlaps)
			if i >= 0 {
				common[0].from = slices.MaxFunc([]time.Time{common[0].from, intervals[i].from}, time.Time.Compare)
				common[0].to = slices.MinFunc([]time.Time{common[0].to, intervals[i].to}, time.Time.Compare)
			}
			return i >= 0
		})
		if was.hasOffset {
			return nil, isShared
		}
		if isShared {
			return zone, true
		}
	}
	return nil, false
}

// isSameInstant reports whether was, printed in the recorded zone, and is, printed in the window's, can be one instant.
func isSameInstant(was, is moment, recordedZone *time.Location, w Window) bool {
	for _, recorded := range was.in(recordedZone, cmp.Or(w.End, someDay())) {
		if slices.ContainsFunc(is.in(w.Zone, recorded.from), recorded.overlaps) {
			return true
		}
	}
	return false
}

func (r Rule) checkInstant(recorded, live string, w Window) error {
	isReadable := func(l layout) bool { return l.split(recorded) != nil }
	if !slices.ContainsFunc(r.layouts, isReadable) {
		return fmt.Errorf("cannot be compared with the recorded value, which does not have the form %s", r.layoutText())
	}
	var first error
	for _, l := range r.layouts {
		if !isReadable(l) {
			continue
		}
		err := Rule{layouts: []layout{l}}.checkLayouts(recorded, live, func(was, is moment) error {
			if !isSameInstant(was, is, r.zones[0], w) {
				return errors.New("is not the recorded instant")
			}
			return nil
		})
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}
