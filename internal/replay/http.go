package replay

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
)

// maxBacklog bounds what waits for a client that never opens its GET stream.
const maxBacklog = 1024

// An httpSession is one client of the legacy era, or all the clients without a session.
type httpSession struct {
	*Client
	end     context.CancelFunc
	backlog chan []byte
}

type httpServer struct {
	*Server
	ctx    context.Context
	shared *httpSession

	mu   sync.Mutex
	byID map[string]*httpSession
}

// Handler returns the tape as a Streamable HTTP server, whose sessions last until ctx ends.
func (s *Server) Handler(ctx context.Context) http.Handler {
	h := &httpServer{Server: s, ctx: ctx, byID: map[string]*httpSession{}}
	h.shared = h.newSession()
	return h
}

func (h *httpServer) newSession() *httpSession {
	ctx, end := context.WithCancel(h.ctx)
	session := &httpSession{end: end, backlog: make(chan []byte, maxBacklog)}
	session.Client = h.NewClient(ctx, func(msg []byte) {
		select {
		case session.backlog <- msg:
		default: // the backlog is full
		}
	})
	return session
}

// openSession starts a session, and names it in the response.
func (h *httpServer) openSession(w http.ResponseWriter) *httpSession {
	id := rand.Text()
	w.Header().Set(mcp.HeaderSession, id)
	session := h.newSession()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.byID[id] = session
	return session
}

func (h *httpServer) findSession(id string) *httpSession {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.byID[id]
}

func (h *httpServer) forgetSession(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.byID, id)
}

func (h *httpServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id := r.Header.Get(mcp.HeaderSession)
	session := h.findSession(id)
	switch {
	case strings.HasPrefix(r.URL.Path, "/.well-known/"):
		http.NotFound(w, r)
	case r.Method == http.MethodPost:
		h.post(w, r, session)
	case session == nil && id != "" && h.facts.legacy:
		refuse(w, http.StatusNotFound, nil, mcp.CodeInvalidRequest, "no such session")
	case session != nil && r.Method == http.MethodGet:
		session.stream(w, r)
	case session != nil && r.Method == http.MethodDelete:
		h.forgetSession(id)
		session.end()
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, nil, mcp.CodeInvalidRequest, "this is a replayed MCP server; POST to it")
	}
}

// stream serves the GET stream, which carries the messages that belong to no request.
func (s *httpSession) stream(w http.ResponseWriter, r *http.Request) {
	transport.StartSSE(w, http.StatusOK)
	for {
		select {
		case msg := <-s.backlog:
			transport.WriteSSE(w, msg)
		case <-r.Context().Done():
			return
		case <-s.ctx.Done():
			return
		}
	}
}

func (h *httpServer) post(w http.ResponseWriter, r *http.Request, session *httpSession) {
	body, ok := transport.ReadRequest(w, r)
	if !ok {
		return
	}
	m := mcp.Parse(body)
	version := r.Header.Get(mcp.HeaderVersion)
	nonLegacyHeader := version != "" && !mcp.IsLegacyVersion(version)
	modern := h.facts.modern && (nonLegacyHeader || mcp.IsModern(m.Params) || !h.facts.legacy)
	switch {
	case modern:
		session = h.shared
		// A legacy client's initialize lacks the headers, and is told of the versions instead.
		legacyInitialize := m.Method == mcp.Initialize && !nonLegacyHeader
		if m.Kind != mcp.Request || legacyInitialize {
			break
		}
		if err := h.facts.paramHeaders.Check(r.Header, m); err != nil {
			refuse(w, http.StatusBadRequest, m.ID, mcp.CodeHeaderMismatch, err.Error())
			return
		}
	case m.Method == mcp.Discover:
		// A probe must get "Method not found" whatever its headers, so that the client falls back.
	case m.Method == mcp.Initialize:
		session = h.openSession(w)
	case nonLegacyHeader && !h.hasVersion(version):
		why := "the tape does not speak the version in " + mcp.HeaderVersion
		refuse(w, http.StatusBadRequest, m.ID, mcp.CodeInvalidRequest, why)
		return
	case session == nil && r.Header.Get(mcp.HeaderSession) != "":
		refuse(w, http.StatusNotFound, m.ID, mcp.CodeInvalidRequest, "no such session")
		return
	}
	if session == nil {
		session = h.shared
	}
	response := session.Receive(body, modern)
	if response == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	writeResponse(w, r, response, modern)
}

// hasVersion reports whether any recorded client declared a protocol version.
func (s *Server) hasVersion(version string) bool {
	return slices.ContainsFunc(s.profiles, func(p *profile) bool { return p.version == version })
}
