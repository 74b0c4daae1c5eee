package compare

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/tape"
)

// Settings are what the command line adds to a session's own rules.
type Settings struct {
	// Rules are the Given rules, compiled. AddRule adds to both.
	Rules filter.Rules
	Given []Rule
	// Replace holds the pairs of --replace OLD=NEW.
	Replace [][2]string
	// Allow lists the changes in tools/list that pass.
	Allow []Impact
	// Command is the live server's command line, if there is one.
	Command []string
}

// AddRule adds a rule for all sessions.
func (s *Settings) AddRule(rule Rule) error {
	rules, err := rule.addTo(s.Rules)
	if err != nil {
		return err
	}
	s.Rules = rules
	s.Given = append(s.Given, rule.split()...)
	return nil
}

// For returns the comparer for a recorded session, with its rule lines from
// file, against a new session that runs in cwd.
func (s Settings) For(session *tape.Session, rules []*tape.Line, file, cwd string) (Comparer, error) {
	c := Comparer{Rules: s.Rules}
	for _, line := range rules {
		var err error
		c.Rules, err = c.Rules.With(*line.Rule)
		if err != nil {
			return c, &tape.Error{File: file, Line: line.Number, Err: fmt.Errorf("rule: %w", err)}
		}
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
	return c, nil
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
