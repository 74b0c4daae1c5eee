package compare

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

// Settings are what the command line adds to a session's own rules.
type Settings struct {
	// Rules and Varying are the Given rules, compiled. AddRule adds to them.
	Rules   filter.Rules
	Varying vary.Rules
	Given   []Rule
	// Ahead is how far the new session's server has its clock ahead of ours.
	Ahead time.Duration
	// Replace holds the pairs of --replace OLD=NEW.
	Replace [][2]string
	// Vars are the values for the markers on a tape.
	Vars []subst.Var
	// Allow lists the changes in tools/list that pass.
	Allow []Impact
	// Command is the live server's command line, if there is one.
	Command []string
}

// AddRule adds a rule for all sessions.
func (s *Settings) AddRule(rule Rule) error {
	if err := s.compile(rule); err != nil {
		return err
	}
	s.Given = append(s.Given, rule.split()...)
	return nil
}

func (s *Settings) compile(rule Rule) error {
	var filterErr, varyErr error
	s.Rules, filterErr = rule.addTo(s.Rules)
	s.Varying, varyErr = s.Varying.With(rule.Rule)
	return errors.Join(filterErr, varyErr)
}

// With returns the settings with the rule lines of a file compiled in.
func (s Settings) With(rules []*tape.Line, file string) (Settings, error) {
	for _, line := range rules {
		if err := s.compile(Rule{Rule: *line.Rule}); err != nil {
			return s, &tape.Error{File: file, Line: line.Number, Err: fmt.Errorf("rule: %w", err)}
		}
	}
	return s, nil
}

// For returns the comparer for a recorded session, with its rule lines from
// file, against a new session that runs in cwd.
func (s Settings) For(session *tape.Session, rules []*tape.Line, file, cwd string) (Comparer, error) {
	s, err := s.With(rules, file)
	if err != nil {
		return Comparer{}, err
	}
	c := Comparer{Rules: s.Rules, Varying: vary.NewMatcher(s.Varying)}
	c.Varying.Clock.Ahead = s.Ahead
	if session.Header != nil && len(session.Header.Cwd) > len("/") {
		c.Varying.Dir = cwd
	}
	if header := session.Header; header != nil && header.Cwd != cwd {
		c.Table.AddDir(header.Cwd, cwd)
		for _, path := range s.unmovedPaths(header, cwd) {
			c.Table.AddDir(path, path)
		}
	}
	for _, pair := range s.Replace {
		c.Table.AddText(pair[0], pair[1])
		c.Table.AddURI(pair[0], pair[1])
	}
	for _, v := range s.Vars {
		c.Table.FillVar(v)
	}
	return c, nil
}

// CheckVars returns an error if a session has markers for a value that was not given.
func (s Settings) CheckVars(session *tape.Session, file string) error {
	if session.Header == nil {
		return nil
	}
	for _, name := range session.Header.Vars {
		if !slices.ContainsFunc(s.Vars, func(v subst.Var) bool { return v.Name == name }) {
			err := &tape.Error{File: file, Err: fmt.Errorf("it was recorded with --var %s, and needs a value for it", name)}
			return term.Hint(err, "give --var %s=VALUE", name)
		}
	}
	return nil
}

// unmovedPaths returns the paths under the recorded directory that the live server is still given as arguments.
func (s Settings) unmovedPaths(recorded *tape.Header, cwd string) []string {
	if len(s.Command) == 0 || recorded.Cwd == "" {
		return nil
	}
	var paths []string
	for _, arg := range s.Command[1:] {
		if _, value, isFlag := strings.Cut(arg, "="); isFlag {
			arg = value
		}
		if isWithin(arg, recorded.Cwd) && (!isWithin(arg, cwd) || slices.Contains(recorded.Command, arg)) {
			paths = append(paths, arg)
		}
	}
	return paths
}

// Allows reports whether there is no change but those that are allowed.
func (s Settings) Allows(changes []Change) bool {
	return !slices.ContainsFunc(changes, func(change Change) bool {
		impact, _ := Judge(change)
		return !slices.Contains(s.Allow, impact)
	})
}

func isWithin(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}
