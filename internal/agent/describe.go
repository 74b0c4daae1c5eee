package agent

import (
	"maps"
	"os"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// newHider hides what any of the recorders would, and what the old tape hides.
func (t *Test) newHider() *compare.Hider {
	options := redact.Options{Environ: os.Environ(), Secrets: map[string]string{}}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, server := range slices.Sorted(maps.Keys(t.secrets)) {
		secrets := t.secrets[server]
		options.Keys = append(options.Keys, secrets.Keys...)
		options.Patterns = append(options.Patterns, secrets.Patterns...)
		options.Environ = append(options.Environ, secrets.Environ...)
		for name, value := range secrets.Values {
			if other := options.Secrets[name]; other != "" && other != value {
				name = server + "." + name
			}
			options.Secrets[name] = value
		}
	}
	if t.Old != nil {
		for _, session := range t.Old.Sessions {
			options.Keys = append(options.Keys, compare.HiddenKeys(session.Parts)...)
		}
	}
	return compare.NewHider(options)
}

func (j *judge) hide(text string) string { return j.hider().Text(text) }

// live describes a request of the agent's. No recorder has hidden its secrets.
func (j *judge) live(u use) *CallNote {
	if u.Request == nil {
		return nil
	}
	call := *u.Request
	call.Request.Msg = mcp.NewRequest(call.ID, call.Method, call.Params)
	if recorded := j.recorded[u.Recorded]; recorded != nil {
		j.hider().SeeBehindPlaceholders(recorded.Params, call.Params)
	}
	return j.noteOf(u.server, &call)
}

// onTape describes a recorded call, or returns nil for 0.
func (j *judge) onTape(n int) *CallNote {
	call := j.recorded[n]
	if call == nil {
		return nil
	}
	note := j.noteOf(call.Session.Name(), call)
	note.N = n
	note.Line = call.Request.Line.Number
	return note
}

func (j *judge) noteOf(server string, call *tape.Call) *CallNote {
	params := j.hider().Params(call)
	const longestGist = 200
	gist := term.Clip(j.hide(mcp.Gist(call.Method, params)), longestGist)
	return &CallNote{Server: server, Label: j.hide(call.Label), Params: params, gist: gist}
}
