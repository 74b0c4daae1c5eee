package clock

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	unchangedText = ", or unchanged"
	localText     = "the local zone"
	countedLayout = "2006-01-02T15:04Z"
)

// kindTexts are the words that a rule of each kind starts with.
var kindTexts = [...]string{
	kindTime:         "time",
	kindInstant:      "instant",
	kindZone:         "zone",
	kindZoneNumber:   "zone as a number",
	kindDuration:     "duration",
	kindBareDuration: "duration as a number",
	kindDaysPassed:   "days counting up from",
	kindDaysLeft:     "days counting down from",
}

// IsKind reports whether a rule that starts with this word is one for Parse.
func IsKind(word string) bool {
	return hasAny([]string{strings.TrimSuffix(word, ",")}, "time instant zone duration days")
}

// String returns the rule as it is written on a tape.
func (r Rule) String() string {
	text := kindTexts[r.kind]
	switch r.kind {
	case kindTime:
		text += " " + r.distanceText() + " ±" + formatSpan(r.tolerance)
		if !r.layouts[0].has("s") {
			text += " in " + join(r.zones, zoneText, " or ")
		}
		text += " as " + r.layoutText()
	case kindInstant:
		if r.zones[0] != nil {
			text += " recorded in " + zoneText(r.zones[0])
		}
		text += " as " + r.layoutText()
	case kindDaysPassed, kindDaysLeft:
		text += " " + r.counted.Format(countedLayout)
	}
	if r.orUnchanged {
		text += unchangedText
	}
	return text
}

func (r Rule) distanceText() string { return join(r.distances, distance.String, " or ") }

func (r Rule) layoutText() string { return join(r.layouts, layout.String, " or ") }

func zoneText(zone *time.Location) string {
	if zone == nil {
		return localText
	}
	return zone.String()
}

func join[T any](values []T, text func(T) string, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = text(value)
	}
	return strings.Join(texts, separator)
}

// parseChoices parses each choice of "A or B".
func parseChoices[T any](text string, parse func(string) (T, error)) ([]T, error) {
	var values []T
	for choice := range strings.SplitSeq(text, " or ") {
		value, err := parse(choice)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// Parse is the inverse of [Rule.String].
func Parse(text string) (Rule, error) {
	var r Rule
	text, r.orUnchanged = strings.CutSuffix(strings.TrimSpace(text), unchangedText)
	var rest string
	for k := kindTime; k <= kindDaysLeft; k++ {
		if after, ok := strings.CutPrefix(text+" ", kindTexts[k]+" "); ok {
			r.kind = k
			rest = strings.TrimSuffix(after, " ")
		}
	}
	var err error
	switch r.kind {
	case 0:
		err = errors.New(`a rule must start with "time", "instant", "zone", "duration", "days counting up from" or ` +
			`"days counting down from"`)
	case kindTime:
		err = r.parseTime(rest)
	case kindInstant:
		err = r.parseInstant(rest)
	case kindDaysPassed, kindDaysLeft:
		r.counted, err = time.Parse(countedLayout, rest)
		if err != nil {
			err = fmt.Errorf("%q is not a time such as 2026-12-25T19:05Z", rest)
		}
	default:
		if rest != "" {
			err = fmt.Errorf("unexpected %q after %q", rest, kindTexts[r.kind])
		}
	}
	if err != nil {
		return Rule{}, err
	}
	return r, nil
}

func (r *Rule) parseTime(text string) error {
	text, layouts, ok := strings.Cut(text, " as ")
	if !ok {
		return errors.New(`a time needs a layout, as in "time now+7d ±2m in UTC as %Y-%m-%d"`)
	}
	text, zones, hasZone := strings.Cut(text, " in ")
	if !hasZone {
		zones = "UTC"
	}
	distances, tolerance, hasTolerance := strings.Cut(strings.Replace(text, " +-", " ±", 1), " ±")
	var distanceErr, zoneErr, layoutErr error
	r.distances, distanceErr = parseChoices(distances, parseNow)
	r.zones, zoneErr = parseChoices(zones, parseZone)
	r.layouts, layoutErr = parseChoices(layouts, parseLayout)
	if err := cmp.Or(distanceErr, zoneErr, layoutErr); err != nil {
		return err
	}
	if !hasTolerance {
		r.tolerance = r.distances[0].tolerance()
		return nil
	}
	length, err := parseDistance(tolerance)
	r.tolerance = length.roughly().Abs()
	return err
}

func parseNow(text string) (distance, error) {
	for from, name := range originTexts {
		if rest, ok := strings.CutPrefix(text, name); ok {
			d, err := parseDistance(rest)
			d.origin = origin(from)
			return d, err
		}
	}
	return distance{}, fmt.Errorf("%q is not a distance such as now, now+7d or start of month-1d", text)
}

func (r *Rule) parseInstant(text string) error {
	text, layouts, ok := strings.Cut(" "+text, " as ")
	name, hasZone := strings.CutPrefix(text, " recorded in ")
	if !ok || text != "" && !hasZone {
		return errors.New(`an instant is written "instant as iso" or "instant recorded in +01:00 as %H:%M"`)
	}
	r.zones = []*time.Location{nil}
	var zoneErr, layoutErr error
	if hasZone {
		r.zones[0], zoneErr = parseZone(name)
	}
	r.layouts, layoutErr = parseChoices(layouts, parseLayout)
	return cmp.Or(zoneErr, layoutErr)
}

func parseZone(text string) (*time.Location, error) {
	if text == localText {
		return nil, nil
	}
	if seconds, ok := statedOffset(text); ok {
		return fixedZone(seconds), nil
	}
	if ianaNameEnd(text, 0) == len(text) && loadZone(text) != nil {
		return loadZone(text), nil
	}
	return nil, fmt.Errorf("%q is not UTC, an offset such as +09:00, %q or a zone that this machine knows", text, localText)
}
