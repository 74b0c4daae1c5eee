package transport

import "github.com/mcptape/mcptape/internal/mcp"

// Awaited holds the requests of one exchange that have no answer yet. The zero value holds none.
type Awaited struct {
	requests []mcp.Message
	open     map[string]bool // by id
}

// Await returns the requests in a message or batch.
func Await(body []byte) Awaited {
	a := Awaited{requests: mcp.RequestsIn(body), open: map[string]bool{}}
	for _, request := range a.requests {
		a.open[mcp.IDKey(request.ID)] = true
	}
	return a
}

// Any reports whether a request still has no answer.
func (a Awaited) Any() bool { return len(a.open) > 0 }

// Requests returns those that have no answer, in order.
func (a Awaited) Requests() (open []mcp.Message) {
	for _, request := range a.requests {
		if a.open[mcp.IDKey(request.ID)] {
			open = append(open, request)
		}
	}
	return open
}

// RemoveAnswered removes the requests that a message or batch answers, and reports whether there were any.
func (a Awaited) RemoveAnswered(data []byte) bool {
	before := len(a.open)
	if before == 0 {
		return false
	}
	messages, _ := mcp.Split(data)
	for _, m := range messages {
		if m.Kind == mcp.Answer {
			delete(a.open, mcp.IDKey(m.ID))
		}
	}
	return len(a.open) < before
}
