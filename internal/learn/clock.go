package learn

import (
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
)

const day = 24 * time.Hour

// coarseLayouts are the times that can be the same in two runs a second apart.
var coarseLayouts = []struct {
	layout     string
	resolution time.Duration
}{
	{"2006-01-02", day}, {"1/2/2006", day}, {"2/1/2006", day}, {"2.1.2006", day},
	{"January 2, 2006", day}, {"Jan 2, 2006", day}, {"2 January 2006", day}, {"2 Jan 2006", day},
	{"Mon Jan 2 2006", day}, {"Monday, January 2, 2006", day}, {"Mon, 2 Jan 2006", day},
	{"2006-01-02 15:04", time.Minute}, {"2006-01-02T15:04", time.Minute}, {"2006-01-02T15:04Z07:00", time.Minute},
	{time.RFC3339, time.Minute}, {time.DateTime, time.Minute}, {"15:04", time.Minute}, {"3:04 PM", time.Minute},
}

// tracksClock reports whether a time stood as far from the clock when it was
// recorded as it does now. If nothing has moved yet, only the present counts:
// a due date next year is as steady over one day as the clock is.
func tracksClock(recorded, live string, recordedAt, liveAt time.Time) bool {
	if recordedAt.IsZero() {
		return false
	}
	for _, coarse := range coarseLayouts {
		was, errWas := time.Parse(coarse.layout, recorded)
		now, errNow := time.Parse(coarse.layout, live)
		if errWas != nil || errNow != nil {
			continue
		}
		offset := func(value, clock time.Time) time.Duration {
			clock = clock.UTC().Truncate(coarse.resolution)
			if value.Year() == 0 { // a time of day
				value = time.Date(clock.Year(), clock.Month(), clock.Day(), value.Hour(), value.Minute(), 0, 0, time.UTC)
			}
			return value.Truncate(coarse.resolution).Sub(clock)
		}
		before, after := offset(was, recordedAt), offset(now, liveAt)
		slack := coarse.resolution % day // a minute may turn during a call
		if (before-after).Abs() <= slack && (after.Abs() <= slack || recorded != live) {
			return true
		}
	}
	return false
}

// clockSpans returns the parts of live that are times which track the clock.
func clockSpans(recorded, live string, recordedAt, liveAt time.Time) (spans []span) {
	if !strings.ContainsAny(live, "0123456789") {
		return nil
	}
	was, now := tokenize(recorded), tokenize(live)
	for _, p := range compare.PairByPosition(alignTokens(was.tokens, now.tokens)) {
		if p.IsMatch() && len(now.tokens[p.B]) >= len("15:04") &&
			tracksClock(was.tokens[p.A], now.tokens[p.B], recordedAt, liveAt) {
			spans = append(spans, span{now.starts[p.B], now.starts[p.B+1], now.tokens[p.B]})
		}
	}
	return spans
}
