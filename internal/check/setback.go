package check

import (
	"fmt"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A setback is the first place in a run where the server died, timed out or turned
// us away. What it says from there on is no ground for changing a tape.
type setback struct {
	// index is that of the call among the run's results, or their number if the server crashed after the last.
	index int
	why   string
}

// setbackOf returns a run's setback, or nil.
func (c *Checker) setbackOf(r *run) *setback {
	for i, result := range r.Results {
		switch result.Problem {
		case drive.TimedOut, drive.Died, drive.NotSent:
			why := c.Player.Explain(result.Problem, r.Outcome)
			return &setback{i, r.hider.Text(fmt.Sprintf("the run was cut short at %s: %s", result.Recorded.Label, why))}
		}
		if wasTurnedAway(result) {
			label := r.hider.Text(result.Recorded.Label)
			return &setback{i, fmt.Sprintf("the server turned %s away with HTTP %d", label, drive.RefusalStatus(result.Live))}
		}
	}
	if r.Crashed() {
		return &setback{len(r.Results), "the run was cut short: the server " + r.End.Describe()}
	}
	return nil
}

// wasTurnedAway reports whether a call got a 401, a 429 or a 5xx that it did not get on the tape.
func wasTurnedAway(result *drive.Result) bool {
	if result.Live == nil || result.Live.From != tape.Client {
		return false
	}
	status := drive.RefusalStatus(result.Live)
	if status == 0 || status == drive.RefusalStatus(result.Recorded) {
		return false
	}
	// A tape from stdio has the error without its status.
	recordedError, liveError := result.Recorded.Error, result.Live.Error
	return recordedError == nil || liveError == nil || rawjson.Hash(recordedError) != rawjson.Hash(liveError)
}
