package record

import (
	"cmp"
	"container/list"
	"errors"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// Many clients never delete their sessions.
const (
	// maxIdle is how many sessions without an open request are kept whole.
	maxIdle = 500
	// suspendedBatch is how many older ones are kept as an id alone, at least. At twice as many, the older batch ends.
	suspendedBatch = 10_000
)

var errManyIdle = errors.New("over 20,000 sessions are idle, so the oldest are ended on the tape; " +
	"if one goes on after all, it is recorded as a new session")

// An httpSession is a session of the tape, with what the proxy knows of it.
type httpSession struct {
	*Session
	number    int    // the order in which sessions started
	id        string // the server's, if it gave one
	exchanges int    // that are open
	idle      *list.Element
}

// httpSessions maps HTTP traffic to the sessions of a tape.
type httpSessions struct {
	recorder *Recorder
	header   tape.Header
	ended    atomic.Int64
	// onManyIdle is called when idle sessions are ended.
	onManyIdle func()

	mu      sync.Mutex
	started int
	open    map[*httpSession]bool
	byID    map[string]*httpSession
	shared  *httpSession
	// stateless is set once the server has accepted an initialize without giving a session id.
	stateless bool

	idle list.List // of *httpSession, the longest idle first
	// suspended has all that is kept of other idle sessions: the id on the tape, by a hash of the server's id.
	suspended, suspendedEarlier map[uint64]string
	seed                        maphash.Seed
}

func newHTTPSessions(recorder *Recorder, header tape.Header, warn func(error)) *httpSessions {
	return &httpSessions{
		onManyIdle: sync.OnceFunc(func() { warn(errManyIdle) }),
		recorder:   recorder,
		header:     header,
		open:       map[*httpSession]bool{},
		byID:       map[string]*httpSession{},
		suspended:  map[uint64]string{},
		seed:       maphash.MakeSeed(),
	}
}

// enter returns the session for a request, which must leave it. An initialize must be on the
// tape before the server says whether it keeps sessions, so it opens one until that is known.
func (s *httpSessions) enter(id string, initializes bool) *httpSession {
	s.mu.Lock()
	defer s.mu.Unlock()
	var session *httpSession
	switch {
	case id != "":
		session = s.find(id)
		if session == nil {
			session = s.add(s.recorder.Open(s.header), id)
		}
	case initializes && !s.stateless:
		session = s.add(s.recorder.Open(s.header), "")
	default:
		if s.shared == nil {
			s.shared = s.add(s.recorder.Open(s.header), "")
		}
		session = s.shared
	}
	session.exchanges++
	s.removeFromIdle(session)
	return session
}

// find returns the session to which the server gave id, or nil. It resumes a suspended one.
func (s *httpSessions) find(id string) *httpSession {
	key := maphash.String(s.seed, id)
	if idOnTape := cmp.Or(s.suspended[key], s.suspendedEarlier[key]); idOnTape != "" {
		delete(s.suspended, key)
		delete(s.suspendedEarlier, key)
		return s.add(s.recorder.resume(idOnTape, &s.header), id)
	}
	return s.byID[id]
}

func (s *httpSessions) add(recorded *Session, id string) *httpSession {
	s.started++
	session := &httpSession{Session: recorded, number: s.started, id: id}
	s.open[session] = true
	if id != "" {
		s.byID[id] = session
	}
	return session
}

// leave notes that one of the session's exchanges is over.
func (s *httpSessions) leave(session *httpSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session.exchanges--
	s.settle(session)
}

// settle deals with a session that has no open exchange: it is idle, or it ends if no request can reach it.
func (s *httpSessions) settle(session *httpSession) {
	if session == nil || session.exchanges > 0 || session == s.shared {
		return
	}
	if s.byID[session.id] != session {
		s.end(session)
		return
	}
	s.removeFromIdle(session)
	session.idle = s.idle.PushBack(session)
	if s.idle.Len() > maxIdle {
		s.suspend(s.idle.Front().Value.(*httpSession))
	}
}

func (s *httpSessions) suspend(session *httpSession) {
	s.removeFromIdle(session)
	if idOnTape, ok := session.suspend(); ok {
		s.suspended[maphash.String(s.seed, session.id)] = idOnTape
		s.remove(session)
	}
	if len(s.suspended) < suspendedBatch {
		return
	}
	if len(s.suspendedEarlier) > 0 {
		s.onManyIdle()
		s.endSuspended(s.suspendedEarlier)
	}
	s.suspendedEarlier = s.suspended
	s.suspended = map[uint64]string{}
}

func (s *httpSessions) endSuspended(batch map[uint64]string) {
	for _, idOnTape := range batch {
		s.recordEnd(s.recorder.resume(idOnTape, &s.header))
	}
}

func (s *httpSessions) removeFromIdle(session *httpSession) {
	if session.idle != nil {
		s.idle.Remove(session.idle)
		session.idle = nil
	}
}

func (s *httpSessions) remove(session *httpSession) {
	s.removeFromIdle(session)
	delete(s.open, session)
	if s.shared == session {
		s.shared = nil
	}
	if s.byID[session.id] == session {
		delete(s.byID, session.id)
	}
}

// initialized notes the id, if any, that the server gave to session.
func (s *httpSessions) initialized(session *httpSession, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var replaced *httpSession
	if id == "" {
		replaced = s.shared
		s.shared = session
		s.stateless = true
	} else {
		replaced = s.find(id)
		if s.byID[session.id] == session {
			delete(s.byID, session.id)
		}
		session.id = id
		s.byID[id] = session
	}
	s.settle(replaced)
}

// deleted ends the session with the given id, which its client has deleted.
func (s *httpSessions) deleted(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if session := s.byID[id]; session != nil {
		s.end(session)
	}
}

func (s *httpSessions) end(session *httpSession) {
	s.remove(session)
	s.recordEnd(session.Session)
}

func (s *httpSessions) recordEnd(session *Session) {
	session.Record(transport.Event{End: &tape.End{}})
	s.ended.Add(1)
}

// endAll ends every session, unless the tape's reader has stalled.
func (s *httpSessions) endAll() {
	done := inBackground(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		byStart := func(a, b *httpSession) int { return a.number - b.number }
		for _, session := range slices.SortedFunc(maps.Keys(s.open), byStart) {
			s.end(session)
		}
		s.endSuspended(s.suspendedEarlier)
		s.endSuspended(s.suspended)
	})
	for {
		before := s.ended.Load()
		if transport.ClosesWithin(done, readerWait) || s.ended.Load() == before {
			return
		}
	}
}
