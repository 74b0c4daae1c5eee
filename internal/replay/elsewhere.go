package replay

import "github.com/mcptape/mcptape/internal/subst"

// An elsewhere translates paths for clients whose server would run in another directory than the index assumes.
type elsewhere struct {
	toIndex subst.Table // for their requests
	cwd     string
}

// In returns the same server for clients whose server would run in cwd.
func (s *Server) In(cwd string) *Server {
	if cwd == s.Cwd {
		return s
	}
	moved := *s
	moved.elsewhere = &elsewhere{cwd: cwd}
	moved.elsewhere.toIndex.AddDir(cwd, s.Cwd)
	for _, v := range s.Settings.Vars {
		moved.elsewhere.toIndex.AddDir(v.Value, v.Value) // it has a marker of its own, also under cwd
	}
	return &moved
}

// pathsFor returns the table that turns a session's paths into those of this server's clients.
func (s *Server) pathsFor(from *session) subst.Table {
	if s.elsewhere == nil {
		return from.dir.toCurrent
	}
	comparer, _ := s.Settings.For(from.Session, nil, "", s.elsewhere.cwd) // only rules can fail
	return comparer.Table
}
