package clock

import (
	"fmt"
	"strconv"
	"testing"
	"time"
)

// learnedAt is a Friday.
var learnedAt = time.Date(2026, time.December, 25, 18, 51, 11, 123456789, time.UTC)

// A server prints a value at a time, which is in its local zone.
type server func(now time.Time) string

func (s server) sample(now time.Time, zone *time.Location) Sample {
	return Sample{s(now.In(zone)), Window{now.Add(-300 * time.Millisecond), now.Add(5 * time.Millisecond), zone}}
}

// evidence records the server, and runs it as --learn does.
func (s server) evidence(recordedAt, now time.Time) Evidence {
	e := Evidence{Recorded: s.sample(recordedAt, time.UTC)}
	e.Recorded.Window.Zone = nil
	for i, zone := range []*time.Location{Zones[0].Location, Zones[1].Location, time.UTC} {
		e.Live = append(e.Live, s.sample(now.Add(time.Duration(i)*1234567891), zone))
	}
	return e
}

func zoneNamed(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func inUTC(layout string, after time.Duration) server {
	return func(now time.Time) string { return now.Add(after).UTC().Format(layout) }
}

func inLocal(layout string) server {
	return func(now time.Time) string { return now.Format(layout) }
}

func fixedInLocal(layout string) server {
	return func(now time.Time) string { return time.Unix(1704164645, 0).In(now.Location()).Format(layout) }
}

func steady(text string) server { return func(time.Time) string { return text } }

func timing(format string) server {
	return func(now time.Time) string { return fmt.Sprintf(format, now.Second()) }
}

func TestInfer(t *testing.T) {
	newYork := zoneNamed(t, "America/New_York")
	key := func(key string) func(*Evidence) { return func(e *Evidence) { e.Key = key } }
	zones := func(text string) func(*Evidence) { return func(e *Evidence) { e.Zones = ZonesIn([]byte(text)) } }
	besideClock := func(e *Evidence) { e.BesideClock = true }
	for _, test := range []struct {
		server server
		change func(*Evidence)
		want   string
	}{
		{inUTC("2006-01-02T15:04:05.000Z", 0), nil, "time now ±2m in UTC as iso ms"},
		{inUTC(time.RFC3339, time.Minute), nil, "time now+1m ±6s in UTC as iso"},
		{inUTC(time.RFC3339, 31*day), nil, "time now+1mo ±2m in UTC as iso"},
		{inUTC(time.RFC3339, 90*day), nil, "time now+90d or now+3mo ±2m in UTC as iso"},
		{inLocal(time.RFC3339), nil, "time now ±2m in the local zone as iso"},
		{inLocal("3:04:05 PM"), nil, "time now ±2m in the local zone as %-I:%M:%S %p"},
		{inUTC(time.RFC1123, 0), nil, "time now ±2m in UTC as %a, %-d %b %Y %-H:%M:%S %Z"},
		{inUTC("20060102-150405", 0), nil, "time now ±2m in UTC as %Y%m%d-%H%M%S"},
		{inUTC("1/2/2006 15:04:05", 8*day), nil, "time now+8d ±2m in UTC as %-m/%-d/%Y %-H:%M:%S"},
		{inUTC("1/2/2006 15:04:05", 7*day), nil, "time now+7d ±2m in UTC as %-m/%-d/%Y %-H:%M:%S or %-d/%-m/%Y %-H:%M:%S"},
		{func(now time.Time) string { return strconv.FormatInt(now.UnixMilli(), 10) }, nil, "time now ±2m as unix ms"},
		{func(now time.Time) string { return fmt.Sprint(now.Unix()+3600, ".1234") }, nil, "time now+1h ±2m as %s.%f"},
		{func(now time.Time) string { return now.In(newYork).Format(time.RFC3339) }, nil, "time now ±2m in -05:00 as iso"},
		{func(now time.Time) string { return now.In(newYork).Format(time.RFC3339) }, zones(`"America/New_York" 11:12:13-05:00`),
			"time now ±2m in America/New_York as iso"},

		{inUTC(time.DateOnly, 14*day), nil, "time now+14d ±2m in UTC as %Y-%m-%d, or unchanged"},
		{inUTC(time.DateOnly, 7*day), nil, "time now+7d or start of month+1mo ±2m in UTC as %Y-%m-%d, or unchanged"},
		{steady("2026-12-21"), nil, "time now-4d or start of week ±2m in UTC as %Y-%m-%d, or unchanged"},
		{steady("2026-12-31"), nil,
			"time now+6d or start of month+1mo-1d or start of year+1y-1d ±2m in UTC as %Y-%m-%d, or unchanged"},
		{steady("1798156800"), nil, "time start of day ±2m as unix, or unchanged"},
		{steady("2026-W52"), nil, "time now ±2m in UTC or the local zone as %Y-W%V, or unchanged"},
		{steady("359"), key("day_of_year"), "time now ±2m in UTC as %j, or unchanged"},
		{steady("4"), key("quarter"), "time now ±2m in UTC or the local zone as %q, or unchanged"},
		{steady("299 days overdue"), nil, "days counting up from 2026-12-25T18:51Z, or unchanged"},
		{steady("in 12 days"), nil, "days counting down from 2026-12-25T18:51Z, or unchanged"},
		{steady("5 minutes ago"), nil, "duration, or unchanged"},
		{func(now time.Time) string { return now.In(newYork).Format(time.UnixDate) }, nil,
			"time now ±2m in America/New_York as %a %b %-d %-H:%M:%S %Z %Y"},
		{inUTC(time.DateOnly, 7*day), func(e *Evidence) { e.WasSent = true }, ""},
		{inUTC(time.DateOnly, 17*day), nil, ""},
		{inUTC(time.DateOnly, 17*day), besideClock, "time now+17d ±2m in UTC as %Y-%m-%d, or unchanged"},
		{func(now time.Time) string { return now.UTC().Format(time.DateOnly) + "T21:00:00+09:00" }, zones("+09:00"),
			"time now-7h30m ±7h32m in UTC as %Y-%m-%d, or unchanged"},
		{steady("2026-12-01"), nil, "time start of month ±2m in UTC or the local zone as %Y-%m-%d, or unchanged"},
		{steady("1.12.2026"), nil, "time start of month ±2m in UTC or the local zone as %-d.%-m.%Y, or unchanged"},
		{steady("20261225000000"), nil, "time now ±2m in UTC as %Y%m%d000000, or unchanged"},
		{inLocal("Jan 2 2006 00:00:00 GMT-0700 (Zone)"), nil,
			"time now ±2m in the local zone as %b %-d %Y 00:00:00 %Z (%*), or unchanged"},
		{inUTC("2006-01-02 15:04", 0), nil, "time now ±2m in UTC as %Y-%m-%d %H:%M, or unchanged"},
		{inUTC("Monday", 0), nil, "time now ±2m in UTC as %A, or unchanged"},
		{inLocal(time.DateOnly), nil, "time now ±2m in the local zone as %Y-%m-%d, or unchanged"},
		{inLocal("15"), key("hour"), "time now ±2m in the local zone as %H, or unchanged"},
		{inUTC("5", 0), key("second"), "time now ±2m in UTC or the local zone as %-S"},
		{steady("Monday"), nil, ""},
		{steady("fre"), nil, ""},
		{steady("2024-01-02"), besideClock, ""},
		{steady("2024-01-02T03:04:05Z"), nil, ""},
		{steady("09:30"), nil, ""},

		{fixedInLocal(time.RFC3339), nil, "instant as iso"},
		{fixedInLocal(time.DateTime), nil, "instant recorded in UTC as %Y-%m-%d %H:%M:%S"},
		{fixedInLocal(time.DateOnly), nil, "instant recorded in UTC as %Y-%m-%d"},
		{fixedInLocal(time.DateTime), func(e *Evidence) { e.Recorded.Text = "2024-01-02 08:34:05" },
			"instant recorded in +05:30 as %Y-%m-%d %H:%M:%S"},
		{fixedInLocal(time.RFC3339), func(e *Evidence) { e.Recorded.Text = "2024-01-02T04:04:05Z" }, ""},

		{func(now time.Time) string { return now.Location().String() }, nil, "zone"},
		{inLocal("-07:00"), nil, "zone"},
		{func(now time.Time) string { return strconv.Itoa(-offsetIn(now.Location(), now) / 60) }, nil, "zone as a number"},

		{timing("%dms"), nil, "duration"},
		{timing("0:00:%02d.5"), nil, "duration"},
		{timing("%d"), key("elapsedMs"), "duration as a number"},
		{timing("%d"), func(e *Evidence) { e.Before = "took" }, "duration as a number"},
		{timing("%d"), key("count"), ""},
		{timing("%d"), key("remaining_credits"), ""},
		{steady("3 days ago"), nil, "days counting up from 2026-12-25T18:51Z, or unchanged"},
		{steady("0"), key("latency"), "duration as a number, or unchanged"},
		{steady("0"), key("timeout_ms"), ""},
		{steady("30 minutes"), key("duration"), ""},
		{steady("45 minutes"), func(e *Evidence) { e.Recorded.Text = "30 minutes" }, ""},
		{steady("12"), key("days_left"), "days counting down from 2026-12-25T18:51Z, or unchanged"},
	} {
		e := test.server.evidence(learnedAt.Add(-5*time.Second), learnedAt)
		if test.change != nil {
			test.change(&e)
		}
		got := ""
		if r, ok := Infer(e); ok {
			got = r.String()
		}
		if got != test.want {
			t.Errorf("%q under the key %q:\n got %q\nwant %q", e.Live[0].Text, e.Key, got, test.want)
		}
	}
}

func TestTheTapeIsEvidence(t *testing.T) {
	threeDaysAgo := learnedAt.Add(-3*day - 2*time.Hour)
	for _, test := range []struct {
		server server
		want   string
	}{
		{inUTC(time.DateOnly, 17*day), "time now+17d ±2m in UTC as %Y-%m-%d"},
		{inLocal(time.DateOnly), "time now ±2m in the local zone as %Y-%m-%d"},
		{inUTC("2006-01-02T00:00:00Z", 0), "time now ±2m in UTC as %Y-%m-%d"},
		{inLocal("2006-01-02T00:00:00Z07:00"), "time now ±2m in the local zone as %Y-%m-%dT00:00:00%:z"},
		{steady("2026-12-25"), ""},
	} {
		got := ""
		if r, ok := Infer(test.server.evidence(threeDaysAgo, learnedAt)); ok {
			got = r.String()
		}
		if got != test.want {
			t.Errorf("%s:\n got %q\nwant %q", test.server(learnedAt), got, test.want)
		}
	}
}

func TestContradiction(t *testing.T) {
	for _, test := range []struct {
		recorded       server
		isStable, want bool
	}{
		{recorded: inUTC(time.RFC3339, 0)},
		{recorded: inUTC(time.RFC3339, -23*time.Hour)},
		{recorded: inUTC(time.RFC3339, -25*time.Hour), want: true},
		{recorded: inUTC(time.RFC3339, time.Hour), want: true},
		{recorded: inUTC(time.RFC3339, time.Hour), isStable: true},
		{recorded: inUTC(time.DateTime, 0), isStable: true, want: true},
	} {
		e := inUTC(time.RFC3339, 0).evidence(learnedAt, learnedAt)
		e.Recorded.Text = test.recorded(learnedAt)
		if test.isStable {
			e.Recorded.Window = Window{}
		}
		_, ok := Infer(e)
		if sentence := Contradiction(e); (sentence != "") != test.want || ok == test.want {
			t.Errorf("%s: a rule: %v; contradiction: %q", e.Recorded.Text, ok, sentence)
		}
	}
}

// This is how mcp-server-time converts a time: today's date in one zone, printed in another.
func TestADateBetweenZonesPassesAtAnyHourAndIsExactWhenLearned(t *testing.T) {
	newYork, tokyo := zoneNamed(t, "America/New_York"), zoneNamed(t, "Asia/Tokyo")
	for _, layout := range []string{time.DateOnly, "Monday"} {
		s := server(func(now time.Time) string {
			year, month, today := now.In(newYork).Date()
			return time.Date(year, month, today, 16, 0, 0, 0, newYork).In(tokyo).Format(layout)
		})
		for _, now := range []time.Time{learnedAt, learnedAt.Add(-9 * time.Hour)} {
			e := s.evidence(now, now)
			e.Zones = []*time.Location{newYork, tokyo}
			r, ok := Infer(e)
			if !ok {
				t.Fatalf("no rule for %s", e.Recorded.Text)
			}
			for _, wrong := range []string{s(now.Add(day)), s(now.Add(-day))} {
				if r.Check(e.Recorded.Text, wrong, e.Live[2].Window) == nil {
					t.Errorf("%s passed %s", r, wrong)
				}
			}
			for hours := time.Duration(0); hours < 365*24; hours += 37 {
				later := s.sample(now.Add(hours*time.Hour), time.UTC)
				if err := r.Check(e.Recorded.Text, later.Text, later.Window); err != nil {
					t.Errorf("%s: %s %v", r, later.Text, err)
				}
			}
		}
	}
}
