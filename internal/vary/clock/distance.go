package clock

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A distance is how far after now a time is, or after the start of this day, month or the like.
type distance struct {
	origin origin
	months int
	span   time.Duration
}

// farthest keeps sums of durations from overflowing.
const farthest = 120 * year

const usualTolerance = 2 * time.Minute

var spanUnits = [...]struct {
	symbol, name string
	length       time.Duration
}{{"y", "year", year}, {"mo", "month", month}, {"d", "day", day}, {"h", "hour", time.Hour}, {"m", "minute", time.Minute},
	{"s", "second", time.Second}}

// roughly returns the distance with months of the average length.
func (d distance) roughly() time.Duration { return time.Duration(d.months)*month + d.span }

func (d distance) String() string {
	text := originTexts[d.origin]
	switch {
	case d.months%12 != 0:
		text += fmt.Sprintf("%+dmo", d.months)
	case d.months != 0:
		text += fmt.Sprintf("%+dy", d.months/12)
	}
	switch {
	case d.span > 0:
		text += "+" + formatSpan(d.span)
	case d.span < 0:
		text += "-" + formatSpan(-d.span)
	}
	return text
}

func formatSpan(span time.Duration) string {
	if span < time.Second {
		return "0s"
	}
	text := ""
	for _, unit := range spanUnits {
		if unit.length <= day && span >= unit.length {
			text += strconv.Itoa(int(span/unit.length)) + unit.symbol
			span %= unit.length
		}
	}
	return text
}

// parseDistance reads what follows "now", such as +1mo-7h30m.
func parseDistance(text string) (distance, error) {
	var d distance
	sign := 1
	for at := 0; at < len(text); {
		if i := strings.IndexByte("+-", text[at]); i >= 0 {
			sign = 1 - 2*i
			at++
		}
		count, digits, start := digitsAt(text, at, 9)
		at = wordEnd(text, start)
		var length time.Duration
		for _, unit := range spanUnits {
			if unit.symbol == text[start:at] {
				length = unit.length
			}
		}
		switch {
		case digits == 0 || length == 0:
			return d, fmt.Errorf("%q is not a length such as 7d or 1h30m; the units are y, mo, d, h, m and s", text)
		case count > int64((farthest-d.roughly().Abs())/length):
			return d, fmt.Errorf("%q is more than %d years", text, farthest/year)
		case length >= month:
			d.months += sign * int(count) * int(length/month)
		default:
			d.span += time.Duration(sign) * time.Duration(count) * length
		}
	}
	return d, nil
}

// describeDistance says how far from now a time is, in its largest unit.
func describeDistance(d time.Duration) string {
	side := "after"
	if d < 0 {
		side = "before"
	}
	for _, unit := range spanUnits {
		if count := d.Abs() / unit.length; count >= 2 && unit.length != month {
			return fmt.Sprintf("%d %ss %s now", d.Abs().Round(unit.length)/unit.length, unit.name, side)
		}
	}
	return "now"
}

// after returns what a program can get by adding d to t. Adding days by the calendar keeps the time of day when summer
// time starts, and a month after January 31 is either the last of February or a day in March.
func (d distance) after(t time.Time, zones ...*time.Location) []time.Time {
	if d.months == 0 && d.span.Abs() < day {
		return []time.Time{t.Add(d.span)}
	}
	var results []time.Time
	for _, zone := range append(zones, time.UTC) {
		if zone == nil {
			continue
		}
		start := t.In(zone)
		moved := start.AddDate(0, d.months, 0)
		results = append(results, moved.AddDate(0, 0, int(d.span/day)).Add(d.span%day))
		if moved.Day() != start.Day() {
			results = append(results, moved.AddDate(0, 0, -moved.Day()).Add(d.span))
		}
	}
	return results
}

// tolerance is 2m, but less for a short distance, so that an expiry of one minute is still checked.
func (d distance) tolerance() time.Duration {
	if length := d.roughly().Abs(); d.origin == fromNow && 0 < length && length < 20*time.Minute {
		return max(5*time.Second, (length / 10).Round(time.Second))
	}
	return usualTolerance
}

// isRound reports whether people choose this distance for a date.
func (d distance) isRound() bool {
	if d.months != 0 {
		return d.span == 0 && -12 <= d.months && d.months <= 12
	}
	days := int(d.span.Abs() / day)
	return d.span%day == 0 && (days <= 15 || slices.Contains([]int{21, 28, 30, 45, 60, 90, 120, 180, 365}, days))
}

// roundest returns the roundest distance from now that lies between low and high, in steps of at least unit. It returns
// two if a round number of days is also a number of months, and none if nothing fits.
func roundest(low, high, unit time.Duration, now time.Time) []distance {
	if low > high || low < -farthest || high > farthest {
		return nil
	}
	if low <= 0 && 0 <= high {
		return []distance{{}}
	}
	var found []distance
	months := distance{months: int(math.Round(float64(low/2+high/2) / float64(month)))}
	isBetween := func(t time.Time) bool { return low <= t.Sub(now) && t.Sub(now) <= high }
	if months.months != 0 && slices.ContainsFunc(months.after(now, now.Location()), isBetween) {
		found = append(found, months)
	}
	for _, step := range []time.Duration{day, time.Hour, 5 * time.Minute, time.Minute, 10 * time.Second, time.Second} {
		d := distance{span: (low/2 + high/2).Round(step)}
		if step < unit || d.span < low || d.span > high {
			continue
		}
		if found == nil || d.isRound() {
			found = append([]distance{d}, found...)
		}
		break
	}
	return found
}
