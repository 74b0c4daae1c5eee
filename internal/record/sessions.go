package record

import (
	"slices"
	"sync"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// httpSessions maps HTTP traffic to the sessions of a tape.
type httpSessions struct {
	recorder *Recorder
	header   tape.Header

	mu     sync.Mutex
	byID   map[string]*Session
	shared *Session
	open   []*Session
	// stateless is set once the server has accepted an initialize without giving a session id.
	stateless bool
}

// of returns the session for a request. An initialize must be on the tape before
// the server says whether it keeps sessions, so it opens one until that is known.
func (s *httpSessions) of(id string, initializes bool) *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case id != "":
		if s.byID[id] == nil {
			s.byID[id] = s.start()
		}
		return s.byID[id]
	case initializes && !s.stateless:
		return s.start()
	case s.shared == nil:
		s.shared = s.start()
	}
	return s.shared
}

func (s *httpSessions) start() *Session {
	s.open = append(s.open, s.recorder.Open(s.header))
	return s.open[len(s.open)-1]
}

// initialized notes the id, if any, that the server gave to session.
func (s *httpSessions) initialized(session *Session, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id != "" {
		s.byID[id] = session
	} else {
		s.shared, s.stateless = session, true
	}
}

// end ends the session with the given id, which its client has deleted.
func (s *httpSessions) end(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if session := s.byID[id]; session != nil {
		session.Record(transport.Event{End: &tape.End{}})
		s.open = slices.DeleteFunc(s.open, func(other *Session) bool { return other == session })
		delete(s.byID, id)
	}
}

func (s *httpSessions) endAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.open {
		session.Record(transport.Event{End: &tape.End{}})
	}
}
