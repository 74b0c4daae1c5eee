package record

import (
	"net/http"

	"github.com/mcptape/mcptape/tape"
)

// The methods here free the recorder's memory, and write nothing to the tape.

// forgetExchange stops waiting for the answers of an HTTP exchange, as a failure of it would.
func (s *Session) forgetExchange(number int) {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	if !s.ended {
		failure := &tape.HTTP{Exchange: number, Status: http.StatusBadGateway}
		s.recorder.pairer.Add(&tape.Line{Session: s.session, From: tape.Server, HTTP: failure})
	}
}

// suspend drops all that the recorder holds for the session, and returns the id with which to
// resume it. It refuses if the session's messages had secrets, since those must stay hidden.
func (s *Session) suspend() (id string, ok bool) {
	r := s.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	end := &tape.Line{Session: s.session, End: &tape.End{}}
	r.pairer.Add(end)
	if s.hadSecrets {
		return "", false
	}
	if r.redactor != nil {
		_, _ = r.redactor.Line(end)
	}
	s.ended = true
	return s.session.ID, true
}

// resume returns a session that adds lines to one that was suspended.
func (r *Recorder) resume(id string, header *tape.Header) *Session {
	return &Session{recorder: r, session: &tape.Session{ID: id, Header: header}}
}
