package lint

import (
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// idKey includes the sender, because each side has its own ids.
func idKey(call *tape.Call) string { return string(call.From) + mcp.IDKey(call.ID) }

// claimID checks that a request's id is free. The modern era allows an id again once its call has ended.
func (s *session) claimID(call *tape.Call) {
	if s.isSessionless() {
		return // separate clients cannot avoid each other's ids
	}
	key := idKey(call)
	inFlight, used := s.usedIDs[key]
	if inFlight != nil {
		s.found(reusedID, "id %s is still in use by %s", call.ID, inFlight.Label)
	} else if used && !s.modern && !mcp.IsModern(call.Params) {
		s.found(reusedID, "id %s has been used before in this session", call.ID)
	}
	s.usedIDs[key] = call
}

// release notes that a call has ended.
func (s *session) release(call *tape.Call) {
	if key := idKey(call); s.usedIDs[key] == call {
		if mcp.IsProbe(call.Method) {
			delete(s.usedIDs, key) // a probe is not part of the session that follows
		} else {
			s.usedIDs[key] = nil
		}
	}
	// A task or a cancelled call may go on reporting progress.
	if call.Status == tape.Cancelled || rawjson.Get(call.Params, "task") != nil {
		token := mcp.Meta(call.Params, "progressToken")
		s.lateProgress[mcp.IDKey(token)] = true
	}
}

// checkUnpairedAnswer checks an answer that matches no request.
func (s *session) checkUnpairedAnswer(m mcp.Message) {
	isErrorWithoutID := m.Error != nil && (m.ID == nil || string(m.ID) == "null")
	switch {
	case !s.isWhole():
	case !isErrorWithoutID:
		s.found(unknownAnswer, "the %s answers id %s, for which no request is waiting", s.part.Line.From, m.ID)
	case s.part.Line.From == tape.Server && !s.mayLackID(m):
		s.found(unknownAnswer, "the server sends an error without the id of a request")
	}
}

// mayLackID reports whether an error is for something whose id the server could not read, or explains an HTTP status.
func (s *session) mayLackID(m mcp.Message) bool {
	http := s.part.Line.HTTP
	return s.sentMalformed[tape.Client] || mcp.ErrorCode(m.Error) == mcp.CodeParse || (http != nil && http.Status >= 400)
}

func (s *session) checkProgress(m mcp.Message) {
	if s.part.Line.From != tape.Server || s.part.Call != nil || !s.isWhole() {
		return
	}
	token := rawjson.Get(m.Params, "progressToken")
	if !s.lateProgress[mcp.IDKey(token)] {
		s.found(strayProgress, "progress for the token %s, which no call in flight has", token)
	}
}
