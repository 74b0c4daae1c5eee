package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// Servers notes whose sessions a tape holds. A server has two names: the one that
// it was recorded under, and the one that it gives itself. The zero value is empty.
type Servers struct {
	sessions []serverNames // in the order that they were first seen
	places   map[*tape.Session]int
}

type serverNames struct{ recorded, own string }

// PlaceOf returns how many sessions were seen before this one.
func (s *Servers) PlaceOf(session *tape.Session) int {
	place, isKnown := s.places[session]
	if !isKnown {
		if s.places == nil {
			s.places = map[*tape.Session]int{}
		}
		place = len(s.sessions)
		s.places[session] = place
		s.sessions = append(s.sessions, serverNames{recorded: session.Name()})
	}
	return place
}

// Note looks in a call for the name that the server gives itself.
func (s *Servers) Note(call *tape.Call) {
	names := &s.sessions[s.PlaceOf(call.Session)]
	if names.own == "" && call.From == tape.Client && (call.Method == mcp.Initialize || mcp.IsModern(call.Params)) {
		names.own = rawjson.GetString(mcp.ServerInfo(call.Method, call.Result), "name")
	}
}

// IsRecordedName reports whether a session was recorded under name.
func (s *Servers) IsRecordedName(name string) bool {
	return slices.ContainsFunc(s.sessions, func(names serverNames) bool { return names.recorded == name })
}

// Find says for each place whether its session was recorded under name or, if none was, gave itself that name.
func (s *Servers) Find(name, file string) ([]bool, error) {
	byRecordedName := s.IsRecordedName(name)
	found := make([]bool, len(s.sessions))
	for place, names := range s.sessions {
		found[place] = names.recorded == name || (!byRecordedName && names.own == name)
	}
	if !slices.Contains(found, true) {
		return nil, s.withChoices(&tape.Error{File: file, Err: fmt.Errorf("it has no server named %q", name)})
	}
	return found, nil
}

// OwnNames returns the different names that the servers gave themselves, sorted.
func (s *Servers) OwnNames() []string {
	return s.distinct(func(names serverNames) string { return names.own })
}

func (s *Servers) recordedNames() []string {
	return s.distinct(func(names serverNames) string { return names.recorded })
}

func (s *Servers) distinct(nameOf func(serverNames) string) []string {
	var names []string
	for _, session := range s.sessions {
		if name := nameOf(session); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CheckOne returns an error if the servers gave different names for themselves.
func (s *Servers) CheckOne(file string) error {
	own := s.OwnNames()
	if len(own) < 2 {
		return nil
	}
	err := fmt.Errorf("it holds %d servers, which call themselves %s, so --server must pick one", len(own), someOf(own))
	return s.withChoices(&tape.Error{File: file, Err: err})
}

// Doubt returns a warning if sessions have different names, and one does not say which server it is.
func (s *Servers) Doubt(file string) error {
	isKnown := map[string]bool{}
	for _, names := range s.sessions {
		isKnown[names.recorded] = isKnown[names.recorded] || names.own != ""
	}
	recorded := s.recordedNames()
	if len(recorded) < 2 || !slices.ContainsFunc(recorded, func(name string) bool { return !isKnown[name] }) {
		return nil
	}
	err := fmt.Errorf("%s: the sessions named %s are taken for one server", file, someOf(recorded))
	return term.Hint(err, "if they are not, --server NAME picks one")
}

func (s *Servers) withChoices(err error) error {
	choices := s.recordedNames()
	if own := s.OwnNames(); len(choices) < len(own) {
		choices = own
	}
	if len(choices) == 0 {
		return err
	}
	return term.Hint(err, "--server takes one of %s", someOf(choices))
}

func someOf(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// ServersOf returns whose some sessions are. Their places are their indexes.
func ServersOf(sessions []*Session) *Servers {
	servers := &Servers{}
	for _, session := range sessions {
		servers.PlaceOf(session.Session)
		for _, part := range session.Parts {
			if part.Role == tape.Request {
				servers.Note(part.Call)
			}
		}
	}
	return servers
}

// KeepServer leaves the tape with the sessions of one server, and with all its lines.
// Without a name it only refuses a tape that holds the run of several.
func (t *Tape) KeepServer(name string) error {
	if name == "" {
		servers := ServersOf(t.Working())
		if len(servers.recordedNames()) < 2 {
			return nil // a server may have been renamed between two sessions
		}
		return servers.CheckOne(t.Name)
	}
	found, err := ServersOf(t.Sessions).Find(name, t.Name)
	if err != nil {
		return err
	}
	var kept []*Session
	for place, session := range t.Sessions {
		if found[place] {
			kept = append(kept, session)
		}
	}
	t.Sessions = kept
	return nil
}
