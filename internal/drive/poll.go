package drive

import (
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
)

const (
	minPollInterval = 20 * time.Millisecond
	maxPollInterval = time.Second
)

// notePoll notes whether the live task has yet to take replies that the recorded one had taken.
func (r *run) notePoll(result *Result) {
	live, recorded := result.Live, result.Recorded
	r.liveReplies.Note(live.Method, live.Params)
	r.recordedReplies.Note(recorded.Method, recorded.Params)
	wasBehind := r.recordedReplies.IsBehind(recorded.Method, recorded.Params, recorded.Result)
	result.isBehind = !wasBehind && r.liveReplies.IsBehind(live.Method, live.Params, live.Result)
}

// mustPollAgain reports whether the live task is still working, where the recorded one was done.
func mustPollAgain(result *Result) bool {
	live, recorded := result.Live, result.Recorded
	isPending := mcp.IsPendingPoll(live.Method, live.Result) || (result.isBehind && live.Result != nil)
	return isPending && !mcp.IsPendingPoll(recorded.Method, recorded.Result)
}

func pollInterval(task []byte) time.Duration {
	return min(max(mcp.PollInterval(task), minPollInterval), maxPollInterval)
}
