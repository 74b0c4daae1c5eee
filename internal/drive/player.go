// Package drive plays a tape or a script on a client: it decides what to send
// when, turns recorded values into live ones, and answers the server's own
// requests from the tape. It does not judge the answers.
package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

// A Player plays sessions to a live server, each on a fresh one. It is safe for concurrent use.
type Player struct {
	Target   client.Target
	Settings compare.Settings
	Timeout  time.Duration
	// Fill has the real value for each placeholder's label.
	Fill map[string]string
	// Version is mcptape's own, for a handshake that the tape lacks.
	Version string
	Warnf   func(format string, args ...any)
	// OnCall, if set, is told of each call as it is sent.
	OnCall func(label string)
	// Hide is Options.Hide for Record.
	Hide func(string) string

	warnedOf sync.Map // the labels of placeholders that were sent unfilled, and the lines that were cut

	wholeLists sync.Map // the joined pages of each recorded list
}

// Options say how to play one session.
type Options struct {
	// Env adds to the server's environment.
	Env []string
	// Zone is the server's time zone, if Env changes it.
	Zone *time.Location
	// FollowsIDs also carries what looks like a fresh id without a rule, but only from the
	// answer to a request that held a carried one. That is how --learn gets through a chain of any length.
	FollowsIDs bool
	// OnLine, if set, sees all traffic in both directions.
	OnLine func(*tape.Line)
	// OnParts, if set, sees each line again, with its messages paired.
	OnParts func(*tape.Line, []tape.Part)
	// OnSend, if set, is told of each request that was sent for a recorded one. Any other is mcptape's own.
	OnSend func(recorded, live *tape.Call)
	// Hide, if set, takes the secrets out of what a note or an error quotes.
	Hide func(string) string
	// AwaitAll waits also for the calls that were recorded without an answer.
	AwaitAll bool
	// SeeksHang waits as long as the recorded client did before it cancels, and sends nothing more after a timeout.
	SeeksHang bool
	// ListTools fills Outcome.Tools even if the session does not list them.
	ListTools bool
	// ListAfterErrors fills Outcome.Lists.
	ListAfterErrors bool
}

// A Problem is why a call has no live counterpart to compare.
type Problem string

// The problems of a call.
const (
	TimedOut   Problem = "timed out"
	Died       Problem = "died"
	NotSent    Problem = "not run"
	NotAsked   Problem = "not asked"
	Unexpected Problem = "unexpected"
	// CutMessage is a request or notification that was not sent, since another recorder had cut a value in it short.
	CutMessage Problem = "cut message"
	// CutReply is a request of the server's that got an error, since the same was true of the recorded reply.
	CutReply Problem = "cut reply"
)

// IsCut reports whether a recorded message was kept from the server, because a value in it is not whole.
func (p Problem) IsCut() bool { return p == CutMessage || p == CutReply }

// MaxUnexpected is how many requests that are not on the tape get a Result in one session.
const MaxUnexpected = 1000

// A Result is what became of one recorded call. Recorded is nil for an Unexpected one.
// The input requests in Live's result have the recorded keys.
// A notification has a Result only if it was cut, with a Recorded whose N is 0.
type Result struct {
	Recorded, Live *tape.Call
	Problem        Problem
	// Pages are the recorded pages, if this is a list. Recorded and Live then each hold the whole list.
	Pages []*tape.Call
	// Table turns recorded values into live ones, as it was after this call.
	Table subst.Table
	// Unfilled are the labels of the placeholders that were sent as they are.
	Unfilled []string
	// Notes may explain a failure: what came in place of an answer, or a wait that was cut short.
	Notes []string

	isBehind bool // Live is a poll that asks what has been replied to
}

// An Outcome is what became of a session.
type Outcome struct {
	client.Ending
	Results []*Result
	// MoreUnexpected counts the server's requests beyond MaxUnexpected, which were answered and have no Result.
	MoreUnexpected int
	// Died means that the server ended before it was asked to.
	Died bool
	// Tools are the names that the server listed.
	Tools []string
	// Clock is what the server's answers could tell the time by.
	Clock vary.Clock
	// Lists has by its method the live list of tools or prompts, or nil if there is none, if a call of one got a new error.
	Lists map[string]*tape.Call
}

// Crashed reports whether the server died with a signal or an exit code other than 0.
func (o *Outcome) Crashed() bool { return o.Died && o.End != (tape.End{}) }

// IsStartError reports whether err means that the server never got as far as taking calls.
func IsStartError(err error) bool {
	_, ok := errors.AsType[*client.StartError](err)
	return ok
}

// Sessions returns the sessions of t that can be played, or why there are none.
func (p *Player) Sessions(t *input.Tape) ([]*input.Session, error) {
	var sessions []*input.Session
	for _, session := range t.Working() {
		if _, err := p.Comparer(session); err != nil {
			return nil, err
		}
		for _, call := range session.Calls {
			if line := input.Omitted(call); line != nil {
				return nil, input.OmittedError(t.Name, line)
			}
		}
		if slices.ContainsFunc(session.Calls, func(call *tape.Call) bool { return call.Request.Line != nil }) {
			sessions = append(sessions, session)
		}
	}
	if len(sessions) == 0 {
		return nil, NoCallsError(t)
	}
	return sessions, nil
}

// NoCallsError says that t has nothing to hold a server to.
func NoCallsError(t *input.Tape) error {
	const why = "nothing to check: it has no call with both its request and its answer, or none is selected"
	return &tape.Error{File: t.Name, Err: errors.New(why)}
}

// Comparer returns a session's rules, with the table that turns its paths into those of the live server.
func (p *Player) Comparer(session *input.Session) (compare.Comparer, error) {
	if err := p.Settings.CheckVars(session.Session, session.File); err != nil {
		return compare.Comparer{}, err
	}
	settings := p.Settings
	settings.Command = p.Target.Command
	return settings.For(session.Session, session.Rules, session.File, fsutil.Cwd())
}

// Play plays the given calls of a session, and its handshake, on a fresh server.
// If the session fails once the server has been started, there is an Outcome beside the error.
func (p *Player) Play(ctx context.Context, session *input.Session, calls []*tape.Call, options Options) (*Outcome, error) {
	r, err := p.start(ctx, session, newPlan(session, calls), options)
	if err != nil {
		return nil, err
	}
	return r.play()
}

// Explain says what a problem of one of outcome's calls means.
func (p *Player) Explain(problem Problem, outcome *Outcome) string {
	switch {
	case problem == TimedOut:
		return fmt.Sprintf("timed out after %s", p.Timeout)
	case problem == Died && outcome.Broken != nil:
		return outcome.Broken.Error()
	case problem == Died:
		return "the server " + outcome.End.Describe()
	case problem == NotSent:
		return "not run, since the server was gone or hung"
	case problem == NotAsked:
		return "the server did not make this request"
	case problem == CutMessage:
		return "not sent, since another recorder cut a value in it short"
	case problem == CutReply:
		return "the recorded reply was not sent, since another recorder cut a value in it short"
	}
	return "the server made a request that is not on the tape"
}

// announce tells the user of a call that is about to be sent.
func (p *Player) announce(result *Result) {
	for _, label := range result.Unfilled {
		if _, again := p.warnedOf.LoadOrStore(label, true); !again {
			p.Warnf("%s: sending the placeholder %s; --fill %s=ENVVAR sends the real value",
				result.Recorded.Label, subst.Placeholder(label), label)
		}
	}
	if p.OnCall != nil {
		p.OnCall(result.Recorded.Label)
	}
}

// warnOfCut tells the user, once, of a message that is kept from the server.
func (p *Player) warnOfCut(file string, line *tape.Line, result *Result) {
	type message struct {
		line  *tape.Line
		label string
	}
	if _, again := p.warnedOf.LoadOrStore(message{line, result.Recorded.Label}, true); !again {
		p.Warnf("%s:%d: %s: %s", file, line.Number, result.Recorded.Label, p.Explain(result.Problem, nil))
	}
}
