package main

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/mcptape/mcptape/internal/testkit/measure"
)

// A message has what the server reads of a message.
type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name      string
		Arguments struct{ Note string }
	}
}

// reply returns the answer to m, or "" if it gets none. The tool "create"
// makes an id, "stall" never answers, and every other tool echoes its note.
func (m message) reply() string {
	switch {
	case m.ID == nil, m.Params.Name == "stall":
		return ""
	case m.Method == "initialize":
		return answer(string(m.ID), greeting)
	case m.Params.Name == "create":
		return answer(string(m.ID), created(rand.Text()))
	}
	return answer(string(m.ID), echoed(m.Params.Arguments.Note))
}

func serveStdio() {
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() {
		var m message
		measure.Must(0, json.Unmarshal(in.Bytes(), &m))
		if reply := m.reply(); reply != "" {
			fmt.Println(reply)
		}
	}
}

// An httpServer is the same server over Streamable HTTP. It ends the stream of "stall" without an answer.
type httpServer struct{}

func (*httpServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var m message
	if err := json.NewDecoder(r.Body).Decode(&m); err != nil {
		return // a DELETE has no body
	}
	if m.Method == "initialize" {
		w.Header().Set("Mcp-Session-Id", rand.Text())
	}
	switch {
	case m.ID == nil:
		w.WriteHeader(http.StatusAccepted)
	case m.Params.Name == "stall":
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, ": working\n\n")
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, m.reply())
	}
}
