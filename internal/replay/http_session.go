package replay

import (
	"container/list"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"

	"github.com/mcptape/mcptape/internal/transport"
)

// These limits are in docs/replay.md. Reaching one gives a warning.
const (
	// maxIdleSessions bounds the sessions that are kept for clients that may have gone without a word.
	maxIdleSessions = 5000
	// maxBacklog bounds what waits for a client that has no GET stream open.
	maxBacklog = 1024
)

// httpSessions are the sessions of the legacy era's clients.
type httpSessions struct {
	server         *Server
	ctx            context.Context
	warnForgetting func()
	warnDropping   func()

	mu   sync.Mutex
	byID map[string]*httpSession
	idle list.List // the longest idle first
}

// An httpSession is one client of the legacy era.
type httpSession struct {
	*Client
	id  string
	end context.CancelFunc

	// Guarded by the lock of httpSessions:
	users int           // its requests and streams that are open
	idle  *list.Element // set while it has none

	writing sync.Mutex // guards all that follows
	streams []http.ResponseWriter
	backlog [][]byte
}

func newHTTPSessions(ctx context.Context, s *Server) *httpSessions {
	return &httpSessions{
		server: s,
		ctx:    ctx,
		byID:   map[string]*httpSession{},
		warnForgetting: sync.OnceFunc(func() {
			s.Warnf("over %d sessions are idle; those idle the longest are forgotten, and get 404", maxIdleSessions)
		}),
		warnDropping: sync.OnceFunc(func() {
			s.Warnf("%d messages wait for a client to open its GET stream; later ones are dropped", maxBacklog)
		}),
	}
}

// open starts a session, which the caller must release.
func (h *httpSessions) open() *httpSession {
	ctx, end := context.WithCancel(h.ctx)
	session := &httpSession{id: rand.Text(), end: end, users: 1}
	session.Client = h.server.NewClient(ctx, func(msg []byte) {
		if !session.deliver(msg) {
			h.warnDropping()
		}
	})
	session.overHTTP = true
	h.mu.Lock()
	defer h.mu.Unlock()
	h.byID[session.id] = session
	return session
}

// use returns the session with an id, or nil. It is not forgotten until the caller releases it.
func (h *httpSessions) use(id string) *httpSession {
	h.mu.Lock()
	defer h.mu.Unlock()
	session := h.byID[id]
	if session == nil {
		return nil
	}
	if session.users == 0 {
		h.idle.Remove(session.idle)
	}
	session.users++
	return session
}

// release ends one use of a session, which may be nil.
func (h *httpSessions) release(session *httpSession) {
	if session == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	session.users--
	if session.users > 0 || h.byID[session.id] == nil {
		return
	}
	session.idle = h.idle.PushBack(session)
	if h.idle.Len() > maxIdleSessions {
		h.warnForgetting()
		oldest := h.idle.Remove(h.idle.Front()).(*httpSession)
		delete(h.byID, oldest.id)
		oldest.end()
	}
}

// end ends a session that is in use.
func (h *httpSessions) end(session *httpSession) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.byID, session.id)
	session.end()
}

// deliver sends a message on the newest GET stream, or keeps it for the next. It returns false if it can do neither.
func (s *httpSession) deliver(msg []byte) bool {
	s.writing.Lock()
	defer s.writing.Unlock()
	switch {
	case len(s.streams) > 0:
		transport.WriteSSE(s.streams[len(s.streams)-1], msg)
	case len(s.backlog) < maxBacklog:
		s.backlog = append(s.backlog, msg)
	default:
		return false
	}
	return true
}

// stream serves the GET stream, which carries the messages that belong to no request.
func (s *httpSession) stream(w http.ResponseWriter, r *http.Request) {
	s.addStream(w)
	defer s.removeStream(w)
	select {
	case <-r.Context().Done():
	case <-s.ctx.Done():
	}
}

func (s *httpSession) addStream(w http.ResponseWriter) {
	s.writing.Lock()
	defer s.writing.Unlock()
	transport.StartSSE(w, http.StatusOK)
	for _, msg := range s.backlog {
		transport.WriteSSE(w, msg)
	}
	s.backlog = nil
	s.streams = append(s.streams, w)
}

func (s *httpSession) removeStream(w http.ResponseWriter) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.streams = slices.DeleteFunc(s.streams, func(open http.ResponseWriter) bool { return open == w })
}
