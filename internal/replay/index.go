// Package replay makes a tape act as a server, over any transport.
package replay

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

// Options say how a tape is replayed.
type Options struct {
	Settings compare.Settings
	// Strict turns loose matches off.
	Strict bool
	// Timing keeps the recorded delays.
	Timing bool
	// Warnf is told of each loose match and each miss.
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
	// hiddenLabels have placeholders; translators are one session for each recorded directory that has moved.
	hiddenLabels []string
	translators  []*session
	hasRules     bool
	misses       atomic.Int64
}

type session struct {
	*tape.Session
	rules    []*tape.Line
	comparer compare.Comparer
	profile  *profile // from its initialize
	// While loading, the client's last notification, or else its last call.
	anchor      *[]cue
	anchorEntry *entry
	anchorTime  time.Time
	// follows holds what the server sent after each of the client's notifications, by method.
	follows map[string][]*[]cue
}

// A profile is the protocol version and capabilities that a request was made under.
type profile struct {
	version      string
	capabilities []byte
}

type groupKey struct {
	label  *labelIndex
	params uint64
	modern bool
}

// A labelIndex lists the distinct requests with one label.
type labelIndex struct {
	label, method string
	groups        []*group
	hidden        []*group // those with placeholders, which no hash can find
}

// A group is the recordings of one request, in recorded order.
type group struct {
	key     groupKey
	entries []*entry
	// mixed means that the entries do not all have the same spelling.
	mixed bool
}

// An entry is one recorded call, with all that the server sent for it.
type entry struct {
	call     tape.Shelved
	session  *session
	profile  *profile
	start    int64
	spelling uint64 // of its request
	cues     *cues  // nil for most calls
}

type cues struct{ during, after []cue }

// A cue is a notification or a request of the server's own.
type cue struct {
	notification tape.Bookmark
	ask          *tape.Call
	delay        time.Duration // since the request, or since its answer
}

// Load indexes a tape. The file must stay open while the Server is in use.
func Load(f *input.File, options Options) (*Server, error) {
	s := &Server{Options: options, groups: map[groupKey]*group{}, byLabel: map[string]*labelIndex{}}
	l := loader{Server: s, shelf: f.Shelf(), bySession: map[*tape.Session]*session{}, cancelled: map[*tape.Call]*entry{}}
	err := f.Read(input.Handler{KeepRelated: true, Line: l.addLine, Call: l.addCall, Dropped: l.addDropped})
	if err == nil {
		err = l.whyEmpty(f.Name)
	}
	cwd, dirs := fsutil.Cwd(), map[string]bool{}
	for _, session := range s.sessions {
		if err == nil {
			session.comparer, err = options.Settings.For(session.Session, session.rules, f.Name, cwd)
		}
		s.hasRules = s.hasRules || !session.comparer.Rules.IsZero()
		if dir := input.Cwd(session.Session); !session.comparer.Table.IsIdentity() && !dirs[dir] {
			s.translators, dirs[dir] = append(s.translators, session), true
		}
	}
	for _, g := range s.groups {
		slices.SortStableFunc(g.entries, func(a, b *entry) int { return cmp.Compare(a.start, b.start) })
	}
	return s, err
}

// Misses returns how many requests have not been answered from the tape.
func (s *Server) Misses() int { return int(s.misses.Load()) }
