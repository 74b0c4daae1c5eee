package replay

import (
	"context"
	"net/http"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
)

type httpServer struct {
	*Server
	sessions *httpSessions
	shared   *Client // all the clients without a session
}

// Handler returns the tape as a Streamable HTTP server, whose sessions end when ctx does.
func (s *Server) Handler(ctx context.Context) http.Handler {
	shared := s.NewClient(ctx, func([]byte) {}) // they have no stream for messages that belong to no request
	shared.isShared = true
	shared.overHTTP = true
	return &httpServer{Server: s, sessions: newHTTPSessions(ctx, s), shared: shared}
}

func (h *httpServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id := r.Header.Get(mcp.HeaderSession)
	session := h.sessions.use(id)
	defer h.sessions.release(session)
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
		h.sessions.end(session)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, nil, mcp.CodeInvalidRequest, "this is a replayed MCP server; POST to it")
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
		session = nil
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
		session = h.sessions.open()
		defer h.sessions.release(session)
		w.Header().Set(mcp.HeaderSession, session.id)
	case nonLegacyHeader && !h.versions[version]:
		why := "the tape does not speak the version in " + mcp.HeaderVersion
		refuse(w, http.StatusBadRequest, m.ID, mcp.CodeInvalidRequest, why)
		return
	case session == nil && r.Header.Get(mcp.HeaderSession) != "":
		refuse(w, http.StatusNotFound, m.ID, mcp.CodeInvalidRequest, "no such session")
		return
	}
	client := h.shared
	if session != nil {
		client = session.Client
	}
	response := client.Receive(body, modern)
	if response == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	writeResponse(w, r, response, modern)
	if response.Crash != nil {
		// As if the server had been restarted at once: the connection breaks, and the session is gone.
		if session != nil {
			h.sessions.end(session)
		}
		panic(http.ErrAbortHandler)
	}
}
