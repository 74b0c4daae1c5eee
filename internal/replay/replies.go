package replay

import (
	"fmt"
	"slices"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// followReplies returns where to go on after the client's latest reply. If the user accepted in one
// recording of a call and declined in another, a client that declines is moved to the second.
func (p *playback) followReplies(at position, equals []group, replies []mcp.Message) (position, error) {
	if index, ok := p.findReplies(at.entry, replies); ok {
		return position{at.entry, index}, nil
	}
	for _, e := range p.server.mayHaveReplies(equals, replies) {
		if index, ok := p.findReplies(e, replies); ok {
			return position{e, index}, nil
		}
	}
	return at, p.checkReply(at, replies[len(replies)-1])
}

// A replyIndex finds the recordings of one request by the replies that the client gave in them.
type replyIndex struct {
	byReplies map[uint64]group // by the hash of their first reply, of their first two, and so on
	// vague are those whose replies may equal others, through a placeholder or a rule.
	vague group
}

// mayHaveReplies returns the recordings that are worth comparing with some replies, in recorded order.
func (s *Server) mayHaveReplies(equals []group, replies []mcp.Message) (recordings group) {
	var key uint64
	for _, reply := range replies {
		key = hashReply(key, reply.Result, reply.Error)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range equals {
		p := s.poolOf(g)
		if p.replies == nil {
			p.replies = indexReplies(g)
		}
		recordings = slices.Concat(recordings, p.replies.byReplies[key], p.replies.vague)
	}
	slices.SortFunc(recordings, byRecordedOrder)
	return recordings
}

// hashReply adds a reply to the hash of those before it. Like params, a reply is hashed without its _meta.
func hashReply(before uint64, result, failure []byte) uint64 {
	return hashPair(before, hashPair(compare.NewRequest(result).Hash(), compare.NewRequest(failure).Hash()))
}

func indexReplies(g group) *replyIndex {
	type conversation struct {
		rules   *filter.Rules
		dir     *directory
		replies uint64
	}
	index := &replyIndex{byReplies: map[uint64]group{}}
	seen := map[conversation]bool{} // of equal ones, the first is always found first
	for _, e := range g {
		asked := e.serverRequests()
		key := conversation{rules: e.session.rules, dir: e.session.dir}
		for _, call := range asked {
			key.replies = hashPair(key.replies, hashPair(rawjson.Hash(call.Result), rawjson.Hash(call.Error)))
		}
		if !seen[key] {
			seen[key] = true
			index.add(e, asked)
		}
	}
	return index
}

func (x *replyIndex) add(e *entry, asked []*tape.Call) {
	comparer := e.session.comparer()
	isVague := func(call *tape.Call) bool {
		hasPattern := subst.HasPlaceholder(call.Answer.Msg) || subst.MayBeCut(call.Answer.Msg)
		return hasPattern || !slices.Equal(comparer.Translate(call).Result, call.Result)
	}
	if !comparer.Rules.IsZero() || slices.ContainsFunc(asked, isVague) {
		x.vague = append(x.vague, e)
		return
	}
	var key uint64
	for _, call := range asked {
		if decidesAnswer(call) {
			key = hashReply(key, call.Result, call.Error)
		} else {
			key = hashReply(key, nil, nil) // nothing waits for the live reply
		}
		x.byReplies[key] = append(x.byReplies[key], e)
	}
}

func (e *entry) serverRequests() (asked []*tape.Call) {
	for _, sent := range e.during() {
		if sent.isRequest() {
			asked = append(asked, sent.request)
		}
	}
	return asked
}

// findReplies reports whether a recording starts with these replies,
// and returns the index of the request that got the last of them.
func (p *playback) findReplies(recording *entry, replies []mcp.Message) (index int, ok bool) {
	matched := 0
	for i, e := range recording.during() {
		if !e.isRequest() {
			continue
		}
		if len(p.replyChanges(recording, e.request, replies[matched])) > 0 {
			return 0, false
		}
		matched++
		if matched == len(replies) {
			return i, true
		}
	}
	return 0, false
}

// checkReply returns an error if a reply differs from the recorded one so that the recorded answer would be wrong.
func (p *playback) checkReply(at position, reply mcp.Message) error {
	asked := at.event().request
	changes := p.replyChanges(at.entry, asked, reply)
	if len(changes) == 0 {
		return nil // only an earlier reply differed, and that was allowed
	}
	err := fmt.Errorf("the reply to %s differs from the recorded one at %s", asked.Method, changes[0].Path)
	// A model never says the same twice, but a person who declines must not be told that it was done.
	sameOutcome := (reply.Error == nil) == (asked.Error == nil)
	if asked.Method == mcp.Sample && sameOutcome && !p.server.Strict {
		p.server.Warnf("%s: %s; answering as recorded", p.live.Label, err.Error())
		return nil
	}
	return err
}

func (p *playback) replyChanges(e *entry, asked *tape.Call, reply mcp.Message) []compare.Change {
	if reply.Raw == nil && !decidesAnswer(asked) {
		return nil
	}
	live := *asked
	live.Result = reply.Result
	live.Error = reply.Error
	changes, err := e.session.comparer().Answers(asked, &live)
	if err != nil {
		p.server.Warnf("%v", err)
		return []compare.Change{{Path: compare.Path{"result"}}}
	}
	return changes
}
