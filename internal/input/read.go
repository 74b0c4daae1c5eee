package input

import "github.com/mcptape/mcptape/tape"

// A Handler has the callbacks for reading a tape. Any of them may be nil.
type Handler struct {
	// File gets each source before its lines.
	File func(*File)
	// Line gets each line with its messages, before the calls that it ends.
	Line func(*tape.Line, []tape.Part) error
	// Call gets each call when it ends, if it passes the selection; Dropped gets the others.
	Call, Dropped func(*tape.Call) error
	// Settled is called after each line, once the callbacks for that line have run.
	Settled func() error
	// KeepRelated fills Call.Related.
	KeepRelated bool
}

// Read reads the sources one after the other, numbering calls as if cat had joined them.
func (in *Input) Read(sources []Source, h Handler) error {
	return in.eachFile(sources, in.newDispatcher(h).readFile)
}

// Read is Input.Read for a file that stays open.
func (f *File) Read(h Handler) error { return f.in.newDispatcher(h).readFile(f) }

// Replay runs h over lines that are already in memory.
func Replay(lines []*tape.Line, h Handler) error {
	d := new(Input).newDispatcher(h)
	for _, line := range lines {
		if err := d.addLine(line); err != nil {
			return err
		}
	}
	return d.finish()
}

// A dispatcher pairs lines into calls, and runs a Handler's callbacks.
type dispatcher struct {
	Handler
	in     *Input
	pairer tape.Pairer
	ended  []*tape.Call // the calls that the current line ended
}

func (in *Input) newDispatcher(h Handler) *dispatcher {
	d := &dispatcher{Handler: h, in: in}
	d.pairer.KeepRelated = h.KeepRelated
	d.pairer.OnEnd = func(call *tape.Call) { d.ended = append(d.ended, call) }
	return d
}

func (d *dispatcher) readFile(f *File) error {
	if d.File != nil {
		d.File(f)
	}
	if err := f.Lines(d.addLine); err != nil {
		return err
	}
	return d.finish()
}

func (d *dispatcher) addLine(line *tape.Line) error {
	parts := d.pairer.Add(line)
	if d.Line != nil {
		if err := d.Line(line, parts); err != nil {
			return err
		}
	}
	return d.deliverEnded()
}

// finish ends the calls that are still in flight at the end of a tape.
func (d *dispatcher) finish() error {
	d.pairer.Close()
	return d.deliverEnded()
}

func (d *dispatcher) deliverEnded() error {
	for _, call := range d.ended {
		if err := d.deliver(call); err != nil {
			return err
		}
	}
	clear(d.ended)
	d.ended = d.ended[:0]
	if d.Settled != nil {
		return d.Settled()
	}
	return nil
}

func (d *dispatcher) deliver(call *tape.Call) error {
	kept, err := d.in.Keeps(call)
	switch {
	case err != nil:
		return err
	case kept && d.Call != nil:
		return d.Call(call)
	case !kept && d.Dropped != nil:
		return d.Dropped(call)
	}
	return nil
}
