package clock

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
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
	if _, side := readDuration(e.Recorded.Text, 0); side < 0 {
		r.kind = kindDaysPassed
	} else if side > 0 {
		r.kind = kindDaysLeft
	}
	r.orUnchanged = e.Recorded.Text == e.Live[0].Text
	return r, r.kind != 0 && !counted.IsZero() && !e.WasSent && !e.liveVaried()
}

var daysPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[Ii]n )?(\d+) days?\b[a-z ]*$`) })

// countOfDays reads "12", "12 days old" or "in 12 days".
func countOfDays(text string) (int, error) {
	if match := daysPattern().FindStringSubmatch(text); match != nil {
		text = match[1]
	}
	return strconv.Atoi(text)
}

func wordsBesideCount(text string) string {
	_, after, _ := strings.Cut(text, "day")
	return strings.TrimPrefix(after, "s")
}

func (r Rule) checkDayCount(recorded, live string, w Window) error {
	was, recordedErr := countOfDays(recorded)
	is, err := countOfDays(live)
	if recordedErr == nil && strings.Contains(recorded, "day") {
		// In time, "29 days ago" may become "a month ago".
		mayHaveOtherUnit := err != nil && w.End.Sub(r.counted).Abs() > time.Hour
		if err := checkDuration(recorded, live); err != nil || mayHaveOtherUnit {
			return err
		}
		if err == nil && wordsBesideCount(recorded) != wordsBesideCount(live) {
			return fmt.Errorf("is not written like %q", recorded)
		}
	}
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
