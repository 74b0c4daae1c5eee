package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/tape"
)

// A stableGroup puts messages in an order that does not depend on timing.
// It collects the calls that overlap, and gives out their requests before their answers.
type stableGroup struct {
	out []tape.Part // in their final order

	openings   [][]tape.Part       // all that each session had before it joined this group
	strayText  []tape.Part         // output that is not a message
	fromClient []tape.Part         // requests, and notifications that belong to no call
	inFlight   map[*tape.Call]bool // the client's calls that have not ended
	endedCalls []*tape.Call        // those that have, and whose answers are not written yet
	standalone []tape.Part         // other messages that are not written as part of a call

	// unanswered holds the calls that were written without an answer, and may still get messages.
	unanswered map[*tape.Call]bool
}

func newStableGroup() *stableGroup {
	return &stableGroup{inFlight: map[*tape.Call]bool{}, unanswered: map[*tape.Call]bool{}}
}

// takeOver goes on with the messages of a session that had a group of its own.
func (g *stableGroup) takeOver(own *stableGroup) {
	own.flush()
	if len(own.out) > 0 {
		g.openings = append(g.openings, own.out)
	}
	maps.Copy(g.inFlight, own.inFlight)
	maps.Copy(g.unanswered, own.unanswered)
}

// addBeforeCalls puts a line such as a rule before the calls that are collected, and after its session's header.
func (g *stableGroup) addBeforeCalls(line *tape.Line) {
	g.giveOutOpenings()
	g.out = append(g.out, tape.Part{Line: line})
}

func (g *stableGroup) giveOutOpenings() {
	slices.SortStableFunc(g.openings, func(a, b []tape.Part) int { return byServer(a[0], b[0]) })
	g.out = append(g.out, slices.Concat(g.openings...)...)
	g.openings = nil
}

// add puts a message in the current group. It skips the answers and related messages
// of the group's calls, because flush gets those from the calls.
func (g *stableGroup) add(part tape.Part) {
	fromClient := part.Line.From == tape.Client
	switch {
	case fromClient && part.Role == tape.Request:
		g.fromClient = append(g.fromClient, part)
		g.inFlight[part.Call] = true
		if part.Call.Ended() { // by a later message of the same batch
			g.noteEnd(part.Call)
		}
	case fromClient && part.Call == nil:
		// A notification must stay after what it may react to, as initialized follows the answer to initialize.
		if len(g.endedCalls) > 0 || len(g.standalone) > 0 {
			g.flushUnlessAllInFlight()
		}
		g.fromClient = append(g.fromClient, part)
	case !g.willWrite(part.Call):
		g.standalone = append(g.standalone, part)
	}
}

// willWrite reports whether flush will get a new message of call from the call itself.
func (g *stableGroup) willWrite(call *tape.Call) bool {
	if call == nil || g.unanswered[call] || call.Request.Line == nil {
		return false
	}
	// The server's request is written with the client's call that it is part of, if there is one.
	return call.From == tape.Client || call.Parent != 0
}

func (g *stableGroup) noteEnd(call *tape.Call) {
	if g.inFlight[call] {
		delete(g.inFlight, call)
		g.endedCalls = append(g.endedCalls, call)
	}
}

// flushUnlessAllInFlight keeps the group open while none of its calls has ended: the next request overlaps them all.
func (g *stableGroup) flushUnlessAllInFlight() {
	if len(g.inFlight) == 0 || len(g.endedCalls) > 0 {
		g.flush()
	}
}

// appendAfterRequest appends what follows a call's request: its related messages, then its answer.
func (g *stableGroup) appendAfterRequest(parts []tape.Part, call *tape.Call) []tape.Part {
	for _, part := range call.Related {
		parts = append(parts, part)
		if part.Role == tape.Request {
			parts = g.appendAfterRequest(parts, part.Call)
		}
	}
	if call.Answer.Line == nil {
		g.unanswered[call] = true
		return parts
	}
	return append(parts, call.Answer)
}

// flush gives out the requests so far and then, in the same order, the rest of each call that has ended.
// Requests to different servers are sorted by name, since which of them was first is a race.
func (g *stableGroup) flush() {
	slices.SortStableFunc(g.fromClient, byServer)
	slices.SortFunc(g.endedCalls, func(a, b *tape.Call) int { return cmp.Or(byServer(a.Request, b.Request), a.N-b.N) })

	g.giveOutOpenings()
	g.out = append(g.out, g.strayText...)
	g.out = append(g.out, g.fromClient...)
	for _, call := range g.endedCalls {
		g.out = g.appendAfterRequest(g.out, call)
	}
	g.out = append(g.out, g.standalone...)

	g.strayText = nil
	g.fromClient = nil
	g.endedCalls = nil
	g.standalone = nil
}

func byServer(a, b tape.Part) int {
	return strings.Compare(a.Line.Session.Name(), b.Line.Session.Name())
}
