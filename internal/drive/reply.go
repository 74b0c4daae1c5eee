package drive

import (
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const (
	// lateRequestWait is for a request that the server makes on a timer of its own.
	lateRequestWait = 2 * time.Second
	// rootsQuietTime lets a server act on new roots, which no answer of its own confirms.
	rootsQuietTime = 150 * time.Millisecond
)

// reply answers one of the server's own requests, from the tape if it can.
func (r *run) reply(live *tape.Call) []byte {
	recorded := r.recordingOf(live)
	if live.Method == mcp.ListRoots {
		r.quietUntil = time.Now().Add(rootsQuietTime)
	}
	switch {
	case recorded == nil:
		return client.DefaultReply(live)
	case recorded.Answer.Msg == nil:
		return nil
	}
	return rawjson.Set(r.toLive(recorded.Answer.Msg), live.ID, "id")
}

// recordingOf returns the recorded request that a live one repeats, or nil. It adds the result for it.
func (r *run) recordingOf(live *tape.Call) *tape.Call {
	if live.Method == mcp.Ping {
		return nil
	}
	if recorded := r.findUnused(live); recorded != nil {
		r.client.Fail(r.comparer.Carry(recorded, live))
		r.addResult(recorded, live)
		return recorded
	}
	if live.Method != mcp.ListRoots {
		r.addResult(nil, live).Problem = Unexpected
		return nil
	}
	// How often a server asks for roots depends on its timers, so the last reply serves again.
	for _, recorded := range slices.Backward(r.plan.serverRequests) {
		if recorded.Method == mcp.ListRoots {
			return recorded
		}
	}
	return nil
}

// findUnused prefers a recorded request with the same params, since requests that overlap may come in any order.
func (r *run) findUnused(live *tape.Call) *tape.Call {
	var fallback *tape.Call
	for _, recorded := range r.plan.serverRequests {
		if recorded.Method != live.Method || r.byRecorded[recorded] != nil {
			continue
		}
		if changes, err := r.comparer.Requests(recorded, live); err == nil && len(changes) == 0 {
			return recorded
		}
		if fallback == nil && r.isDue(recorded) {
			fallback = recorded
		}
	}
	return fallback
}

// isDue is false for a recorded request whose parent call has ended, or could not be sent.
func (r *run) isDue(request *tape.Call) bool {
	parent := r.parentOf(request)
	return parent == nil || (parent.Live != nil && !parent.Live.Ended())
}

// parentOf returns the result of the call during which the server made a recorded request, or nil.
func (r *run) parentOf(request *tape.Call) *Result {
	for _, result := range slices.Backward(r.results) {
		if result.Recorded != nil && result.Recorded.N == request.Parent {
			return result
		}
	}
	return nil
}

// awaitRequest waits for the server to make a recorded request again.
func (r *run) awaitRequest(s step) {
	seen := func() bool { return r.byRecorded[s.expect] != nil }
	limit := min(r.player.Timeout, lateRequestWait+2*max(s.delay, 0))
	if parent := r.parentOf(s.expect); parent != nil && parent.Live != nil {
		// If the call hangs instead, its own wait reports that.
		r.client.WaitFor(limit, func() bool { return seen() || parent.Live.Ended() })
	} else if !r.client.Stopped() {
		r.client.WaitFor(limit, seen)
	}
}

// awaitLateRequests reports the recorded requests that the server has not made again.
func (r *run) awaitLateRequests() {
	deadline := time.Now().Add(min(r.player.Timeout, lateRequestWait))
	for _, s := range r.plan.steps {
		if s.expect == nil || r.client.Stopped() {
			continue
		}
		seen := func() bool {
			return r.byRecorded[s.expect] != nil || (s.expect.Method == mcp.ListRoots && r.wasAskedForRoots())
		}
		if !r.client.WaitFor(time.Until(deadline), seen) {
			r.addResult(s.expect, nil).Problem = NotAsked
		}
	}
}

func (r *run) wasAskedForRoots() bool {
	return slices.ContainsFunc(r.results, func(result *Result) bool {
		return result.Live != nil && result.Live.Method == mcp.ListRoots
	})
}
