package drive

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// noteTraffic counts the server's notifications since our last request.
func (r *run) noteTraffic(line *tape.Line, parts []tape.Part) {
	for _, part := range parts {
		switch {
		case line.From == tape.Client && part.Role == tape.Request:
			clear(r.notices)
		case line.From == tape.Server && part.Role == tape.Notification:
			r.notices[mcp.Parse(part.Msg).Method]++
		}
	}
	if r.options.OnParts != nil {
		r.options.OnParts(line, parts)
	}
}

// settle waits where the recorded client did. It returns a note for each wait that it had to cut short.
func (r *run) settle(s settling) (notes []string) {
	if r.client.Stopped() {
		return nil
	}
	for _, method := range slices.Sorted(maps.Keys(s.notices)) {
		hasCome := func() bool { return r.notices[method] >= s.notices[method] }
		if waited := r.waitInBudget(s.noticeWait, hasCome); !hasCome() {
			const note = "on the tape %s came before this call; it did not come in a wait of %s"
			notes = append(notes, fmt.Sprintf(note, r.client.Quote([]byte(method)), waited.Round(time.Millisecond)))
		}
	}
	if !s.hasCause {
		r.client.Pause(s.pause)
		return notes
	}
	waited := r.waitInBudget(s.pause, func() bool { return false })
	if wanted := max(s.recorded, s.pause); waited < wanted {
		const note = "the server may need a pause of %s before this call, but the limits on pauses allowed only %s"
		notes = append(notes, fmt.Sprintf(note, wanted.Round(time.Millisecond), waited.Round(time.Millisecond)))
	}
	return notes
}

// waitInBudget waits until done, for at most limit and what is left of maxSettling. It returns the time that it allowed.
func (r *run) waitInBudget(limit time.Duration, done func() bool) time.Duration {
	limit = min(limit, maxSettling-r.settled)
	if limit > 0 {
		start := time.Now()
		r.client.WaitFor(limit, done)
		r.settled += min(limit, time.Since(start))
	}
	return limit
}
