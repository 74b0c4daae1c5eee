package clock

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

// A printer formats a time in the zone that it has.
type printer func(time.Time) string

func datedPrinters() []printer {
	var printers []printer
	for _, layout := range []string{
		time.RFC3339, time.RFC3339Nano, time.RFC1123, time.RFC1123Z, time.RFC850, time.UnixDate, time.ANSIC, time.DateTime,
		"2006-01-02T15:04:05.000Z07:00", "2006-01-02 15:04:05.999999-07:00", "2006-01-02 15:04:05.999999999 -0700 MST",
		"1/2/2006, 3:04:05\u202fPM", "02/01/2006 15:04:05", "2.1.2006, 15:04:05", "20060102T150405", "2006-01-02_15-04-05",
		"Monday, January 2, 2006 at 3:04:05 pm", "2006年1月2日 15時4分5秒", "02/Jan/2006:15:04:05 -0700",
		"Mon Jan 02 2006 15:04:05 GMT-0700 (Some Zone)", "2006, 1, 2, 15, 4, 5",
	} {
		printers = append(printers, func(t time.Time) string { return t.Format(layout) })
	}
	return printers
}

var epochPrinters = []printer{
	func(t time.Time) string { return fmt.Sprint(t.Unix()) },
	func(t time.Time) string { return fmt.Sprint(t.UnixMilli()) },
	func(t time.Time) string { return fmt.Sprint(t.UnixNano()) },
	func(t time.Time) string { return strconv.FormatFloat(float64(t.UnixMilli())/1000, 'f', -1, 64) },
}

type dice struct {
	*rand.Rand
	zones []*time.Location
}

func newDice(t *testing.T) dice {
	d := dice{Rand: rand.New(rand.NewPCG(6, 13))}
	for _, name := range []string{"UTC", "America/New_York", "Europe/Berlin", "Asia/Kolkata", "Australia/Sydney"} {
		d.zones = append(d.zones, zoneNamed(t, name))
	}
	return d
}

func pick[T any](d dice, values ...T) T { return values[d.IntN(len(values))] }

func (d dice) timeAfter(t time.Time) time.Time {
	return t.Add(day + time.Duration(d.Int64N(int64(3*year))))
}

// learn infers a rule and reads it back from its text.
func learn(t *testing.T, e Evidence) Rule {
	t.Helper()
	r, ok := Infer(e)
	if !ok {
		t.Fatalf("no rule for %v", e)
	}
	again := mustParse(t, r.String())
	if again.String() != r.String() {
		t.Fatalf("%s came back as %s", r, again)
	}
	return again
}

func mustPass(t *testing.T, r Rule, e Evidence, s Sample) {
	t.Helper()
	want := "at «" + s.Text + "»; next"
	if got := marked(unmark(want), Scan(unmark(want), "")); got != want {
		t.Fatalf("Scan gave %s", got)
	}
	if got := marked(unmark(want), r.Find(unmark(want))); got != want {
		t.Fatalf("%s found %s", r, got)
	}
	if err := r.Check(e.Recorded.Text, s.Text, s.Window); err != nil {
		t.Fatalf("%s, learned from %s: at %v, %s %v", r, e.Recorded.Text, s.Window.End.In(s.Window.Zone), s.Text, err)
	}
}

func mustFail(t *testing.T, r Rule, e Evidence, w Window, wrong ...string) {
	t.Helper()
	for _, text := range wrong {
		if r.Check(e.Recorded.Text, text, w) == nil {
			t.Fatalf("%s, learned from %s: at %v, %s passed", r, e.Recorded.Text, w.End.In(w.Zone), text)
		}
	}
}

func TestTimesThatFollowTheClock(t *testing.T) {
	d := newDice(t)
	printers := append(datedPrinters(), epochPrinters...)
	for range 600 {
		format := pick(d, printers...)
		after := pick(d, 0, 0, time.Minute, 15*time.Minute, -time.Hour, day, 7*day, -14*day)
		zone := pick(d, nil, time.UTC, zoneNamed(t, "Asia/Kolkata"))
		s := server(func(now time.Time) string {
			if zone != nil {
				now = now.In(zone)
			}
			return format(now.Add(after))
		})
		now := d.timeAfter(learnedAt)
		e := s.evidence(now.Add(-pick(d, time.Minute, 3*day)), now)
		if zone != nil {
			e.Zones = []*time.Location{zone}
		}
		r := learn(t, e)
		for range 5 {
			later := s.sample(d.timeAfter(now), pick(d, d.zones...))
			mustPass(t, r, e, later)
			at := later.Window.End.In(later.Window.Zone)
			mustFail(t, r, e, later.Window, e.Recorded.Text, s(time.Unix(0, 0)), s(at.Add(day)), s(at.Add(-3*time.Minute)),
				fmt.Sprint(at.Add(after).UnixMicro()))
		}
	}
}

func TestAnotherOffsetFails(t *testing.T) {
	d := newDice(t)
	for _, format := range datedPrinters() {
		for _, s := range []server{server(format), func(now time.Time) string { return format(now.UTC()) }} {
			e := s.evidence(learnedAt, learnedAt)
			later := s.sample(d.timeAfter(learnedAt), pick(d, d.zones...))
			mustFail(t, learn(t, e), e, later.Window, format(later.Window.End.In(fixedZone(-3*3600))))
		}
	}
}

func TestGuessedDates(t *testing.T) {
	d := newDice(t)
	for range 600 {
		layout := pick(d, time.DateOnly, "Mon Jan _2 2006", "January 2, 2006", "20060102", "2006-01-02 15:04")
		after := pick(d, 0, day, -day, 7*day, 14*day, 30*day)
		s := inUTC(layout, after)
		now := d.timeAfter(learnedAt).Truncate(time.Minute).Add(10 * time.Second)
		e := s.evidence(now, now)
		r := learn(t, e)
		for range 5 {
			at := d.timeAfter(now.Add(40 * day))
			mustPass(t, r, e, s.sample(at, pick(d, d.zones...)))
			wrong := []string{s(time.Unix(0, 0))}
			// A date that was also the first or last of a period when it was learned may be that again.
			if len(r.distances) == 1 || !isEdgeOfPeriod(at.Add(4*day+after).UTC()) {
				wrong = append(wrong, s(at.Add(4*day)))
			}
			mustFail(t, r, e, s.sample(at, time.UTC).Window, wrong...)
		}
	}
}

func isEdgeOfPeriod(t time.Time) bool {
	return t.Day() == 1 || t.Add(day).Day() == 1 || t.Weekday() <= time.Monday
}

func TestStartsOfPeriods(t *testing.T) {
	date := func(t time.Time, months, days int) time.Time {
		return time.Date(t.Year(), t.Month()+time.Month(months), days, 0, 0, 0, 0, time.UTC)
	}
	d := newDice(t)
	for name, format := range map[string]func(time.Time) string{
		"midnight":    func(t time.Time) string { return fmt.Sprint(date(t, 0, t.Day()).Unix()) },
		"Monday":      func(t time.Time) string { return date(t, 0, t.Day()-(int(t.Weekday())+6)%7).Format(time.DateOnly) },
		"next month":  func(t time.Time) string { return date(t, 1, 1).Format(time.DateOnly) },
		"month's end": func(t time.Time) string { return date(t, 1, 0).Format("January 2, 2006") },
	} {
		t.Run(name, func(t *testing.T) {
			s := server(func(now time.Time) string { return format(now.UTC()) })
			for range 100 {
				now := d.timeAfter(learnedAt).Truncate(time.Minute).Add(10 * time.Second)
				e := s.evidence(now, now)
				e.Key = "period"
				r := learn(t, e)
				later := s.sample(d.timeAfter(now.Add(40*day)), pick(d, d.zones...))
				mustPass(t, r, e, later)
				mustFail(t, r, e, later.Window, s(later.Window.End.AddDate(2, 0, 0)))
			}
		})
	}
}

func TestFixedInstants(t *testing.T) {
	d := newDice(t)
	for range 300 {
		format := pick(d, datedPrinters()...)
		instant := d.timeAfter(learnedAt.Add(-20 * year))
		at := func(instant time.Time) server {
			return func(now time.Time) string { return format(instant.In(now.Location())) }
		}
		e := at(instant).evidence(learnedAt, learnedAt)
		e.Recorded.Text = format(instant.In(pick(d, d.zones...)))
		r := learn(t, e)
		for range 5 {
			later := at(instant).sample(d.timeAfter(learnedAt), pick(d, d.zones...))
			mustPass(t, r, e, later)
			now := later.Window.End.In(later.Window.Zone)
			mustFail(t, r, e, later.Window, format(now), at(time.Unix(0, 0))(now), at(instant.Add(2*time.Hour))(now))
		}
	}
}
