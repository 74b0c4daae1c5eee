package replay

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

type loader struct {
	*Server
	shelf     io.ReaderAt
	bySession map[*tape.Session]*session
	cancelled map[*tape.Call]*entry
	omitted   *tape.Line
}

func (l *loader) whyEmpty(file string) error {
	switch {
	case len(l.groups) > 0:
		return nil
	case l.omitted != nil:
		return input.OmittedError(file, l.omitted)
	}
	return &tape.Error{File: file, Err: errors.New("the tape has no calls to replay")}
}

func (l *loader) sessionOf(recorded *tape.Session) *session {
	s := l.bySession[recorded]
	if s == nil {
		s = &session{Session: recorded, profile: &profile{}, follows: map[string][]*[]cue{}}
		l.bySession[recorded], l.sessions = s, append(l.sessions, s)
	}
	return s
}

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
		switch fromServer := line.From == tape.Server; {
		case !fromServer && part.Role == tape.Notification && part.Call == nil:
			method := mcp.Parse(part.Msg).Method
			s.anchor, s.anchorTime = new([]cue), line.Time
			s.follows[method] = append(s.follows[method], s.anchor)
		case fromServer && part.Role == tape.Answer && l.cancelled[part.Call] != nil:
			l.cancelled[part.Call].call = tape.Shelve(part.Call, l.shelf)
		case fromServer && ((part.Role == tape.Notification && part.Call == nil) || (part.Role == tape.Request && part.Call.Parent == 0)):
			s.addLoose(l.cueOf(part, s.anchorTime))
		}
	}
	return nil
}

func (l *loader) cueOf(part tape.Part, since time.Time) cue {
	c := cue{}
	if !since.IsZero() {
		c.delay = part.Line.Time.Sub(since)
	}
	if part.Role == tape.Request {
		c.ask = part.Call
	} else {
		c.notification = tape.Mark(part, l.shelf)
	}
	return c
}

// addDropped keeps the handshake whatever the selection.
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
	e := &entry{call: tape.Shelve(call, l.shelf), session: s, profile: s.profile, start: call.Time.UnixMicro()}
	if call.Time.IsZero() {
		e.start = int64(call.N)
	}
	modern := mcp.IsModern(call.Params)
	if modern || call.Method == mcp.Initialize {
		if e.profile = l.intern(mcp.ProfileOf(call.Method, call.Params)); !modern {
			s.profile = e.profile
		}
	}
	if isRefusal(call, modern) {
		return nil
	}
	l.facts.note(call, modern)
	for _, part := range call.Related {
		if part.Line.From == tape.Server && part.Msg != nil {
			e.cues = cmp.Or(e.cues, &cues{})
			e.cues.during = append(e.cues.during, l.cueOf(part, call.Time))
		}
	}
	if call.Status == tape.Cancelled {
		l.cancelled[call] = e
	}
	s.anchor, s.anchorEntry, s.anchorTime = nil, e, call.Time.Add(call.Latency)
	l.index(e, call, modern)
	return nil
}

func (l *loader) index(e *entry, call *tape.Call, modern bool) {
	index := l.byLabel[call.Label]
	if index == nil {
		index = &labelIndex{label: call.Label, method: call.Method}
		l.byLabel[call.Label] = index
		if subst.HasPlaceholder([]byte(call.Label)) {
			l.hiddenLabels = append(l.hiddenLabels, call.Label)
		}
	}
	request := compare.NewRequest(call.Params)
	key := groupKey{index, request.Hash(), modern}
	g := l.groups[key]
	if g == nil {
		g = &group{key: key}
		l.groups[key] = g
		index.groups = append(index.groups, g)
		if subst.HasPlaceholder(call.Params) || compare.MayBeCut(call.Params) {
			index.hidden = append(index.hidden, g)
		}
	}
	e.spelling = request.Spelling()
	g.entries = append(g.entries, e)
	g.mixed = g.mixed || e.spelling != g.entries[0].spelling
}

func (l *loader) intern(p mcp.Profile) *profile {
	for _, known := range l.profiles[max(0, len(l.profiles)-64):] {
		if known.version == p.Version && bytes.Equal(known.capabilities, p.Capabilities) {
			return known
		}
	}
	l.profiles = append(l.profiles, &profile{p.Version, bytes.Clone(p.Capabilities)})
	return l.profiles[len(l.profiles)-1]
}

// isRefusal reports whether a call failed for how it was sent rather than for
// what it asked. Replay makes those checks anew, so the error fits no other request.
func isRefusal(call *tape.Call, modern bool) bool {
	if call.Status != tape.Failed {
		return false
	}
	if code := mcp.ErrorCode(call.Error); code == mcp.CodeHeaderMismatch || code == mcp.CodeUnsupportedVersion {
		return true
	}
	if response := call.Answer.Line.HTTP; call.Answer.Msg == nil && response != nil && slices.Contains([]int{400, 404, 406, 415}, response.Status) {
		return true
	}
	if request := call.Request.Line.HTTP; request != nil && request.Headers["mcp-protocol-version"] >= mcp.FirstModernVersion {
		modern = true
	}
	return modern && mcp.MissingMeta(call.Params) != "" && mcp.ErrorCode(call.Error) != mcp.CodeMethodNotFound
}

// addLoose hangs a message that belongs to no call on what the client did last.
func (s *session) addLoose(c cue) {
	switch {
	case s.anchor != nil:
		*s.anchor = append(*s.anchor, c)
	case s.anchorEntry != nil:
		s.anchorEntry.cues = cmp.Or(s.anchorEntry.cues, &cues{})
		s.anchorEntry.cues.after = append(s.anchorEntry.cues.after, c)
	}
}
