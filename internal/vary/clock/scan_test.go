package clock

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func marked(text string, spans []Span) string {
	var out strings.Builder
	at := 0
	for _, s := range spans {
		out.WriteString(text[at:s.Start] + "«" + text[s.Start:s.End] + "»")
		at = s.End
	}
	return out.String() + text[at:]
}

var unmark = strings.NewReplacer("«", "", "»", "").Replace

var scanned = []string{
	"created «2026-12-25T18:51:11.123Z», due «2027-01-01».",
	"from «2026-12-25» to «2026-12-31»",
	"«Fri Dec 25 2026 18:51:11 GMT+0100 (Mitteleuropäische Normalzeit)» ok",
	"«2026-12-25 18:51:11.5 +0000 UTC m=+0.000123» (really)",
	"«2026-12-25 18:51:11 UTC» (cached)",
	"«18:51:11» INFO started",
	"-rw-r--r-- 1 me me 12 «Dec  5 18:51» a.txt",
	"-rw-r--r-- 1 me me 12 «Jan  2  2024» a.txt",
	"datetime.datetime(«2026, 12, 25, 18, 39, 11, 123456», tzinfo=None)",
	"backup_«20261225T185111Z».tar and «20261225-185111».log",
	"«1766688671123»-ab12 at «1766688671.25»",
	"现在是«2026年12月25日星期五 下午6:51:11»。",
	"«mar, 3 mar 2026»",
	"«sexta-feira, 25 de dezembro de 2026 às 18:51»",
	"«٢٥\u200f/١٢\u200f/٢٠٢٦، ٦:٥١:١١ م»",
	"«December 25th, 2026 at 6:51\u202fPM»",
	"open «09:00»-«10:00» each «Monday»",
	"© «2026»",
	"Use '«America/Port-au-Prince»', «Etc/GMT+5», «UTC» or «+05:30»",
	"took «1m3.5s», then «850µs», «1,2 s» or «2 hours and 3 minutes»",
	"«PT1.2S» «1 day, 0:00:01.23» «1e-05 s»",
	"Up «Less than a second», «About a minute ago», «just now», «in 5 minutes»",
	"«vor 3 Tagen», «il y a 2 heures»; «3日前», «5 минут назад»",
	"3 out of 5 may do 10.1.12.5, v1.2.3, 5M or -3.5, and a s",
	"12\xff\xfe:\xf0",
}

func TestScan(t *testing.T) {
	for _, want := range scanned {
		if got := marked(unmark(want), Scan(unmark(want), "")); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestScanReadsAWholeValueByItsKey(t *testing.T) {
	for key, want := range map[string]string{
		"year": "«2026»", "count": "2026", "dayOfWeek": "«Fri»", "day_of_month": "«25»", "day_of_year": "«25»", "hour": "«7»",
		"calls_per_minute": "30", "elapsed_ms": "«0.5»", "utc_offset": "«-660»", "age_days": "«3»", "delta": "-11",
	} {
		if got := marked(unmark(want), Scan(unmark(want), key)); got != want {
			t.Errorf("under %q got %s, want %s", key, got, want)
		}
	}
}

func TestScanLeavesRandomIDsWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		hex := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		text := fmt.Sprintf("%s-%s-4%s-%s-%s %s %s", hex[:8], hex[8:12], hex[13:16], hex[16:20], hex[20:], hex, hex[:7])
		if spans := Scan(text, "id"); spans != nil {
			t.Error(marked(text, spans))
		}
	}
}

func TestFind(t *testing.T) {
	for rule, want := range map[string]string{
		"time now as %Y-%m-%d": "«2026-12-25»T21:00 12026-12-25 2026-12-255 x2026-12-25 a_«2026-12-26».log",
		"time now as unix":     "«1766688671» 1766688671123 1766688671.5 0.1766688671",
		"time now as %H:%M":    "«18:51»:11:12",
		"zone":                 "«Asia/Tokyo» «-03» Z",
		"duration":             "«12ms» 12 12msx",
		"duration as a number": "took «12.5», «-1» v2",
	} {
		if got := marked(unmark(want), mustParse(t, rule).Find(unmark(want))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", rule, got, want)
		}
	}
}

func TestZonesIn(t *testing.T) {
	text := `{"a":"Asia\/Tokyo","b":"\"America/New_York\" 10:00:00-05:00","c":"09:00-10:00 Asia/Nowhere +09:00 +09:00 a/B"}`
	if got, want := fmt.Sprint(ZonesIn([]byte(text))), "[Asia/Tokyo America/New_York -05:00 +09:00]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzClock(f *testing.F) {
	for _, text := range scanned {
		f.Add(unmark(text), "2026-12-25T18:51:11Z", "time now+1mo-7h ±2m in UTC or the local zone as %Y-%m-%d[T%H:%M:%S%:z]")
	}
	f.Add("25 Dec", "3", "instant recorded in +01:00 as %-d %b")
	f.Add("3", "elapsed", "days counting up from 2026-12-25T18:51Z, or unchanged")
	f.Fuzz(func(t *testing.T, text, other, ruleText string) {
		ZonesIn([]byte(text))
		var rules []Rule
		if r, err := Parse(ruleText); err == nil {
			rules = append(rules, r)
		}
		for _, span := range inOrder(t, text, Scan(text, other)) {
			e := steady(text[span.Start:span.End]).evidence(learnedAt, learnedAt)
			e.Key = other
			e.BesideClock = true
			for _, last := range []string{e.Live[0].Text, other} {
				e.Live[2].Text = last
				if r, ok := Infer(e); ok {
					rules = append(rules, r)
					if !r.passesLive(e) {
						t.Errorf("%s fails its own evidence", r)
					}
				}
			}
		}
		for _, r := range rules {
			if again := mustParse(t, r.String()); again.String() != r.String() {
				t.Errorf("%s came back as %s", r, again)
			}
			for _, span := range inOrder(t, text, r.Find(text)) {
				_ = r.Check(other, text[span.Start:span.End], Window{End: learnedAt})
			}
			_ = r.Check(text, other, Window{})
		}
	})
}

func inOrder(t *testing.T, text string, spans []Span) []Span {
	t.Helper()
	at := 0
	for _, s := range spans {
		if s.Start < at || s.End <= s.Start || s.End > len(text) {
			t.Fatalf("%q has the spans %v", text, spans)
		}
		at = s.End
	}
	return spans
}
