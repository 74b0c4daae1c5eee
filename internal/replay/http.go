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
		default:
		}
	})
	return session
}

func refuse(w http.ResponseWriter, status int, id []byte, code int, why string) {
	writeJSON(w, status, mcp.NewError(id, code, "mcptape: "+why, nil))
}

func writeJSON(w http.ResponseWriter, status int, msg []byte) {
	w.Header().Set("Content-Type", transport.JSON)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(msg) // a client that has gone needs no answer
}

func (h *httpServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id := r.Header.Get(mcp.HeaderSession)
	h.mu.Lock()
	session := h.byID[id]
	h.mu.Unlock()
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
		h.mu.Lock()
		delete(h.byID, id)
		h.mu.Unlock()
		session.end()
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, nil, mcp.CodeInvalidRequest, "this is a replayed MCP server; POST to it")
	}
}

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
	m, version := mcp.Parse(body), r.Header.Get(mcp.HeaderVersion)
	newer := version != "" && !mcp.IsLegacyVersion(version)
	modern := h.facts.modern && (newer || mcp.IsModern(m.Params) || !h.facts.legacy)
	switch {
	case modern && m.Kind == mcp.Request && (m.Method != mcp.Initialize || newer):
		if err := h.facts.params.Check(r.Header, m); err != nil {
			refuse(w, http.StatusBadRequest, m.ID, mcp.CodeHeaderMismatch, err.Error())
			return
		}
	case modern, m.Method == mcp.Discover:
	case m.Method == mcp.Initialize:
		id := rand.Text()
		session = h.newSession()
		h.mu.Lock()
		h.byID[id] = session
		h.mu.Unlock()
		w.Header().Set(mcp.HeaderSession, id)
	case newer && !slices.ContainsFunc(h.profiles, func(p *profile) bool { return p.version == version }):
		refuse(w, http.StatusBadRequest, m.ID, mcp.CodeInvalidRequest, "the tape does not speak the version in "+mcp.HeaderVersion)
		return
	case session == nil && r.Header.Get(mcp.HeaderSession) != "":
		refuse(w, http.StatusNotFound, m.ID, mcp.CodeInvalidRequest, "no such session")
		return
	}
	if session == nil || modern {
		session = h.shared
	}
	if response := session.Receive(body, modern); response == nil {
		w.WriteHeader(http.StatusAccepted)
	} else {
		respond(w, r, response, modern)
	}
}

// statusOf returns the recorded status, or else the one that the era asks for.
func statusOf(response *Response, modern bool) int {
	switch code := response.ErrorCode; {
	case response.Recorded != nil && response.Recorded.Status >= http.StatusBadRequest && response.Recorded.Status < 600:
		return response.Recorded.Status
	case response.Recorded != nil:
	case code == mcp.CodeParse, code == mcp.CodeInvalidRequest, response.Malformed, modern && mcp.IsModernError(code):
		return http.StatusBadRequest
	case modern && code == mcp.CodeMethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusOK
}

func respond(w http.ResponseWriter, r *http.Request, response *Response, modern bool) {
	status, streams := statusOf(response, modern), response.Streams
	if recorded := response.Recorded; recorded != nil {
		streams = streams || transport.IsEventStream(recorded.Headers["content-type"])
		for _, name := range []string{"www-authenticate", "retry-after"} {
			if value := recorded.Headers[name]; value != "" {
				w.Header().Set(name, value)
			}
		}
	}
	accept := r.Header.Get("Accept")
	if acceptsStream := accept == "" || strings.Contains(accept, transport.EventStream) || strings.Contains(accept, "*/*"); status != http.StatusOK || !acceptsStream {
		streams = response.Open
	}
	if streams {
		transport.StartSSE(w, status)
	}
	var writing sync.Mutex // other requests write to a listener's stream
	finished := false
	response.Play(r.Context(), func(msg []byte) {
		writing.Lock()
		defer writing.Unlock()
		switch {
		case finished:
		case streams:
			transport.WriteSSE(w, msg)
		case msg[0] == '[' || mcp.Parse(msg).Kind == mcp.Answer:
			writeJSON(w, status, msg)
			_ = http.NewResponseController(w).Flush()
		}
	})
	if response.Open {
		<-r.Context().Done()
	}
	writing.Lock()
	finished = true
	writing.Unlock()
}
