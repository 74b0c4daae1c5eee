package replay

import (
	"cmp"
	"hash/maphash"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// entriesPerChunk is how many entries are allocated at once. The garbage collector is quicker with few large objects.
const entriesPerChunk = 1024

// A loader builds a Server's index as the tape is read.
type loader struct {
	*index
	// All has every session if Options.Server picks some, and picked has those. Places, if set, says which.
	all, picked input.Servers
	places      []bool

	payloads  io.ReaderAt // nil if they are kept in memory
	chunks    [][]entry
	count     int
	origins   map[origin]*origin
	bySession map[*tape.Session]*session
	cancelled map[*tape.Call]*entry
	omitted   *tape.Line
}

// A lastAction is what the client of a session did most recently. An event
// that belongs to no call is replayed after that action.
type lastAction struct {
	reaction *reaction // set if it sent a notification
	call     *entry    // set if it made a call
	time     time.Time
}

func newLoader(options Options, payloads io.ReaderAt) *loader {
	x := &index{
		Options:      options,
		handshakes:   map[topic]group{},
		reactors:     map[string]group{},
		versions:     map[string]bool{},
		capabilities: map[uint64]bool{},
		pools:        map[groupID]*pool{},
		sessionSets:  map[uint64]*sessionSet{},
	}
	if options.SharedPlace {
		x.place = newPlace()
	}
	return &loader{
		index:     x,
		payloads:  payloads,
		origins:   map[origin]*origin{},
		bySession: map[*tape.Session]*session{},
		cancelled: map[*tape.Call]*entry{},
	}
}

// finish returns the server for what has been read.
func (l *loader) finish(file string) (*Server, error) {
	if err := l.picked.CheckOne(file); err != nil {
		return nil, err
	}
	for _, s := range l.sessions {
		if err := l.Settings.CheckVars(s.Session, file); err != nil {
			return nil, err
		}
		l.name = cmp.Or(l.name, s.Name())
		s.attachCrash()
		s.endings = endings{}
	}
	if err := l.compileRules(file); err != nil {
		return nil, err
	}
	if err := l.findDirectories(file); err != nil {
		return nil, err
	}
	l.listReactors()
	l.sortEntries()
	return &Server{index: l.index}, nil
}

// compileRules gives each session its rules. Sessions with the same rule lines share them.
func (l *loader) compileRules(file string) error {
	compiled := map[uint64]*filter.Rules{}
	for _, s := range l.sessions {
		var key uint64
		for _, line := range s.ruleLines {
			rule := *line.Rule
			rule.Reason = ""
			key = hashPair(key, maphash.Comparable(seed, rule))
		}
		if compiled[key] == nil {
			comparer, err := l.Settings.For(s.Session, s.ruleLines, file, "")
			if err != nil {
				return err
			}
			compiled[key] = &comparer.Rules
		}
		s.rules = compiled[key]
		s.ruleLines = nil
	}
	return nil
}

// findDirectories gives each session its directory.
func (l *loader) findDirectories(file string) error {
	cwd := cmp.Or(l.Cwd, fsutil.Cwd())
	byPath := map[string]*directory{}
	for _, s := range l.sessions {
		path := input.Cwd(s.Session)
		if byPath[path] == nil {
			comparer, err := l.Settings.For(s.Session, nil, file, cwd)
			if err != nil {
				return err
			}
			dir := &directory{comparer.Table, comparer.Table.Inverse(), !comparer.Table.IsIdentity()}
			byPath[path] = dir
			if dir.hasMoved {
				l.movedDirs = append(l.movedDirs, dir)
			}
		}
		s.dir = byPath[path]
	}
	return nil
}

func (l *loader) listReactors() {
	for _, s := range l.sessions {
		for method := range s.reactions {
			reactor := &entry{origin: &origin{session: s}, id: int32(l.count + s.number)}
			l.reactors[method] = append(l.reactors[method], reactor)
		}
	}
}

func (l *loader) sortEntries() {
	l.entries = make([]*entry, 0, l.count)
	for _, chunk := range l.chunks {
		for i := range chunk {
			l.entries = append(l.entries, &chunk[i])
		}
	}
	slices.SortFunc(l.entries, func(a, b *entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return byRecordedOrder(a, b)
	})
	for _, g := range l.handshakes {
		slices.SortFunc(g, byRecordedOrder)
	}
	l.splitRoom = splitRoomPerEntry * l.count
}

func (l *loader) sessionOf(recorded *tape.Session) *session {
	s := l.bySession[recorded]
	if s == nil {
		s = &session{Session: recorded, number: len(l.sessions), reactions: map[string][]*reaction{}}
		l.bySession[recorded] = s
		l.sessions = append(l.sessions, s)
	}
	return s
}

// addLine collects what addCall does not see: rules, late answers, and messages that belong to no call.
func (l *loader) addLine(line *tape.Line, parts []tape.Part) {
	s := l.sessionOf(line.Session)
	if line.Rule != nil {
		s.ruleLines = append(s.ruleLines, line)
	}
	if line.Omitted != "" && line.Omitted != mcp.MissingNewline {
		l.omitted = line
	}
	if line.End != nil {
		s.end = line
	}
	for _, part := range parts {
		if line.From == tape.Server {
			l.addServerPart(s, part)
			continue
		}
		s.noteClientPart(part)
		if part.Role == tape.Notification && part.Call == nil {
			s.addClientNotification(mcp.Parse(part.Msg).Method, line.Time)
		}
	}
}

func (l *loader) addServerPart(s *session, part tape.Part) {
	switch subscription := s.closedBy(part); {
	case subscription != nil:
		closing := l.eventOf(part, s.last.time)
		closing.closes = subscription
		s.addClosing(closing)
	case part.Role == tape.Answer && l.cancelled[part.Call] != nil:
		// The call was indexed when it was cancelled, before this answer came.
		l.cancelled[part.Call].call = tape.Shelve(part.Call, l.payloads)
	case part.Role == tape.Notification && part.Call == nil,
		part.Role == tape.Request && part.Call.Parent == 0:
		s.last.addEvent(l.eventOf(part, s.last.time))
	}
}

func (s *session) addClientNotification(method string, at time.Time) {
	r := &reaction{}
	s.reactions[method] = append(s.reactions[method], r)
	s.last = lastAction{reaction: r, time: at}
}

func (a lastAction) addEvent(e event) {
	switch {
	case a.reaction != nil:
		a.reaction.events = append(a.reaction.events, e)
	case a.call != nil:
		extra := a.call.ensureExtra()
		extra.after = append(extra.after, e)
	}
}

func (e *entry) ensureExtra() *entryExtra {
	if e.extra == nil {
		e.extra = &entryExtra{}
	}
	return e.extra
}

func (l *loader) eventOf(part tape.Part, since time.Time) event {
	var e event
	if !since.IsZero() {
		e.delay = part.Line.Time.Sub(since)
	}
	if part.Role == tape.Request {
		e.request = part.Call
	} else {
		e.notification = tape.Mark(part, l.payloads)
	}
	return e
}

// addDropped keeps the handshake even if --select drops it.
func (l *loader) addDropped(call *tape.Call) error {
	if mcp.IsHandshake(call.Method) {
		return l.addCall(call)
	}
	l.outputs.Note(call)
	return nil
}

func (l *loader) addCall(call *tape.Call) error {
	if call.From != tape.Client || call.Request.Line == nil || input.Omitted(call) != nil {
		return nil
	}
	s := l.sessionOf(call.Session)
	modern := mcp.IsModern(call.Params)
	declared := l.noteProfile(s, call, modern)
	if isRefusal(call, modern) {
		return nil
	}
	l.facts.note(call, modern)
	l.outputs.Note(call)

	e := l.newEntry(call, origin{topic{call.Label, modern}, call.Method, s, declared})
	for _, part := range call.Related {
		if part.Line.From == tape.Server && part.Msg != nil {
			extra := e.ensureExtra()
			extra.during = append(extra.during, l.eventOf(part, call.Time))
		}
	}
	if call.Status == tape.Cancelled {
		l.cancelled[call] = e
	}
	s.noteCall(call, e)
	s.last = lastAction{call: e, time: call.Time.Add(call.Latency)}
	if mcp.IsHandshake(call.Method) {
		l.handshakes[e.topic] = append(l.handshakes[e.topic], e)
	}
	return nil
}

func (l *loader) newEntry(call *tape.Call, from origin) *entry {
	shared := l.origins[from]
	if shared == nil {
		shared = new(from)
		l.origins[from] = shared
	}
	if l.count%entriesPerChunk == 0 {
		l.chunks = append(l.chunks, make([]entry, 0, entriesPerChunk))
	}
	hash, layout := compare.NewRequest(call.Params).HashAndLayout()
	chunk := &l.chunks[len(l.chunks)-1]
	*chunk = append(*chunk, entry{
		origin:     shared,
		call:       tape.Shelve(call, l.payloads),
		key:        keyOf(from.topic, hash),
		start:      startOf(call),
		id:         int32(l.count),
		hasPattern: subst.HasPlaceholder(call.Params) || subst.MayBeCut(call.Params),
	})
	l.count++
	e := &(*chunk)[len(*chunk)-1]
	if layout != 0 {
		e.ensureExtra().layout = layout
	}
	return e
}

// startOf orders calls by time, or by position on a tape without times.
func startOf(call *tape.Call) int64 {
	if call.Time.IsZero() {
		return int64(call.N)
	}
	return call.Time.UnixMicro()
}

// noteProfile returns the profile that a call was made under. In the modern era each
// request declares its own; in the legacy era initialize declares the session's.
func (l *loader) noteProfile(s *session, call *tape.Call, modern bool) profileKey {
	if !modern && call.Method != mcp.Initialize {
		return s.profile
	}
	declared := mcp.ProfileOf(call.Method, call.Params)
	key := profile{declared.Version, declared.Capabilities}.key()
	l.versions[key.version] = true
	l.capabilities[key.capabilities] = true
	if !modern {
		s.profile = key
	}
	return key
}

func (p profile) key() profileKey {
	if p.capabilities == nil {
		return profileKey{version: p.version}
	}
	return profileKey{p.version, rawjson.Hash(p.capabilities)}
}

// isRefusal reports whether a call failed for how it was sent, such as with a wrong header, rather than
// for what it asked. Replay makes those checks itself, so the recorded error must answer no request.
func isRefusal(call *tape.Call, modern bool) bool {
	if call.Status != tape.Failed && call.Status != tape.Unsupported {
		return false
	}
	code := mcp.ErrorCode(call.Error)
	if code == mcp.CodeHeaderMismatch || code == mcp.CodeUnsupportedVersion {
		return true
	}
	response := call.Answer.Line.HTTP
	if call.Answer.Msg == nil && response != nil && isRefusalStatus(response.Status) {
		return true
	}
	request := call.Request.Line.HTTP
	modernHeader := request != nil && request.Headers["mcp-protocol-version"] >= mcp.FirstModernVersion
	return (modern || modernHeader) && mcp.MissingMeta(call.Params) != "" && code != mcp.CodeMethodNotFound
}

func isRefusalStatus(status int) bool {
	switch status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusNotAcceptable, http.StatusUnsupportedMediaType:
		return true
	}
	return false
}
