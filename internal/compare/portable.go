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
	Rules filter.Rules
	// Replace holds the pairs of --replace OLD=NEW.
	Replace [][2]string
	// Allow lists the changes in tools/list that pass.
	Allow []Impact
	// Command is the live server's command line, if there is one.
	Command []string
}

// For returns the comparer for a recorded session, with its rule lines from
// file, against a new session that runs in cwd.
func (s Settings) For(session *tape.Session, rules []*tape.Line, file, cwd string) (Comparer, error) {
	c := Comparer{Rules: s.Rules}
	for _, line := range rules {
		var err error
		if c.Rules, err = c.Rules.With(*line.Rule); err != nil {
			return c, &tape.Error{File: file, Line: line.Number, Err: fmt.Errorf("rule: %w", err)}
		}
	}
	if header := session.Header; header != nil && header.Cwd != cwd {
		c.Table.AddDir(header.Cwd, cwd)
		// A path that the live server is given as it was recorded has not moved.
		for _, arg := range s.Command[min(1, len(s.Command)):] {
			if _, value, isFlag := strings.Cut(arg, "="); isFlag {
				arg = value
			}
			if header.Cwd != "" && isWithin(arg, header.Cwd) && (!isWithin(arg, cwd) || slices.Contains(header.Command, arg)) {
				c.Table.AddDir(arg, arg)
			}
		}
	}
	for _, pair := range s.Replace {
		c.Table.AddText(pair[0], pair[1])
		c.Table.AddURI(pair[0], pair[1])
	}
	return c, nil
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
