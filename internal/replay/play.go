package replay

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/replay/standin"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A playback plays what the server sent for one recorded call to one live request.
type playback struct {
	*Client
	live   request
	table  subst.Table // translates recorded paths to current ones
	start  time.Time
	routed map[string]string // change notifications sent, with the subscription they were recorded on
}

// newPlayback must be called with c.mu held.
func (c *Client) newPlayback(r request, from *session) *playback {
	p := &playback{Client: c, live: r, start: time.Now()}
	if from != nil && !c.usesRecordedPaths {
		p.table = c.server.pathsFor(from).Cautious()
	}
	return p
}

// play returns the response that plays a recording.
func (c *Client) play(r request, found match) *Response {
	recorded, err := found.entry.call.Load()
	if err != nil {
		return answerWith(c.miss(r, &miss{code: mcp.CodeInternal, why: err.Error()}))
	}
	use := Use{Outcome: Played, Request: r.Call, Recorded: recorded.N}
	if found.isRepeat {
		use.Outcome = Repeated
	}
	c.server.tell(use)
	if missed := lacksCapability(r, recorded); missed != nil {
		return answerWith(c.miss(r, missed))
	}
	during := found.entry.during()
	response := &Response{
		Streams:   len(during) > 0,
		Waits:     c.server.Timing || slices.ContainsFunc(during, event.isRequest),
		ErrorCode: mcp.ErrorCode(recorded.Error),
	}
	if isCut(recorded.Answer) {
		response.ErrorCode = mcp.CodeInternal
	} else if recorded.Answer.Line != nil {
		response.Recorded = recorded.Answer.Line.HTTP
	}
	p := c.newPlayback(r, found.entry.session)
	if lenient := c.server.pathsFor(found.entry.session); !p.table.IsIdentity() && lenient.Matches(recorded.Params) != nil {
		p.table = lenient // the call deals in paths
	}
	response.Play = func(ctx context.Context, send func([]byte)) {
		response.Crash = p.playCall(ctx, found, recorded, send)
	}
	return response
}

// playCall sends the events of a call, its answer, and the events that followed. A cancelled call gets no answer.
// With Timing it returns how the server crashed then, if it did.
func (p *playback) playCall(ctx context.Context, found match, recorded *tape.Call, send func([]byte)) *tape.End {
	played, err := p.playUntilAnswer(ctx, found, send)
	if err == nil && played != found.entry {
		recorded, err = played.call.Load()
	}
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		send(p.miss(p.live, &miss{code: mcp.CodeInvalidParams, why: err.Error()}))
		return nil
	}
	crashed := played.extras().crash
	switch {
	case !p.server.Timing || recorded.Answer.Line != nil:
		if !p.sleepUntil(ctx, recorded.Latency) {
			return nil
		}
		send(p.answerOf(recorded))
		p.playBetweenCalls(played.after())
	case crashed == nil:
		p.hang(ctx)
	}
	if p.server.Timing && crashed != nil && p.sleepUntil(ctx, crashed.delay) {
		return &crashed.End
	}
	return nil
}

// A position is one event of one recording.
type position struct {
	entry *entry
	index int // into entry.during()
}

func (at position) event() event { return at.entry.during()[at.index] }

// playUntilAnswer sends the events that came before the answer, and returns the recording to
// answer from. The client's replies may lead from found.entry to another of found.equals.
func (p *playback) playUntilAnswer(ctx context.Context, found match, send func([]byte)) (*entry, error) {
	var replies []mcp.Message
	at := position{entry: found.entry}
	for ; at.index < len(at.entry.during()); at.index++ {
		e := at.event()
		if !p.sleepUntil(ctx, e.delay) {
			return nil, ctx.Err()
		}
		if !e.isRequest() {
			p.notify(e, send)
			continue
		}
		reply, err := p.ask(ctx, e.request, send)
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
		at, err = p.followReplies(at, found.equals, replies)
		if err != nil {
			return nil, err
		}
	}
	return at.entry, nil
}

// playBetweenCalls sends events that belong to no call. It waits for no reply, since no answer depends on one.
func (p *playback) playBetweenCalls(events []event) {
	if len(events) == 0 {
		return
	}
	later := *p
	later.start = time.Now()
	play := func() {
		for _, e := range events {
			if p.server.Timing && !later.sleepUntil(p.ctx, e.delay) {
				return
			}
			switch {
			case e.closes != nil:
				later.closeListeners(e)
			case e.isRequest():
				later.askWithoutWaiting(e.request, p.push)
			default:
				later.notify(e, p.push)
			}
		}
	}
	if p.server.Timing {
		go play()
	} else {
		play()
	}
}

func (p *playback) answerOf(recorded *tape.Call) []byte {
	switch {
	case isCut(recorded.Answer):
		err := cutError(fmt.Sprintf("the answer to call %d", recorded.N), recorded.Answer)
		return p.miss(p.live, &miss{code: mcp.CodeInternal, why: err.Error()})
	case recorded.Answer.Msg == nil && recorded.Error != nil:
		// An HTTP error status came in place of an answer.
		return rawjson.Set(mcp.NewError(p.live.ID, 0, "", nil), recorded.Error, "error")
	case recorded.Answer.Msg == nil:
		why := fmt.Sprintf("call %d was recorded without an answer (%s)", recorded.N, recorded.Status)
		p.server.Warnf("%s: %s; --timing recorded replays a hang or a crash", p.live.Label, why)
		return mcp.NewError(p.live.ID, mcp.CodeInternal, "mcptape: "+why, nil)
	}
	answer := p.adapt(recorded.Answer.Msg, p.live.ID)
	if recorded.Method == mcp.Initialize {
		return negotiate(answer, recorded, p.live.profile.version)
	}
	return p.server.outputs.FitAnswer(answer, recorded, standin.Hidden{}, p.server.Warnf)
}

// adapt gives a recorded message the current paths, the id unless that is nil,
// and the jsonrpc field, which a hand-written tape may lack.
func (p *playback) adapt(msg, id []byte) []byte {
	msg = p.table.Message(msg)
	if id != nil {
		msg = rawjson.Set(msg, id, "id")
	}
	if !bytes.HasPrefix(msg, []byte(`{"jsonrpc"`)) && rawjson.Get(msg, "jsonrpc") == nil {
		msg = rawjson.Set(msg, []byte(`"2.0"`), "jsonrpc")
	}
	return msg
}

// sleepUntil waits until delay after the start, if delays are kept. It returns false if ctx has ended.
func (p *playback) sleepUntil(ctx context.Context, delay time.Duration) bool {
	if p.server.Timing {
		select {
		case <-time.After(time.Until(p.start.Add(delay))):
		case <-p.hurry:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
