package replay

import (
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// endings is what the loader knows of how a session's server ended: its subscriptions, and itself.
type endings struct {
	lastRequest *tape.Call
	// subscriptions are those that the client has not cancelled, by their id.
	subscriptions map[string]*entry
	// closings are the ends of subscriptions that came while a call was in flight.
	closings map[*tape.Call][]event

	// lastCall is the call that a crash follows: the newest that is no housekeeping, or that had no answer.
	lastCall     *entry
	lastCallN    int
	lastCallTime time.Time
	end          *tape.Line
}

// A crash is how a server died, some time after its last call began.
type crash struct {
	tape.End
	delay time.Duration
}

func (s *endings) noteClientPart(part tape.Part) {
	switch {
	case part.Role == tape.Request:
		s.lastRequest = part.Call
	case part.Role == tape.Notification && part.Call != nil && part.Call.Method == mcp.Listen:
		delete(s.subscriptions, mcp.IDKey(part.Call.ID))
	}
}

func (s *endings) noteCall(call *tape.Call, e *entry) {
	if call.Status == tape.Open {
		if s.subscriptions == nil {
			s.subscriptions = map[string]*entry{}
		}
		s.subscriptions[mcp.IDKey(call.ID)] = e
	}
	if closings := s.closings[call]; closings != nil {
		e.ensureExtra().after = closings
		delete(s.closings, call)
	}
	mayPrecedeCrash := !mcp.IsHousekeeping(call.Method) || call.Status == tape.NoAnswer
	if mayPrecedeCrash && call.N > s.lastCallN {
		s.lastCall = e
		s.lastCallN = call.N
		s.lastCallTime = call.Time
	}
}

// closedBy returns the subscription that a message of the server's ends, or nil.
func (s *endings) closedBy(part tape.Part) *entry {
	if len(s.subscriptions) == 0 || part.Msg == nil {
		return nil
	}
	switch m := mcp.Parse(part.Msg); {
	case part.Role == tape.Answer && part.Call.Method == mcp.Listen:
		return s.subscriptions[mcp.IDKey(m.ID)]
	case m.Method == mcp.Cancelled && part.Call == nil:
		return s.subscriptions[mcp.IDKey(rawjson.Get(m.Params, "requestId"))]
	}
	return nil
}

// addClosing plays the end of a subscription after the call that was in flight, or else after the client's last action.
func (s *session) addClosing(e event) {
	if s.lastRequest == nil || s.lastRequest.Ended() {
		s.last.addEvent(e)
		return
	}
	if s.closings == nil {
		s.closings = map[*tape.Call][]event{}
	}
	e.delay = 0
	s.closings[s.lastRequest] = append(s.closings[s.lastRequest], e)
}

// attachCrash is called when the whole tape has been read.
func (s *endings) attachCrash() {
	if s.end == nil || !s.end.End.IsCrash() || s.lastCall == nil {
		return
	}
	c := &crash{End: *s.end.End}
	if !s.end.Time.IsZero() && !s.lastCallTime.IsZero() {
		c.delay = s.end.Time.Sub(s.lastCallTime)
	}
	s.lastCall.ensureExtra().crash = c
}

// A Crash is the error with which ServeStdio says that the server is to end as if it had crashed.
type Crash struct{ tape.End }

func (c Crash) Error() string { return "the server " + c.Describe() }
