package client

import (
	"strconv"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

const (
	// idGap keeps our ids ahead of a script that counts upward, and whose next ids we cannot know.
	idGap = 1000
	// largestCounted is where a caller's id stops looking like a count, and ours would not be small.
	largestCounted = 1_000_000
)

// requestIDs invents ids for the client's own requests. They are small
// integers, since some servers take no others, and each is new to the session.
type requestIDs struct {
	// isOurs has each id that is taken, and says whether it was invented.
	isOurs map[string]bool
	next   int
}

// reserve keeps one of the caller's ids from being invented.
func (r *requestIDs) reserve(id []byte) {
	if id == nil || r.isTaken(id) {
		return
	}
	r.isOurs[mcp.IDKey(id)] = false
	if n, isInt := rawjson.Int(id); isInt && n < largestCounted {
		r.next = max(r.next, n+idGap)
	}
}

// invent returns 0 if that is free, as most clients' first id is, and otherwise an id well above the caller's.
func (r *requestIDs) invent() []byte {
	id := []byte("0")
	for r.isTaken(id) {
		r.next = max(r.next+1, idGap)
		id = []byte(strconv.Itoa(r.next))
	}
	r.isOurs[mcp.IDKey(id)] = true
	return id
}

func (r *requestIDs) isTaken(id []byte) bool {
	_, taken := r.isOurs[mcp.IDKey(id)]
	return taken
}

func (r *requestIDs) wasInvented(id []byte) bool { return r.isOurs[mcp.IDKey(id)] }
