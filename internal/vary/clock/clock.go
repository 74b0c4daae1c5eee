// Package clock infers and checks the rules for times, zone names and durations. It never reads the real clock.
//
// [Scan] cuts the candidates out of a text, by the grammar in read_time.go. [Infer] compares one candidate's samples with the
// windows in which they were made, and returns a [Rule], which finds and checks such values from then on.
package clock

import (
	"errors"
	"slices"
	"time"
)

// A Window is when the server may have read its clock for an answer, on the server's clock. If End is zero the window
// is unknown, and only a value's form is checked. If Zone is nil, the server's local zone may be any.
type Window struct {
	Start, End time.Time
	Zone       *time.Location
}

func (w Window) length() time.Duration {
	if w.Start.IsZero() {
		return 0
	}
	return max(0, w.End.Sub(w.Start))
}

// A Span is a part of a text, in byte offsets.
type Span struct{ Start, End int }

// A Sample is a value as one run gave it.
type Sample struct {
	Text   string
	Window Window
}

// Evidence is what is known about one value.
type Evidence struct {
	Recorded    Sample
	Live        []Sample
	Key         string           // the nearest object key
	Before      string           // the word before the value in prose
	Zones       []*time.Location // those that the call mentions
	WasSent     bool             // a request holds the recorded text too, so it is data
	BesideClock bool             // another value of the answer was seen to follow the clock
	AmongOthers bool             // the answer has several times of this kind, as a list of days does
}

func (e Evidence) allLive(holds func(Sample) bool) bool {
	return !slices.ContainsFunc(e.Live, func(s Sample) bool { return !holds(s) })
}

func (e Evidence) liveVaried() bool {
	return !e.allLive(func(s Sample) bool { return s.Text == e.Live[0].Text })
}

type kind int

const (
	kindTime kind = iota + 1
	kindInstant
	kindZone
	kindZoneNumber
	kindDuration
	kindBareDuration
	kindDaysPassed
	kindDaysLeft
)

// A Rule says how a value varies. Two rules are equal if their String is.
type Rule struct {
	kind        kind
	orUnchanged bool

	// Where the evidence allowed several distances, zones or layouts, a value may have any of them.
	distances []distance
	tolerance time.Duration
	zones     []*time.Location // nil is the local zone; an instant has one, that of the recorded text
	layouts   []layout

	counted time.Time // when a count of days had its recorded value
}

// IsGuess reports whether the value was steady in all samples.
func (r Rule) IsGuess() bool { return r.orUnchanged && (len(r.zones) != 1 || !r.isLocal()) }

// IsObservedClock reports whether the rule is for a time that was seen to follow the clock.
func (r Rule) IsObservedClock() bool { return r.kind == kindTime && !r.orUnchanged }

// MayBeCarried reports whether the rule is for a time with seconds, which a later request may send back.
func (r Rule) MayBeCarried() bool {
	return r.kind == kindTime && r.layouts[0].unit() <= time.Second && r.layouts[0].has("sM")
}

// Contradicts reports whether two rules for times of one layout have no distance from the clock in common.
func (r Rule) Contradicts(other Rule) bool {
	if r.kind != kindTime || other.kind != kindTime || r.Shape() != other.Shape() {
		return false
	}
	return !slices.ContainsFunc(r.distances, func(d distance) bool { return slices.Contains(other.distances, d) })
}

// IsBareNumber reports whether the rule is for a duration without a unit, which could hide a count.
func (r Rule) IsBareNumber() bool { return r.kind == kindBareDuration }

// Shape is equal for rules whose Find agree.
func (r Rule) Shape() string {
	switch r.kind {
	case kindTime, kindInstant:
		return r.layoutText()
	case kindZone, kindDuration:
		return kindTexts[r.kind]
	case kindDaysPassed, kindDaysLeft:
		return "days"
	}
	return "number"
}

// Find returns each place in text that has the rule's form.
func (r Rule) Find(text string) []Span {
	return findAll(text, func(at int) int {
		switch r.kind {
		case kindTime, kindInstant:
			end := -1
			for _, l := range r.layouts {
				end = max(end, l.endIn(text, at))
			}
			return end
		case kindZone:
			return zoneEnd(text, at)
		case kindDuration:
			return durationEnd(text, at)
		case kindDaysPassed, kindDaysLeft:
			return max(durationEnd(text, at), bareNumberEnd(text, at))
		}
		return bareNumberEnd(text, at)
	})
}

// Check returns nil if the live value keeps the rule. The error reads on from the value: "is 2 hours before now, ...".
func (r Rule) Check(recorded, live string, w Window) error {
	switch r.kind {
	case kindTime:
		recorded, live = r.innerTimes(recorded, live)
		return r.checkTime(recorded, live, w)
	case kindInstant:
		return r.checkInstant(recorded, live, w)
	case kindZone:
		if zoneEnd(live, 0) != len(live) {
			return errors.New("is not the name of a zone")
		}
		return nil
	case kindZoneNumber:
		return checkOffsetNumber(live, w)
	case kindDuration:
		return checkDuration(recorded, live)
	case kindBareDuration:
		return checkBareDuration(recorded, live, w)
	}
	return r.checkDayCount(recorded, live, w)
}

// innerTimes cuts out the rule's part of two longer times, such as the date of a timestamp, if the rest is equal.
func (r Rule) innerTimes(recorded, live string) (string, string) {
	if slices.ContainsFunc(r.layouts, func(l layout) bool { return l.match(live, 0, nil) == len(live) }) {
		return recorded, live
	}
	was, is := r.Find(recorded), r.Find(live)
	if len(was) == 0 || len(is) == 0 {
		return recorded, live
	}
	if recorded[:was[0].Start] != live[:is[0].Start] || recorded[was[0].End:] != live[is[0].End:] {
		return recorded, live
	}
	return recorded[was[0].Start:was[0].End], live[is[0].Start:is[0].End]
}

// Merge returns one rule for two values at one path, if their rules say the same apart from noise, such as the width
// of a fraction.
func Merge(a, b Rule) (Rule, bool) {
	isSame := a.kind == b.kind && a.tolerance == b.tolerance && slices.Equal(a.distances, b.distances) &&
		slices.EqualFunc(a.zones, b.zones, isSameZone) && a.counted.Sub(b.counted).Abs() < time.Hour
	if !isSame {
		return Rule{}, false
	}
	merged := a
	merged.orUnchanged = a.orUnchanged || b.orUnchanged
	if a.kind == kindDuration || a.kind == kindBareDuration {
		merged.orUnchanged = a.orUnchanged && b.orUnchanged
	}
	merged.layouts = nil
	for _, x := range a.layouts {
		for _, y := range b.layouts {
			if l, ok := mergeLayouts(x, y); ok {
				merged.layouts = append(merged.layouts, l)
				break
			}
		}
	}
	return merged, len(a.layouts) == 0 || len(merged.layouts) > 0
}
