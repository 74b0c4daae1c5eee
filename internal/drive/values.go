package drive

import (
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// toLive returns a recorded message with the live session's values and with its placeholders
// filled. That is one pass, so a live value that looks like a placeholder is never filled.
func (r *run) toLive(msg []byte) []byte {
	msg = r.comparer.Varying.Minted.Message(msg)
	table := r.comparer.Table
	for _, label := range labelsIn(msg) {
		placeholder := subst.Placeholder(label)
		value, isGiven := r.player.Fill[label]
		carried, isCarried := table.Lookup(placeholder)
		if isGiven && (!isCarried || carried == placeholder) {
			table.AddText(placeholder, value)
		}
	}
	return table.Message(msg)
}

// useRecordedKeys gives the questions in a live answer the keys that they have on the tape.
// Rules and later requests name those, and they are what an updated tape keeps.
func (r *run) useRecordedKeys(result *Result) {
	live := result.Live
	if mcp.InputRequests(live.Result) == nil {
		return
	}
	live.Result = r.comparer.Table.WithRecordedQuestions(result.Recorded.Result, live.Result)
	live.Answer.Msg = rawjson.Replace(live.Answer.Msg, live.Result, "result")
}

func labelsIn(msg []byte) []string {
	if !subst.HasPlaceholder(msg) {
		return nil
	}
	_, labels := subst.SplitAtPlaceholders(string(msg))
	return labels
}

// unfilled returns the labels of the recorded placeholders that are still in what is sent, each once.
func unfilled(recorded, sent []byte) []string {
	isSent := map[string]bool{}
	for _, label := range labelsIn(sent) {
		isSent[label] = true
	}
	var labels []string
	for _, label := range labelsIn(recorded) {
		if isSent[label] {
			labels = append(labels, label)
			delete(isSent, label)
		}
	}
	return labels
}

// withoutCut returns the messages that may be sent, and adds a result for each one that is cut.
// A cut cursor or carried id does no harm if the live one takes its place.
func (r *run) withoutCut(parts []tape.Part) []tape.Part {
	var whole []tape.Part
	for _, part := range parts {
		switch {
		case part.Line.Cut && compare.IsCut(part.Line, r.toLive(part.Msg)):
			r.withhold(r.addResult(callOf(part), nil), part.Line, CutMessage)
		case !r.cancelsCutCall(part):
			whole = append(whole, part)
		}
	}
	return whole
}

// callOf returns a request's call, or a stand-in for a notification.
func callOf(part tape.Part) *tape.Call {
	if part.Role == tape.Request {
		return part.Call
	}
	m := mcp.Parse(part.Msg)
	return &tape.Call{Session: part.Line.Session, From: tape.Client, Method: m.Method, Label: m.Label(), Request: part}
}

func (r *run) cancelsCutCall(part tape.Part) bool {
	about := r.byRecorded[part.Call]
	return part.Role == tape.Notification && about != nil && about.Problem == CutMessage
}

// withhold notes that the message on a line is kept from the server.
func (r *run) withhold(result *Result, line *tape.Line, problem Problem) {
	result.Problem = problem
	r.player.warnOfCut(r.file, line, result)
}
