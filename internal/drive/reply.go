package drive

import (
	"time"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/compare"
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
	reply := r.toLive(recorded.Answer.Msg)
	if compare.IsCut(recorded.Answer.Line, reply) {
		if !r.isUsed(recorded) {
			r.addResult(recorded, live)
		}
		r.withhold(r.byRecorded[recorded], recorded.Answer.Line, CutReply)
		return mcp.NewError(live.ID, mcp.CodeInternal, "mcptape has no whole recorded reply to "+live.Method, nil)
	}
	return rawjson.Set(reply, live.ID, "id")
}

// recordingOf returns the recorded request that a live one repeats, or nil. It adds the result for it.
func (r *run) recordingOf(live *tape.Call) *tape.Call {
	if live.Method == mcp.Ping {
		return nil
	}
	if recorded := r.findUnused(live); recorded != nil {
		r.client.Fail(r.comparer.Carry(recorded, live))
		r.addResult(recorded, live)
		r.askedForRoots = r.askedForRoots || live.Method == mcp.ListRoots
		return recorded
	}
	if live.Method != mcp.ListRoots {
		r.unexpected++
		if r.unexpected <= MaxUnexpected {
			r.addResult(nil, live).Problem = Unexpected
		}
		return nil
	}
	// How often a server asks for roots depends on its timers, so the last reply serves again.
	if roots := r.expected[mcp.ListRoots]; roots != nil {
		return roots.lastReplied
	}
	return nil
}

// awaitRequest waits for the server to make a recorded request again.
func (r *run) awaitRequest(s step) {
	seen := func() bool { return r.isUsed(s.expect) }
	limit := min(r.player.Timeout, lateRequestWait+2*max(s.delay, 0))
	switch parent := r.parentOf(s.expect); {
	case parent != nil && parent.Live != nil:
		// If the call hangs instead, its own wait reports that.
		r.client.WaitFor(limit, func() bool { return seen() || parent.Live.Ended() })
	case parent == nil && !r.client.Stopped():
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
		if parent := r.parentOf(s.expect); parent != nil && parent.Problem == CutMessage {
			continue
		}
		seen := func() bool { return r.isUsed(s.expect) || (s.expect.Method == mcp.ListRoots && r.askedForRoots) }
		if !r.client.WaitFor(time.Until(deadline), seen) {
			r.addResult(s.expect, nil).Problem = NotAsked
		}
	}
}
