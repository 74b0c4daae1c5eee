// Package check holds a live server to a tape: it has drive repeat the calls, and
// judges the answers. It can also learn what varies, accept what changed, or shrink a failure.
package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// A Checker says how sessions are played, and which secrets their reports hide.
type Checker struct {
	Player *drive.Player
	Redact redact.Options
}

// A run is one session that was played on one fresh server.
type run struct {
	*drive.Outcome
	// hider has seen the live traffic, and knows what the tape's own recorder hid.
	hider    *compare.Hider
	protocol *protocolWatch
}

// secretsOf adds to the checker's secrets those that the recorder of a session was told of.
func (c *Checker) secretsOf(session *input.Session) redact.Options {
	secrets := c.Redact
	secrets.Keys = slices.Concat(secrets.Keys, compare.HiddenKeys(session.Parts))
	return secrets
}

// play plays some calls of a session on a fresh server.
func (c *Checker) play(
	ctx context.Context, session *input.Session, calls []*tape.Call, secrets redact.Options, options drive.Options,
) (*run, error) {
	hider := compare.NewHider(secrets)
	options.OnLine = hider.See
	options.Hide = hider.Text
	protocol := watchProtocol(session, &options)

	outcome, err := c.Player.Play(ctx, session, calls, options)
	if outcome == nil {
		return nil, err
	}
	for _, result := range outcome.Results {
		if result.Recorded != nil && result.Live != nil {
			hider.SeeBehindPlaceholders(result.Recorded.Result, result.Live.Result)
		}
	}
	if drive.IsStartError(err) {
		return nil, errors.New(hider.Text(withStderr(err, outcome.Stderr)))
	}
	return &run{outcome, hider, protocol}, err
}

func withStderr(err error, stderr []string) string {
	if len(stderr) == 0 {
		return err.Error()
	}
	if strings.Contains(err.Error(), "\n") {
		return err.Error() + "\nits stderr ended with:\n" + strings.Join(stderr, "\n")
	}
	return err.Error() + "; its stderr ended with:\n" + strings.Join(stderr, "\n")
}

// isCompared is false for a call whose recording has no answer to hold the server to.
func isCompared(recorded *tape.Call) bool {
	if recorded.From == tape.Server {
		return true
	}
	return recorded.Status.IsAnswered() && !mcp.IsPendingPoll(recorded.Method, recorded.Result)
}

// requestsOf returns each call of a session whose request is on the tape, selected or not.
func requestsOf(session *input.Session) []*tape.Call {
	var calls []*tape.Call
	for _, part := range session.Parts {
		if part.Role == tape.Request {
			calls = append(calls, part.Call)
		}
	}
	return calls
}
