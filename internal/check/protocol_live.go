package check

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// maxFaults is how many different protocol errors a run keeps, beyond one for each line of the tape.
const maxFaults = 1000

// A fault is a protocol error of the server's, or several that are worded alike and stand in one place.
type fault struct {
	lint.Fault
	wording string
	count   int
	// place is the recorded call whose answer was the fault or came next, or nil after the last answer.
	// A server decides that order alone, whereas what it writes after an answer races with the next request.
	place *tape.Call
	// after is the live request that was sent last, and isDuring means that it had not ended.
	after    *tape.Call
	isDuring bool
	// others are some faults in other words that are reported with this one.
	others []*fault
}

func newFault(found lint.Fault) *fault {
	const longestWorded = 1000
	text := found.Message
	if found.Part.Role == tape.Malformed {
		line := textOf(found.Part)
		text += string(line[:min(len(line), longestWorded)])
	}
	return &fault{Fault: found, wording: subst.Wording(text), count: 1}
}

// opening returns the kind of a fault with the first word of its line, which one statement of the server's keeps.
func (f *fault) opening() string {
	for word := range bytes.FieldsSeq(textOf(f.Part)) {
		if wording := subst.Wording(string(word)); strings.ContainsFunc(wording, unicode.IsLetter) {
			return f.Kind + wording
		}
	}
	return f.Kind
}

func textOf(part tape.Part) []byte {
	switch {
	case part.Msg != nil:
		return part.Msg
	case part.Line.Msg != nil:
		return part.Line.Msg
	}
	return part.Line.Text
}

// A protocolWatch collects the faults of a live run.
type protocolWatch struct {
	watcher *lint.Watcher
	// recordedOf has the recorded call for each live one, if the tape has its answer.
	recordedOf  map[*tape.Call]*tape.Call
	isOnTape    map[*tape.Call]bool
	lastRequest *tape.Call
	// wasUnwatched means that the server's last message was an answer that the tape says nothing of.
	wasUnwatched bool

	faults   []*fault
	unplaced map[spot]*fault // by wording, and the request that they came after
	room     int
	dropped  int
}

// watchProtocol returns a watch of the run that will be played with options.
func watchProtocol(session *input.Session, options *drive.Options) *protocolWatch {
	w := &protocolWatch{
		recordedOf: map[*tape.Call]*tape.Call{},
		isOnTape:   map[*tape.Call]bool{},
		unplaced:   map[spot]*fault{},
		room:       maxFaults + len(session.Lines),
	}
	w.watcher = lint.NewWatcher(w.found)
	options.OnParts = w.add
	options.OnSend = func(recorded, live *tape.Call) {
		w.isOnTape[live] = true
		if recorded.Answer.Line != nil {
			w.recordedOf[live] = recorded
		}
	}
	return w
}

func (w *protocolWatch) add(line *tape.Line, parts []tape.Part) {
	if line.From == tape.Server && line.Omitted != mcp.MissingNewline {
		isUnwatched := func(part tape.Part) bool { return answersClient(part) && w.recordedOf[part.Call] == nil }
		w.wasUnwatched = slices.ContainsFunc(parts, isUnwatched)
	}
	if line.From == tape.Server && w.wasUnwatched {
		return
	}
	w.watcher.Add(line, parts)
	for _, part := range parts {
		switch {
		case line.From == tape.Client && part.Role == tape.Request:
			w.lastRequest = part.Call
		case answersClient(part):
			for _, f := range w.unplaced {
				f.place = w.recordedOf[part.Call]
			}
			clear(w.unplaced)
		}
	}
}

func answersClient(part tape.Part) bool {
	return part.Role == tape.Answer && part.Call != nil && part.Call.From == tape.Client && part.Call.Request.Line != nil
}

func (w *protocolWatch) found(found lint.Fault) {
	f := newFault(found)
	f.after = w.lastRequest
	f.isDuring = f.after != nil && !f.after.Ended()
	isAnswer := answersClient(found.Part)
	isForOwnRequest := f.isDuring && !w.isOnTape[f.after] && !mcp.IsHandshake(f.after.Method)
	key := spot{f.wording, f.after}
	earlier := w.unplaced[key]
	switch {
	case isForOwnRequest && !isAnswer:
		// The tape cannot show what the server does for a request that it lacks.
	case earlier != nil && !isAnswer:
		earlier.count++
	case len(w.faults) == w.room:
		w.dropped++
	case isAnswer:
		f.place = w.recordedOf[found.Part.Call]
		w.faults = append(w.faults, f)
	default:
		w.unplaced[key] = f
		w.faults = append(w.faults, f)
	}
}
