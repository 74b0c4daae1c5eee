package replay

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// recentProfiles bounds the search for an equal profile, on a tape that has very many.
const recentProfiles = 64

// A loader builds a Server's index as the tape is read.
type loader struct {
	*Server
	payloads  io.ReaderAt // nil if they are kept in memory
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

// Load indexes a tape. The file must stay open while the Server is in use.
func Load(f *input.File, options Options) (*Server, error) {
	s := &Server{Options: options, groups: map[groupKey]*group{}, byLabel: map[string]*labelIndex{}}
	l := loader{
		Server:    s,
		payloads:  f.ReaderAt(),
		bySession: map[*tape.Session]*session{},
		cancelled: map[*tape.Call]*entry{},
	}
	err := f.Read(input.Handler{KeepRelated: true, Line: l.addLine, Call: l.addCall, Dropped: l.addDropped})
	if err != nil {
		return nil, err
	}
	if len(s.groups) == 0 {
		return nil, l.noCallsError(f.Name)
	}
	if err := l.compileRules(f.Name); err != nil {
		return nil, err
	}
	for _, g := range s.groups {
		sortByStart(g.entries)
	}
	return s, nil
}

func (l *loader) noCallsError(file string) error {
	if l.omitted != nil {
		return input.OmittedError(file, l.omitted)
	}
	return &tape.Error{File: file, Err: errors.New("the tape has no calls to replay")}
}

// compileRules gives each session its comparer, and notes which sessions have rules or moved paths.
func (l *loader) compileRules(file string) error {
	cwd := fsutil.Cwd()
	movedDirs := map[string]bool{}
	for _, s := range l.sessions {
		comparer, err := l.Settings.For(s.Session, s.rules, file, cwd)
		if err != nil {
			return err
		}
		s.comparer = comparer
		if !comparer.Rules.IsZero() {
			l.hasRules = true
		}
		dir := input.Cwd(s.Session)
		if !comparer.Table.IsIdentity() && !movedDirs[dir] {
			movedDirs[dir] = true
			l.movedSessions = append(l.movedSessions, s)
		}
	}
	return nil
}

func (l *loader) sessionOf(recorded *tape.Session) *session {
	s := l.bySession[recorded]
	if s == nil {
		s = &session{Session: recorded, profile: &profile{}, reactions: map[string][]*reaction{}}
		l.bySession[recorded] = s
		l.sessions = append(l.sessions, s)
	}
	return s
}

// addLine collects what addCall does not see: rules, late answers, and messages that belong to no call.
func (l *loader) addLine(line *tape.Line, parts []tape.Part) error {
	if line.Session == nil {
		return nil
	}
	s := l.sessionOf(line.Session)
	if line.Rule != nil {
		s.rules = append(s.rules, line)
	}
	if line.Omitted != "" {
		l.omitted = line
	}
	for _, part := range parts {
		if line.From == tape.Server {
			l.addServerPart(s, part)
		} else if part.Role == tape.Notification && part.Call == nil {
			s.addClientNotification(mcp.Parse(part.Msg).Method, line.Time)
		}
	}
	return nil
}

func (l *loader) addServerPart(s *session, part tape.Part) {
	switch {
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
		events := a.call.ensureEvents()
		events.after = append(events.after, e)
	}
}

func (e *entry) ensureEvents() *callEvents {
	if e.events == nil {
		e.events = &callEvents{}
	}
	return e.events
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

	e := &entry{call: tape.Shelve(call, l.payloads), session: s, profile: declared, start: startOf(call)}
	for _, part := range call.Related {
		if part.Line.From == tape.Server && part.Msg != nil {
			events := e.ensureEvents()
			events.during = append(events.during, l.eventOf(part, call.Time))
		}
	}
	if call.Status == tape.Cancelled {
		l.cancelled[call] = e
	}
	s.last = lastAction{call: e, time: call.Time.Add(call.Latency)}
	l.index(e, call, modern)
	return nil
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
func (l *loader) noteProfile(s *session, call *tape.Call, modern bool) *profile {
	if modern {
		return l.intern(mcp.ProfileOf(call.Method, call.Params))
	}
	if call.Method == mcp.Initialize {
		s.profile = l.intern(mcp.ProfileOf(call.Method, call.Params))
	}
	return s.profile
}

// intern returns one shared copy of equal profiles.
func (l *loader) intern(p mcp.Profile) *profile {
	for _, known := range l.profiles[max(0, len(l.profiles)-recentProfiles):] {
		if known.version == p.Version && bytes.Equal(known.capabilities, p.Capabilities) {
			return known
		}
	}
	added := &profile{p.Version, bytes.Clone(p.Capabilities)}
	l.profiles = append(l.profiles, added)
	return added
}

// index adds an entry to the group of its request.
func (l *loader) index(e *entry, call *tape.Call, modern bool) {
	index := l.labelIndexOf(call)
	hash, layout := compare.NewRequest(call.Params).HashAndLayout()
	key := groupKey{index, hash, modern}
	g := l.groups[key]
	if g == nil {
		g = &group{modern: modern}
		l.groups[key] = g
		index.groups = append(index.groups, g)
		if subst.HasPlaceholder(call.Params) || compare.MayBeCut(call.Params) {
			index.wildcards = append(index.wildcards, g)
		}
	}
	e.layout = layout
	g.entries = append(g.entries, e)
	if layout != g.entries[0].layout {
		g.mixedLayouts = true
	}
}

func (l *loader) labelIndexOf(call *tape.Call) *labelIndex {
	index := l.byLabel[call.Label]
	if index == nil {
		index = &labelIndex{label: call.Label, method: call.Method}
		l.byLabel[call.Label] = index
		if subst.HasPlaceholder([]byte(call.Label)) {
			l.wildcardLabels = append(l.wildcardLabels, call.Label)
		}
	}
	return index
}

// isRefusal reports whether a call failed for how it was sent, such as with a wrong header, rather than
// for what it asked. Replay makes those checks itself, so the recorded error must answer no request.
func isRefusal(call *tape.Call, modern bool) bool {
	if call.Status != tape.Failed {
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
