package viewer

import (
	"cmp"
	"strconv"
	"time"

	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/tape"
)

// The kinds of row.
const (
	kindCall         = "call"
	kindNotification = "notification"
	kindSession      = "session"
	kindNote         = "note"
	kindStray        = "stray"
)

// A row is one line of the page's table. Payloads stay in the tape.
type row struct {
	feed     *feed
	index    int // in the feed's rows
	depth    int // how many calls it is under
	children []*row

	session *tape.Session // nil for a line that could not be read

	kind  string
	from  tape.Side
	at    time.Time
	label string
	gist  string

	// For a call.
	n            int
	method, tool string
	sample       report.Sample
	waiting      bool
	dropped      bool // by --select
	call         tape.Shelved

	// For the other kinds.
	line tape.Bookmark

	// matched caches the result of the search whose number is searched.
	searched int
	matched  bool
}

// status is what the page calls the state of a call.
func (r *row) status() string {
	if r.waiting && r.sample.Status != tape.Open {
		return "waiting"
	}
	return string(r.sample.Status)
}

// server returns the name of the row's session, or else of its tape.
func (r *row) server() string {
	if r.session == nil {
		return r.feed.name
	}
	return cmp.Or(r.session.Name(), r.feed.name)
}

// key names a row in a link. A call has the same number there as in every command.
func (r *row) key() string {
	if r.kind == kindCall {
		return r.feed.key + "/" + strconv.Itoa(r.n)
	}
	return r.feed.key + "/line" + strconv.Itoa(r.index)
}
