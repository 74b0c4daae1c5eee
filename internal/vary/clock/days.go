package clock

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
)

// dayCountKind tells from a key such as age_days or days_left which way a count of days moves. It is 0 for other keys.
func dayCountKind(words []string) kind {
	switch {
	case !hasAny(words, "days"):
		return 0
	case hasAny(words, "left until till remaining to"):
		return kindDaysLeft
	case hasAny(words, "age ago since old overdue open elapsed") && !hasAny(words, "max min"):
		return kindDaysPassed
	}
	return 0
}

func inferDayCount(e Evidence) (Rule, bool) {
	counted := e.Recorded.Window.End
	if counted.IsZero() {
		counted = e.Live[0].Window.End
	}
	r := Rule{kind: dayCountKind(keyWords(e.Key)), counted: counted.UTC().Truncate(time.Minute)}
	r.orUnchanged = e.Recorded.Text == e.Live[0].Text
	return r, r.kind != 0 && !counted.IsZero() && !e.WasSent && !e.liveVaried()
}

func (r Rule) checkDayCount(recorded, live string, w Window) error {
	was, recordedErr := strconv.Atoi(recorded)
	is, err := strconv.Atoi(live)
	if err != nil || recordedErr != nil {
		return errors.New("is not a whole number of days")
	}
	if w.End.IsZero() || r.orUnchanged && is == was {
		return nil
	}
	// The count may change at any hour, so a part of a day may or may not count. A few minutes do not.
	passed := w.End.Sub(r.counted).Round(time.Hour).Hours() / 24
	if r.kind == kindDaysLeft {
		passed = -passed
	}
	fewest, most := was+int(math.Floor(passed)), was+int(math.Ceil(passed))
	hasRunOut := is == 0 && fewest < 0
	if fewest <= is && is <= most || hasRunOut {
		return nil
	}
	return fmt.Errorf("is not %d, which the recorded count would be by now", was+int(math.Round(passed)))
}
