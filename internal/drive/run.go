package drive

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

const (
	// After this many timeouts in a row the server counts as hung.
	maxTimeoutsInARow = 2
	// lingerTime is how long a call that was never answered gets to show that it kills the server.
	lingerTime = 500 * time.Millisecond
	// afterLastAnswer tells what a server writes after its last answer from what it writes for a request of our own.
	afterLastAnswer = 50 * time.Millisecond
)

// A run is one plan being played on one client.
type run struct {
	player  *Player
	options Options
	plan    *plan
	client  *client.Client
	file    string
	paging  paging

	// comparer has the rules, and the table from recorded values to live ones, which grows with each answer.
	comparer compare.Comparer

	results    []*Result
	byRecorded map[*tape.Call]*Result
	byLive     map[*tape.Call]*Result
	byNumber   map[int]*Result
	// lastResults has the latest live result for each label.
	lastResults map[string][]byte
	// These have what each session told its tasks.
	recordedReplies, liveReplies mcp.Replies

	expected      map[string]*expected // by method
	unexpected    int
	askedForRoots bool
	// quietUntil holds back the next message, while the server acts on a reply.
	quietUntil time.Time
	// notices counts the server's notifications since the last request, by method.
	notices map[string]int
	settled time.Duration // how much of maxSettling is spent
}

// start connects to a fresh server. Nothing is sent or received until play.
func (p *Player) start(ctx context.Context, session *input.Session, plan *plan, options Options) (*run, error) {
	comparer, err := p.Comparer(session)
	if err != nil {
		return nil, err
	}
	comparer.Varying.Clock.Started = time.Now()
	comparer.Varying.Clock.Zone = cmp.Or(options.Zone, time.Local)
	r := &run{
		player: p, options: options, plan: plan, comparer: comparer, file: session.File,
		byRecorded:  map[*tape.Call]*Result{},
		byLive:      map[*tape.Call]*Result{},
		byNumber:    map[int]*Result{},
		lastResults: map[string][]byte{},
		notices:     map[string]int{},
		expected:    expectedByMethod(plan.serverRequests),
	}
	maxTimeouts := maxTimeoutsInARow
	if options.SeeksHang {
		maxTimeouts = 1
	}
	r.client, err = client.Dial(ctx, p.Target, client.Options{
		Timeout:      p.Timeout,
		MaxTimeouts:  maxTimeouts,
		Version:      p.Version,
		Capabilities: plan.capabilities(),
		Env:          options.Env,
		IDs:          plan.ids(),
		Warnf:        p.Warnf,
		OnLine:       options.OnLine,
		OnParts:      r.noteTraffic,
		Hide:         options.Hide,
		OnEnd:        r.learnFrom,
		Reply:        r.reply,
	})
	return r, err
}

// play takes each step, and closes the client.
func (r *run) play() (*Outcome, error) {
	r.paging = pagingOf(r.plan)
	for _, s := range r.plan.steps {
		r.take(s)
	}
	for r.plan.script != nil {
		s, ok := client.WaitForValue(r.client, r.plan.script)
		if !ok {
			break
		}
		r.take(s)
	}
	r.awaitUnanswered()
	r.awaitLateRequests()

	died := r.client.Gone()
	lists := r.listAfterErrors()
	if r.options.ListTools && r.client.MayListTools() {
		r.client.Pause(afterLastAnswer)
		r.client.ListTools()
	}
	ending, err := r.client.Close()
	return &Outcome{
		Ending:         ending,
		Results:        r.joinLists(),
		Lists:          lists,
		MoreUnexpected: max(0, r.unexpected-MaxUnexpected),
		Died:           died,
		Tools:          r.client.Tools(),
		Clock:          r.comparer.Varying.Clock,
	}, err
}

func (r *run) take(s step) {
	switch {
	case s.send != nil:
		r.send(s)
	case s.await != nil:
		r.awaitAnswerTo(s.await)
		r.finishList(s.await)
	default:
		r.awaitRequest(s)
	}
}

func (r *run) addResult(recorded, live *tape.Call) *Result {
	result := &Result{Recorded: recorded, Live: live, Table: r.comparer.Table}
	r.results = append(r.results, result)
	if recorded != nil {
		r.byRecorded[recorded] = result
	}
	if recorded != nil && recorded.N != 0 {
		r.byNumber[recorded.N] = result
	}
	return result
}

// setLive notes the live call that was sent for a recorded one.
func (r *run) setLive(result *Result, live *tape.Call) {
	delete(r.byLive, result.Live) // an earlier poll
	result.Live = live
	r.byLive[live] = result
	if r.options.OnSend != nil {
		r.options.OnSend(result.Recorded, live)
	}
}

// learnFrom notes the values that an answer hands out, before anything more is sent.
func (r *run) learnFrom(live *tape.Call) {
	result := r.byLive[live]
	if result == nil || (live.Result == nil && live.Error == nil) {
		return
	}
	if live.Result == nil {
		r.comparer.Match(result.Recorded, live) // an error may hand out an id to try again with
		return
	}
	r.lastResults[live.Label] = live.Result
	r.notePoll(result)
	r.comparer.Table.AddOpaque(result.Recorded.Result, live.Result)
	r.useRecordedKeys(result)
	r.client.Fail(r.comparer.Carry(result.Recorded, live))
	if minted := &r.comparer.Varying.Minted; r.options.FollowsIDs && len(minted.Matches(result.Recorded.Params)) > 0 {
		*minted = vary.FollowIDs(*minted, r.comparer.Translate(result.Recorded), live)
	}
	result.Table = r.comparer.Table
}

// await waits for the live answer, and notes the problem if there is none.
func (r *run) await(result *Result, deadline client.Deadline) error {
	err := r.client.Await(result.Live, deadline)
	switch {
	case errors.Is(err, client.ErrTimedOut):
		result.Problem = TimedOut
	case err != nil:
		result.Problem = Died
	}
	if err != nil {
		result.Notes = slices.Concat(result.Notes, r.client.Meanwhile())
	}
	return err
}

func (r *run) awaitAnswerTo(recorded *tape.Call) {
	result := r.byRecorded[recorded]
	if result == nil || result.Problem != "" {
		return
	}
	if recorded.Status == tape.Open {
		// Only the order matters: a change made before the stream is open would be missed.
		r.client.WaitFor(min(r.player.Timeout, lateRequestWait), result.Live.Ended)
		return
	}
	deadline := r.client.Deadline()
	for r.await(result, deadline) == nil && mustPollAgain(result) {
		r.client.Pause(pollInterval(result.Live.Result))
		if deadline.Passed() {
			result.Problem = TimedOut
			result.Notes = append(result.Notes, "the server's last answer was "+r.client.Quote(result.Live.Result))
			return
		}
		r.setLive(result, r.client.Repeat(result.Live))
	}
}

// awaitUnanswered gives the calls that were recorded without an answer time to have their effect.
func (r *run) awaitUnanswered() {
	deadline := time.Now().Add(min(r.player.Timeout, lingerTime))
	for _, result := range r.results {
		wasSent := result.Problem == "" && result.Live != nil && result.Live.From == tape.Client
		if !wasSent || result.Recorded.Status != tape.NoAnswer {
			continue
		}
		if r.options.AwaitAll {
			_ = r.await(result, r.client.Deadline()) // the result has the problem
			continue
		}
		r.client.WaitFor(time.Until(deadline), result.Live.Ended)
		if r.client.Gone() && !result.Live.Status.IsAnswered() {
			result.Problem = Died
		}
	}
}
