package replay

import (
	"net/http"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// writeResponse plays a response as an event stream, or else sends only its answer as JSON.
func writeResponse(w http.ResponseWriter, r *http.Request, response *Response, modern bool) {
	copyRecordedHeaders(w, response.Recorded)
	status := statusOf(response, modern)
	streams := shouldStream(r, response, status)
	if streams {
		transport.StartSSE(w, status)
	}
	var writing sync.Mutex // other requests write to a listener's stream
	finished := false
	response.Play(r.Context(), func(msg []byte) {
		writing.Lock()
		defer writing.Unlock()
		switch {
		case finished: // w must not be used once the handler has returned
		case streams:
			transport.WriteSSE(w, msg)
		case msg[0] == '[' || mcp.Parse(msg).Kind == mcp.Answer:
			writeJSON(w, status, msg)
			_ = http.NewResponseController(w).Flush()
		}
	})
	if response.Open {
		select {
		case <-r.Context().Done():
		case <-response.Closed:
		}
	}
	writing.Lock()
	finished = true
	writing.Unlock()
}

// copyRecordedHeaders repeats the headers that tell a client what to do about an error.
func copyRecordedHeaders(w http.ResponseWriter, recorded *tape.HTTP) {
	if recorded == nil {
		return
	}
	for _, name := range []string{"www-authenticate", "retry-after"} {
		if value := recorded.Headers[name]; value != "" {
			w.Header().Set(name, value)
		}
	}
}

// statusOf returns the recorded status, or else the one that the era asks for.
func statusOf(response *Response, modern bool) int {
	if recorded := response.Recorded; recorded != nil {
		if recorded.Status >= http.StatusBadRequest && recorded.Status < 600 {
			return recorded.Status
		}
		return http.StatusOK
	}
	code := response.ErrorCode
	switch {
	case code == mcp.CodeParse, code == mcp.CodeInvalidRequest, response.Malformed, modern && mcp.IsModernError(code):
		return http.StatusBadRequest
	case modern && code == mcp.CodeMethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusOK
}

func shouldStream(r *http.Request, response *Response, status int) bool {
	if status != http.StatusOK || !acceptsStream(r) {
		return response.Open // a subscription has no other form
	}
	recorded := response.Recorded
	wasStreamed := recorded != nil && transport.IsEventStream(recorded.Headers["content-type"])
	return response.Streams || wasStreamed
}

func acceptsStream(r *http.Request) bool {
	accept := r.Header.Get("Accept")
	return accept == "" || strings.Contains(accept, transport.EventStream) || strings.Contains(accept, "*/*")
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
