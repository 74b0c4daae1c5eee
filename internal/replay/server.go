// Package replay makes a tape act as a server, over any transport.
//
// [Load] indexes the tape's calls by request. Each live client gets a [Client], which finds the
// recording for a request and plays what the server sent for it. docs/replay.md has the rules.
package replay

import (
	"cmp"
	"hash/maphash"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/replay/standin"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// Options say how a tape is replayed.
type Options struct {
	Settings compare.Settings
	// Strict turns approximate matches off.
	Strict bool
	// Timing keeps the recorded delays.
	Timing bool
	// Server, if set, picks the sessions of one server.
	Server string
	// Cwd is the directory that the server would run in, if it is not this process's.
	Cwd    string
	Faults []*Fault
	// SharedPlace gives all clients one place on the tape, so that each recording answers once among them.
	SharedPlace bool
	// Advise, if set, is asked under SharedPlace before the recorded tool call with this number answers.
	Advise func(n int) Advice
	// ForwardRepeats makes a Forwarding server forward a tool call whose recordings are used up.
	ForwardRepeats bool
	// Warnf is called for each approximate match, and for each miss unless OnUse is set.
	Warnf func(format string, args ...any)
	// OnUse, if set, is told of each request that was matched against the tape. It must not call the Server.
	OnUse func(Use)
}

// A Server answers from a tape.
type Server struct {
	*index
	startReal func() (Pipe, error) // nil unless misses are forwarded
	elsewhere *elsewhere           // nil for clients in Cwd
}

// An index is a tape, arranged for answering. Payloads stay in its file.
type index struct {
	Options
	name       string   // that its first session was recorded under
	entries    []*entry // by key, and then in recorded order
	sessions   []*session
	handshakes map[topic]group
	// reactors has, for each notification that clients sent, one entry without a call for each session that has it.
	reactors map[string]group
	// movedDirs are the recorded directories whose paths must be translated.
	movedDirs    []*directory
	versions     map[string]bool // that the recorded clients declared
	capabilities map[uint64]bool // likewise, by their hash
	facts        facts
	outputs      standin.Outputs
	misses       atomic.Int64

	// mu guards what is built when it is first needed, so that a large tape is ready soon.
	// It is taken after a Client's lock.
	mu          sync.Mutex
	place       *place // nil without SharedPlace
	topics      *topics
	labels      *labelLists
	pools       map[groupID]*pool
	sessionSets map[uint64]*sessionSet
	splitRoom   int // how many more entries may be kept in the halves of blocks
}

// A session is a recorded session. Sessions with the same rules or directory share them.
type session struct {
	*tape.Session
	number int
	rules  *filter.Rules
	dir    *directory
	// reactions holds what the server sent after each of the client's notifications, by method.
	reactions map[string][]*reaction

	// Used only while loading:
	ruleLines []*tape.Line
	profile   profileKey // from its initialize
	last      lastAction
	endings
}

func (s *session) comparer() *compare.Comparer {
	return &compare.Comparer{Rules: *s.rules, Table: s.dir.toCurrent}
}

// A directory translates between the paths of some sessions and the current ones.
type directory struct {
	toCurrent, toRecorded subst.Table
	hasMoved              bool
}

// A reaction is what the server sent after one notification from the client.
type reaction struct {
	events []event
}

// A profile is the protocol version and capabilities that a request is made under.
type profile struct {
	version      string
	capabilities []byte
}

// A profileKey is a profile with its capabilities hashed.
type profileKey struct {
	version      string
	capabilities uint64
}

// A topic is a label in one era. No match crosses to another.
type topic struct {
	label  string
	modern bool
}

// An origin is what many entries have in common.
type origin struct {
	topic
	method  string
	session *session
	profile profileKey
}

// An entry is one recorded call, with all that the server sent for it. A tape may have millions, so it is kept small.
type entry struct {
	*origin
	call  tape.Shelved
	key   uint64 // see keyOf
	start int64
	extra *entryExtra // nil for most calls
	id    int32
	// hasPattern means that its params may have placeholders or cut values, so that its key does not find it.
	hasPattern bool
}

type entryExtra struct {
	during []event // before the answer
	after  []event // between the answer and the client's next message
	layout uint64  // of the JSON text in its request
	crash  *crash  // if the server died during the call, or after it
}

// An event is a notification or a request from the server.
type event struct {
	notification tape.Bookmark
	request      *tape.Call    // nil for a notification
	closes       *entry        // the subscription that it ends, if any; it may then be an answer
	delay        time.Duration // since the request, answer or notification that it followed
}

func (e event) isRequest() bool { return e.request != nil }

func (e *entry) extras() entryExtra {
	if e.extra == nil {
		return entryExtra{}
	}
	return *e.extra
}

func (e *entry) during() []event { return e.extras().during }

func (e *entry) after() []event { return e.extras().after }

// byRecordedOrder compares entries by when they started.
func byRecordedOrder(a, b *entry) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.id, b.id))
}

// A group is recordings of one request, in recorded order. It is never changed once it is in use.
type group []*entry

var seed = maphash.MakeSeed()

// keyOf returns the hash that equal requests share, given that of their params.
func keyOf(t topic, params uint64) uint64 { return hashPair(maphash.Comparable(seed, t), params) }

func hashPair(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// lookUp returns the recordings of a request, found by hash.
func (s *Server) lookUp(t topic, params []byte) group {
	key := keyOf(t, compare.NewRequest(params).Hash())
	start := sort.Search(len(s.entries), func(i int) bool { return s.entries[i].key >= key })
	end := sort.Search(len(s.entries), func(i int) bool { return s.entries[i].key > key })
	return s.entries[start:end:end]
}
