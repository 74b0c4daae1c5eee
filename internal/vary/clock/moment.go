package clock

import (
	"math"
	"slices"
	"time"
)

const (
	day   = 24 * time.Hour
	month = 2629746 * time.Second // on average
	year  = 12 * month

	buddhistEra = 543
	absent      = -1
)

// A moment is what the fields of a printed time say.
type moment struct {
	year, day, hour, minute, second int
	isShortYear                     bool
	months, weekdays                uint16 // as bits, from January and from Sunday
	week, yearDay, quarter          int    // or 0
	fraction                        time.Duration
	unit                            time.Duration // of the finest field
	epoch                           time.Time
	zone                            string // as printed
	offset                          int
	hasOffset                       bool
}

// unit returns how long the field keeps one value, or 0 if it is not a part of the time itself.
func (it item) unit() time.Duration {
	switch it.verb {
	case 'Y', 'y':
		return year
	case 'm', 'b', 'B':
		return month
	case 'd', 'o', 'a', 'A', 'w', 'V', 'j', 'q':
		return day
	case 'H', 'I', 'p':
		return time.Hour
	case 'M':
		return time.Minute
	case 'S':
		return time.Second
	case 's':
		return time.Second / time.Duration(math.Pow10(it.width()))
	case 'f':
		return time.Nanosecond
	}
	return 0
}

// decode reads the parts of a time. The recorded parts tell the language of its names.
func (l layout) decode(parts, recorded []string) moment {
	m := moment{year: absent, day: absent, hour: absent, minute: absent, second: absent, unit: year}
	isAfternoon := false
	for i, it := range l {
		if parts[i] == "" || it.verb == 0 {
			continue
		}
		if it.unit() > 0 {
			m.unit = min(m.unit, it.unit())
		}
		long, count, _ := digitsAt(parts[i], 0, 19)
		value := int(long)
		switch it.verb {
		case 'Y', 'y':
			m.year = value
			m.isShortYear = it.verb == 'y'
			if it.flag == 'E' {
				m.year = value - buddhistEra
			}
			if m.isShortYear {
				m.year = (m.year + 600) % 100
			}
		case 'm':
			m.months = 1 << (value - 1)
		case 'b', 'B':
			m.months = meanings(parts[i], recorded[i], monthName)
		case 'd':
			m.day = value
		case 'V':
			m.week = value
		case 'j':
			m.yearDay = value
		case 'q':
			m.quarter = value
		case 'w':
			m.weekdays = 1 << (value % 7)
		case 'a', 'A':
			m.weekdays = meanings(parts[i], recorded[i], weekdayName)
		case 'H':
			m.hour = value % 24
		case 'I':
			m.hour = value % 12
		case 'p':
			// A list of halves has am and pm in turn.
			isAfternoon = meanings(parts[i], recorded[i], halfOfDay)&0b101010 != 0
		case 'M':
			m.minute = value
		case 'S':
			m.second = value
		case 'f':
			if it.flag != '-' && !l.has("s") {
				m.fraction = time.Duration(long * int64(math.Pow10(9-count)))
			} else {
				m.unit = time.Second
			}
		case 's':
			perSecond := int64(time.Second / it.unit())
			m.epoch = time.Unix(long/perSecond, long%perSecond*int64(it.unit())).UTC()
		case 'z', 'Z':
			m.zone += parts[i]
			if !m.hasOffset {
				m.offset, m.hasOffset = statedOffset(parts[i])
			}
		}
	}
	if isAfternoon && l.has("I") {
		m.hour += 12
	}
	return m
}

// An interval is the instants from one up to another.
type interval struct{ from, to time.Time }

func (a interval) overlaps(b interval) bool { return a.from.Before(b.to) && b.from.Before(a.to) }

func (a interval) middle() time.Time { return a.from.Add(a.to.Sub(a.from) / 2) }

// distanceFrom returns how far after t the interval is, which is 0 if it holds t.
func (a interval) distanceFrom(t time.Time) time.Duration {
	if a.from.After(t) {
		return a.from.Sub(t)
	}
	return min(0, a.to.Sub(t)-1)
}

// near returns the instants nearest to t that print as m at this offset. It is false for a date that does not exist.
func (m moment) near(t time.Time, offset int) (interval, bool) {
	if !m.epoch.IsZero() {
		return interval{m.epoch, m.epoch.Add(m.unit)}, true
	}
	shift := time.Duration(offset) * time.Second
	sinceStart := m.fraction + time.Duration(max(0, m.hour)*3600+max(0, m.minute)*60+max(0, m.second))*time.Second
	var best interval
	found := false
	for _, start := range m.starts(t.UTC().Add(shift)) {
		hasWeekday := m.weekdays == 0 || m.weekdays&(1<<start.Weekday()) != 0
		if !hasWeekday || m.day != absent && start.Day() != m.day {
			continue
		}
		end := start.Add(sinceStart + m.unit)
		if m.unit >= month {
			end = start.AddDate(0, int(m.unit/month), 0)
		}
		candidate := interval{start.Add(sinceStart - shift), end.Add(-shift)}
		if !found || candidate.distanceFrom(t).Abs() < best.distanceFrom(t).Abs() {
			best = candidate
			found = true
		}
	}
	return best, found
}

// starts returns the days (or hours, or minutes) around the wall time that m can mean, given the fields that it lacks.
func (m moment) starts(wall time.Time) []time.Time {
	var starts []time.Time
	addYear := func(year int) {
		for i := range 12 {
			if m.months&(1<<i) != 0 || m.months == 0 && i == 0 {
				starts = append(starts, time.Date(year, time.Month(i+1), max(1, m.day), 0, 0, 0, 0, time.UTC))
			}
		}
	}
	addSteps := func(step time.Duration, count int) {
		for i := -count; i <= count; i++ {
			starts = append(starts, wall.Truncate(step).Add(time.Duration(i)*step))
		}
	}
	switch {
	case m.week+m.yearDay+m.quarter > 0:
		addSteps(day, 183)
		return slices.DeleteFunc(starts, func(t time.Time) bool {
			year, week := t.ISOWeek()
			isInWeek := week == m.week && (m.year == absent || m.year == year)
			return !isInWeek && t.YearDay() != m.yearDay && (int(t.Month())+2)/3 != m.quarter
		})
	case m.isShortYear:
		addYear(m.year + (wall.Year()-m.year+50)/100*100)
	case m.year != absent:
		addYear(m.year)
	case m.months != 0:
		// A weekday, or the 29th of February, may fit only some years away.
		for i := -6; i <= 6; i++ {
			addYear(wall.Year() + i)
		}
	case m.day != absent:
		for i := time.Month(-1); i <= 1; i++ {
			starts = append(starts, time.Date(wall.Year(), wall.Month()+i, m.day, 0, 0, 0, 0, time.UTC))
		}
	case m.weekdays != 0:
		addSteps(day, 4)
	case m.hour != absent:
		addSteps(day, 1)
	case m.minute != absent:
		addSteps(time.Hour, 1)
	case m.second != absent:
		addSteps(time.Minute, 1)
	default:
		addSteps(time.Second, 0)
	}
	return starts
}

// in is like near, for a time that was printed in this zone, unless it states an offset itself. It returns more than
// one interval if the zone is unknown (nil), or if the time does not tell whether it is summer time.
func (m moment) in(zone *time.Location, t time.Time) []interval {
	var offsets []int
	isDated := m.months != 0
	switch {
	case m.hasOffset || !m.epoch.IsZero():
		offsets = []int{m.offset}
	case zone == nil:
		offsets = realOffsets()
	case isDated:
		rough, _ := m.near(t, 0)
		offsets = []int{offsetIn(zone, rough.from.Add(-day)), offsetIn(zone, rough.from.Add(day))}
	default:
		offsets = append([]int{offsetIn(zone, t)}, winterAndSummer(zone, t)...)
	}
	var intervals []interval
	for _, offset := range offsets {
		found, ok := m.near(t, offset)
		isOtherSeason := ok && zone != nil && isDated && !m.hasOffset && m.unit < day && offsetIn(zone, found.from) != offset
		if ok && !isOtherSeason {
			intervals = append(intervals, found)
		}
	}
	return intervals
}
