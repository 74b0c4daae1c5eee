package drive

import (
	"regexp"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// A server may need time that no answer confirms. Most of a client's pauses
// are a person or a model thinking, though, and those are not worth repeating.
const (
	// minPause is the shortest gap on a tape that counts as a pause.
	minPause = 50 * time.Millisecond
	maxPause = 2 * time.Second
	// untimedPause takes the place of a pause that a tape without times cannot show.
	untimedPause = time.Second
	// maxJobWait takes the place of maxPause for a notification, and after a call that starts a job.
	maxJobWait = 5 * time.Second
	// maxPlainPauses is the most that a session's pauses without a known cause may add up to, or none is repeated.
	maxPlainPauses = 3 * time.Second
	// maxSettling is the most that a session waits for notifications and in pauses with a cause.
	maxSettling = 10 * time.Second
)

// A settling is what a client waited for before it sent a message.
type settling struct {
	// notices counts by method the notifications that had come since the client's last request.
	notices    map[string]int
	noticeWait time.Duration
	// pause is how long to wait, and recorded is how long the client did, if that is known.
	pause, recorded time.Duration
	// hasCause means that the server had been given something to do.
	hasCause bool
}

// A pauseFinder follows a recorded session, and finds where its client waited.
type pauseFinder struct {
	next settling // for the next message that is played
	// last is the time of the last message that a client may have waited for, or sent.
	last, lastRequest time.Time
	// owed is what is left of the time that the server gets to act on a notification or on roots.
	owed     time.Duration
	notices  map[string]int
	hasRoots bool
	// lastAnswered is the client's last call that was played, until the next one is sent.
	lastAnswered *tape.Call
	// skipping means that the client's last request is not played, so what it brought about will not happen.
	skipping bool
}

// add takes the next message, and returns what to wait for if it is played. IsWanted is said of its call.
func (f *pauseFinder) add(part tape.Part, isPlayed, isWanted bool) settling {
	if part.Line.From == tape.Client && (part.Role == tape.Request || part.Role == tape.Notification) {
		return f.before(part, isPlayed)
	}
	f.noteOther(part, isWanted)
	return settling{}
}

// noteOther takes a message that is no step of the client's: one of the server's, or a reply to it.
func (f *pauseFinder) noteOther(part tape.Part, isWanted bool) {
	call := part.Call
	switch {
	case part.Role == tape.Notification && part.Line.From == tape.Server:
		f.noteNotification(part)
		return
	case call == nil || call.Method == mcp.Ping:
		return
	case part.Role == tape.Answer && call.From == tape.Client && isWanted:
		f.lastAnswered = call
	case part.Role == tape.Answer && call.Method == mcp.ListRoots && isWanted:
		// A server that asks again during each call uses the roots for that call.
		if !f.hasRoots || call.Parent == 0 {
			f.owed = maxPause
		}
		f.hasRoots = true
	}
	f.last = part.Line.Time
}

func (f *pauseFinder) noteNotification(part tape.Part) {
	method := mcp.Parse(part.Msg).Method
	if method == mcp.Log || method == mcp.Progress || method == mcp.Acknowledged || f.skipping {
		return
	}
	if f.notices == nil {
		f.notices = map[string]int{}
	}
	f.notices[method]++
	if part.Call != nil && part.Call.Method != mcp.Listen {
		return // the wait for that call's answer covers it
	}
	if f.next.notices == nil {
		f.next.notices = map[string]int{}
	}
	f.next.notices[method] = f.notices[method]
	f.next.noticeWait = min(maxJobWait, lateRequestWait+2*max(0, part.Line.Time.Sub(f.lastRequest)))
	f.last = part.Line.Time
}

// before takes a request or notification of the client's, and returns what to wait for if it is played.
func (f *pauseFinder) before(part tape.Part, isPlayed bool) (s settling) {
	method, at := mcp.Parse(part.Msg).Method, part.Line.Time
	if !at.IsZero() && !f.last.IsZero() && at.Sub(f.last) >= minPause {
		f.next.recorded += at.Sub(f.last)
	}
	f.last = at
	switch {
	case method == mcp.GetTask, method == mcp.Cancelled:
		f.next = settling{} // a task is polled until it is done, and a cancelled call is not compared
	case isPlayed && method != mcp.Ping:
		s = f.take(part)
	}
	switch {
	case part.Role == tape.Request:
		f.lastRequest = at
		f.skipping = !isPlayed
		f.notices = nil
		f.next.notices = nil
	case method == mcp.RootsChanged:
		f.hasRoots = false
		f.owed = maxPause
	case method == mcp.Initialized && !at.IsZero():
		f.owed = max(f.owed, maxPause)
	}
	return s
}

// take returns what the client waited for before a message, and starts afresh.
func (f *pauseFinder) take(part tape.Part) settling {
	s := f.next
	// To search an answer for words is slow, so it is done last, and only if it can lead to a pause.
	mayFollowJob := f.lastAnswered != nil && part.Role == tape.Request
	if part.Line.Time.IsZero() {
		endsJob := mayFollowJob && s.notices == nil && fetchesResult(part.Call) && startsJob(f.lastAnswered)
		s.hasCause = f.owed > 0 || endsJob
		if s.hasCause {
			s.pause = untimedPause
		}
		f.owed = 0
	} else {
		followsJob := mayFollowJob && s.recorded > 0 && startsJob(f.lastAnswered)
		s.hasCause = f.owed > 0 || followsJob
		s.pause = min(s.recorded, maxPause)
		if followsJob {
			s.pause = min(s.recorded, maxJobWait)
		}
		f.owed = max(0, f.owed-s.pause)
	}
	f.next = settling{}
	f.lastAnswered = nil
	return s
}

// These words only choose where to wait. They never decide whether a call passes.
var (
	startWords   = regexp.MustCompile(`(?i)start|submit|enqueue|launch|trigger`)
	fetchWords   = regexp.MustCompile(`(?i)status|result|poll|output|job`)
	pendingWords = regexp.MustCompile(`(?i)\b(started|queued|submitted|pending|running|working|processing|` +
		`in.progress|not.(yet|ready|done|finished))\b`)
)

// looksPending reports whether an answer is a short note that work is going on.
func looksPending(call *tape.Call) bool {
	const longestNote = 1000
	return len(call.Result) < longestNote && pendingWords.Match(call.Result)
}

func startsJob(call *tape.Call) bool {
	return call.Method == mcp.CallTool && (startWords.MatchString(call.Name) || looksPending(call))
}

// fetchesResult reports whether a call seems to have found a job done.
func fetchesResult(call *tape.Call) bool {
	return call.Status == tape.OK && fetchWords.MatchString(call.Name) && !looksPending(call)
}

// dropPlainPauses leaves out the pauses without a known cause, if there are too many to repeat.
func dropPlainPauses(steps []step) {
	var total time.Duration
	for _, s := range steps {
		if !s.settling.hasCause {
			total += s.settling.pause
		}
	}
	for i, s := range steps {
		if total > maxPlainPauses && !s.settling.hasCause {
			steps[i].settling.pause = 0
		}
	}
}
