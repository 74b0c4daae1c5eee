package clock

import (
	"strings"
	"testing"
	"time"
)

func mustParse(t *testing.T, text string) Rule {
	t.Helper()
	r, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return r
}

func TestCheck(t *testing.T) {
	w := Window{learnedAt.Add(-time.Second), learnedAt, zoneNamed(t, "Europe/Berlin")}
	const past = "2026-11-15T18:51:11Z"
	for _, test := range []struct{ rule, recorded, live, want string }{
		{"time now as iso", past, "2026-12-25T18:52:59Z", ""},
		{"time now as iso", past, past, "is 40 days before now, not within 2m of now"},
		{"time now+7d as iso", past, "1970-01-01T00:00:00Z", "is 57 years before now, not within 2m of now+7d"},
		{"time now+1m as iso", past, "2026-12-25T18:51:41Z", "is 30 seconds after now, not within 6s of now+1m"},
		{"time now as iso", past, "2026-12-25T18:51:11+00:00", "has the zone +00:00, not Z"},
		{"time now in +09:00 as iso", past, "2026-12-25T18:51:11+00:00", "has the offset +00:00, not +09:00"},
		{"time now in the local zone as iso", past, "2026-12-25T19:51:11+01:00", ""},
		{"time now in the local zone as iso", past, "2026-12-25T18:51:11Z", "has the offset +00:00, not +01:00"},
		{"time now as iso ms", past, "2026-12-25T18:51:11Z", "does not have the form iso ms"},
		{"time now as %S.%3f", "10.123", "11.1", ""},
		{"time now as %S.%3f", "10.120", "11.1", "has a fraction of width 1, not 3"},
		{"time now as %S.%3f", "10.123", "11.123456", "has a fraction of width 6, not 3"},
		{"time now as %a %Y-%m-%d", "Sun 2026-11-15", "Thu 2026-12-25", "is a date that does not exist, or has the wrong weekday"},
		{"time now as %A", "Sunday", "Freitag", `has "Freitag", which is not written like "Sunday"`},
		{"time now-2mo as %B", "rujan", "listopad", ""},
		{"time now-2mo as %B", "wrzesień", "listopad", "is 55 days before now, not within 2m of now-2mo"},
		{"time now+7d as %-d.%-m.", "1.11.", "01.01.", "pads 01 with a zero"},
		{"time now as %-d/%-m/%EY", "15/11/2569", "25/12/2569", ""},
		{"time now+1d as %Y-%m-%d, or unchanged", "2026-11-16", "2026-11-16", ""},
		{"time now+1d as %Y-%m-%d, or unchanged", "2026-11-16", "2026-12-25", "is today, not within 2m of now+1d"},
		{"time now as %Y-%m-%d", "2026-11-15", "2026-12-26", "is tomorrow, not within 2m of now"},
		{"instant as iso", past, "2026-11-15T19:51:11+01:00", ""},
		{"instant as iso", past, "2026-11-15T18:51:11+01:00", "is not the recorded instant"},
		{"instant recorded in UTC as %H:%M", "10:00", "12:00", ""},
		{"instant recorded in UTC as %H:%M", "10:00", "10:00", "is not the recorded instant"},
		{"zone", "UTC", "Europe/Berlin", ""},
		{"zone", "UTC", "None", "is not the name of a zone"},
		{"zone as a number", "0", "-60", ""},
		{"zone as a number", "0", "0", "is not the offset of the local zone"},
		{"duration", "12ms", "1m3s", ""},
		{"duration", "12ms", "-3ms", "is negative"},
		{"duration", "12ms", "1798370931000ms", "is not a duration"},
		{"duration", "12ms", "1798370931ms", ""},
		{"duration", "12ms", "NaNms", "is not a duration"},
		{"duration", "12ms", "", "is not a duration"},
		{"duration", "just now", "2 months ago", ""},
		{"duration", "3 days ago", "in 3 days", "is in the future, not in the past"},
		{"duration as a number", "12", "1e-05", ""},
		{"duration as a number", "12", "-1", "is negative"},
		{"duration as a number", "12", "1798224671123", "is a time, not a duration"},
		{"days counting up from 2026-11-15T18:51Z, or unchanged", "3", "43", ""},
		{"days counting up from 2026-11-15T18:51Z, or unchanged", "3", "3", ""},
		{"days counting up from 2026-12-25T18:50Z", "3", "4", "is not 3, which the recorded count would be by now"},
		{"days counting down from 2026-11-15T10:00Z", "50", "9", ""},
	} {
		got := ""
		if err := mustParse(t, test.rule).Check(test.recorded, test.live, w); err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s, for %s:\n got %q\nwant %q", test.rule, test.live, got, test.want)
		}
	}
}

func TestCheckWithoutAWindowHoldsOnlyTheForm(t *testing.T) {
	r := mustParse(t, "time now in +09:00 as iso")
	if err := r.Check("2026-01-01T00:00:00+09:00", "1999-01-01T00:00:00+09:00", Window{}); err != nil {
		t.Error(err)
	}
	if r.Check("2026-01-01T00:00:00+09:00", "2026-01-01T00:00:00Z", Window{}) == nil {
		t.Error("another offset passed")
	}
}

func TestAMonthAfterJanuary31(t *testing.T) {
	r := mustParse(t, "time now+1mo as %Y-%m-%d")
	w := Window{End: time.Date(2027, time.January, 31, 12, 0, 0, 0, time.UTC)}
	for live, want := range map[string]bool{"2027-02-28": true, "2027-03-03": true, "2027-03-01": false} {
		if err := r.Check("2027-01-25", live, w); (err == nil) != want {
			t.Errorf("%s: %v", live, err)
		}
	}
}

func TestParseExplainsMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"date now":                      "must start with",
		"time now":                      "needs a layout",
		"time today as iso":             "not a distance",
		"time now+7x as iso":            "not a length",
		"time now+999y as iso":          "more than 120 years",
		"time now in Mars as iso":       "is not UTC",
		"time now as %Q":                `"%Q" is not a field`,
		"time now as %H[:%M":            "lacks a ]",
		"time now as %H]":               "in pairs",
		"time now as rfc":               "no field",
		"instant in UTC as iso":         "an instant is written",
		"duration in ms":                "unexpected",
		"days counting up from the 3rd": "not a time",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestMerge(t *testing.T) {
	for _, test := range [][3]string{
		{"time now as %S.%3f", "time now as %S[.%f]", "time now ±2m in UTC as %S[.%f]"},
		{"time now as %d %B", "time now as %-d %b, or unchanged", "time now ±2m in UTC as %-d %B, or unchanged"},
		{"time now as %d/%m or %m/%d", "time now as %m/%d", "time now ±2m in UTC as %m/%d"},
		{"duration, or unchanged", "duration", "duration"},
		{"time now as unix", "time now as unix ms", ""},
		{"time now as iso", "time now+1h as iso", ""},
		{"time now as iso", "time now in +09:00 as iso", ""},
		{"zone", "duration", ""},
	} {
		got := ""
		if r, ok := Merge(mustParse(t, test[0]), mustParse(t, test[1])); ok {
			got = r.String()
		}
		if got != test[2] {
			t.Errorf("%q and %q: got %q", test[0], test[1], got)
		}
	}
}

func TestWhatARuleTellsTheEngine(t *testing.T) {
	for text, want := range map[string]string{
		"time now as unix":                                "unix: observed carried",
		"time now as %H:%M, or unchanged":                 "%H:%M: guess",
		"time now in the local zone as %H, or unchanged":  "%H:",
		"instant as iso":                                  "iso:",
		"duration as a number, or unchanged":              "number: guess bare",
		"zone":                                            "zone:",
		"days counting up from 2026-12-25T18:51Z":         "days:",
		"time now+1y-1d ±5s in Asia/Tokyo as %Y-%m-%d %H": "%Y-%m-%d %H: observed",
	} {
		r := mustParse(t, text)
		got := r.Shape() + ":"
		names := []string{"guess", "observed", "carried", "bare"}
		for i, is := range []bool{r.IsGuess(), r.IsObservedClock(), r.MayBeCarried(), r.IsBareNumber()} {
			if is {
				got += " " + names[i]
			}
		}
		if got != want || !IsKind(strings.Fields(text)[0]) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
