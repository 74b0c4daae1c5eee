package check

import (
	"cmp"
	"slices"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// A faultReader finds the protocol errors of a recorded session, and their places.
type faultReader struct {
	faults   []*known
	unplaced []*known
	answered []*tape.Call // in order
	// inFlight counts the calls whose answer is yet to come.
	inFlight int
	overlaps bool
}

func readFaults(session *input.Session) []*known {
	partsOf := map[*tape.Line][]tape.Part{}
	for _, part := range session.Parts {
		partsOf[part.Line] = append(partsOf[part.Line], part)
	}
	lines := slices.DeleteFunc(slices.Clone(session.Lines), func(line *tape.Line) bool { return line.From == "" })
	isTimed := !slices.ContainsFunc(lines, func(line *tape.Line) bool { return line.Time.IsZero() })
	if isTimed {
		slices.SortStableFunc(lines, func(a, b *tape.Line) int { return a.Time.Compare(b.Time) })
	}

	r := &faultReader{}
	watcher := lint.NewWatcher(func(found lint.Fault) { r.found(found, isTimed) })
	for _, line := range lines {
		watcher.Add(line, partsOf[line])
		for _, part := range partsOf[line] {
			r.follow(part)
		}
	}
	r.setNearby(isTimed)
	return r.faults
}

func (r *faultReader) found(found lint.Fault, isTimed bool) {
	f := &known{fault: newFault(found)}
	r.faults = append(r.faults, f)
	if answersClient(found.Part) {
		f.place = found.Part.Call
		return
	}
	f.isIdle = isTimed && r.inFlight == 0
	f.floats = f.isIdle
	r.unplaced = append(r.unplaced, f)
}

func (r *faultReader) follow(part tape.Part) {
	fromClient := part.Line.From == tape.Client
	switch {
	case fromClient && part.Role == tape.Request && part.Call.Answer.Line != nil:
		r.inFlight++
		r.overlaps = r.overlaps || r.inFlight > 1
	case fromClient && len(r.unplaced) > 0 && mcp.Parse(part.Msg).Method == mcp.Initialized:
		r.letUnplacedFloat()
	case answersClient(part):
		if mcp.IsHandshake(part.Call.Method) {
			r.letUnplacedFloat()
		}
		for _, f := range r.unplaced {
			f.place = part.Call
		}
		r.unplaced = nil
		r.inFlight--
		r.answered = append(r.answered, part.Call)
	}
}

// letUnplacedFloat is for what a server writes as it starts, which may come later in another run.
func (r *faultReader) letUnplacedFloat() {
	for _, f := range r.unplaced {
		f.floats = true
	}
}

// setNearby undoes the order of a stable tape, which has text before the request
// that it came after, and a message that belongs to no call after the next answer.
func (r *faultReader) setNearby(isTimed bool) {
	next, previous := map[*tape.Call]*tape.Call{}, map[*tape.Call]*tape.Call{}
	places := slices.Concat(r.answered, []*tape.Call{nil})
	for i, place := range places[1:] {
		next[places[i]] = place
		previous[place] = places[i]
	}
	for _, f := range r.faults {
		f.floats = f.floats || r.overlaps
		f.nearby = f.place
		switch {
		case isTimed:
		case f.Part.Line.Msg == nil:
			f.nearby = next[f.place]
		case f.Part.Call == nil || f.Part.Call.Request.Line == nil:
			f.nearby = cmp.Or(previous[f.place], f.place)
		}
	}
}
