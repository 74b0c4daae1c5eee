// Package replay makes a tape act as a server, over any transport.
//
// [Load] indexes the tape's calls by request. Each live client gets a [Client], which finds the
// recording for a request and plays what the server sent for it. docs/replay.md has the rules.
package replay

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/tape"
)

// Options say how a tape is replayed.
type Options struct {
	Settings compare.Settings
	// Strict turns approximate matches off.
	Strict bool
	// Timing keeps the recorded delays.
	Timing bool
	// Warnf is called for each approximate match and each miss.
	Warnf func(format string, args ...any)
}

// A Server is a tape, indexed for answering. Payloads stay in its file.
type Server struct {
	Options
	sessions []*session
	groups   map[groupKey]*group
	byLabel  map[string]*labelIndex
	profiles []*profile
	facts    facts
	// wildcardLabels are the labels that have placeholders.
	wildcardLabels []string
	// movedSessions has one session for each recorded directory whose paths must be translated.
	movedSessions []*session
	hasRules      bool
	misses        atomic.Int64
}

// Misses returns how many requests have not been answered from the tape.
func (s *Server) Misses() int { return int(s.misses.Load()) }

// A session is a recorded session, with the rules that its requests are compared under.
type session struct {
	*tape.Session
	rules    []*tape.Line
	comparer compare.Comparer
	profile  *profile // from its initialize
	// reactions holds what the server sent after each of the client's notifications, by method.
	reactions map[string][]*reaction
	last      lastAction // used only while loading
}

// A reaction is what the server sent after one notification from the client.
type reaction struct {
	events []event
}

// A profile is the protocol version and capabilities that a request was made under.
type profile struct {
	version      string
	capabilities []byte
}

// A labelIndex lists the distinct requests with one label.
type labelIndex struct {
	label, method string
	groups        []*group
	// wildcards are the groups whose params have placeholders or may have been cut, so that no hash finds them.
	wildcards []*group
}

type groupKey struct {
	label  *labelIndex
	params uint64 // their hash
	modern bool
}

// A group is the recordings of one request, in recorded order.
type group struct {
	entries []*entry
	modern  bool
	// mixedLayouts means that the entries differ in the spacing or key order of JSON text in their params.
	mixedLayouts bool
}

// An entry is one recorded call, with all that the server sent for it.
type entry struct {
	call    tape.Shelved
	session *session
	profile *profile
	start   int64
	layout  uint64      // of its request
	events  *callEvents // nil for most calls, which keeps a large tape's index small
}

type callEvents struct {
	during []event // before the answer
	after  []event // between the answer and the client's next message
}

// An event is a notification or a request from the server.
type event struct {
	notification tape.Bookmark
	request      *tape.Call    // nil for a notification
	delay        time.Duration // since the request, answer or notification that it followed
}

func (e event) isRequest() bool { return e.request != nil }

func (e *entry) during() []event {
	if e.events == nil {
		return nil
	}
	return e.events.during
}

func (e *entry) after() []event {
	if e.events == nil {
		return nil
	}
	return e.events.after
}

func sortByStart(entries []*entry) {
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(a.start, b.start) })
}
