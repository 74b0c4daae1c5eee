package replay

import (
	"errors"
	"fmt"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

// Load indexes a tape. The file must stay open while the Server is in use.
func Load(f *input.File, options Options) (*Server, error) {
	l := newLoader(options, f.ReaderAt())
	if err := f.Read(l.handler()); err != nil {
		return nil, err
	}
	if options.Server != "" && !l.all.IsRecordedName(options.Server) {
		// It may be the name that a server gives itself, which shows only once its session has begun.
		places, err := l.all.Find(options.Server, f.Name)
		if err != nil {
			return nil, err
		}
		if !f.Rewind() {
			return nil, fmt.Errorf("%s: in a pipe, --server finds only the name that a session was recorded under", f.Name)
		}
		l = newLoader(options, f.ReaderAt())
		l.places = places
		if err := f.Read(l.handler()); err != nil {
			return nil, err
		}
	}
	if l.count == 0 {
		return nil, l.noCallsError(f.Name)
	}
	if doubt := l.picked.Doubt(f.Name); doubt != nil && options.Server == "" {
		f.Warn(doubt)
	}
	return l.finish(f.Name)
}

// LoadTape indexes the sessions of a tape in memory that were recorded as Options.Server. They may have no call.
func LoadTape(t *input.Tape, options Options) (*Server, error) {
	l := newLoader(options, nil)
	if err := input.Replay(t.Lines, l.handler()); err != nil {
		return nil, err
	}
	if l.count == 0 && l.omitted != nil {
		return nil, l.noCallsError(t.Name)
	}
	return l.finish(t.Name)
}

func (l *loader) noCallsError(file string) error {
	if l.omitted != nil {
		return input.OmittedError(file, l.omitted)
	}
	return &tape.Error{File: file, Err: errors.New("the tape has no calls to replay")}
}

// handler gives the loader the sessions of the server that is wanted.
func (l *loader) handler() input.Handler {
	ifPicked := func(add func(*tape.Call) error) func(*tape.Call) error {
		return func(call *tape.Call) error {
			if !l.picks(call.Session) {
				l.all.Note(call)
				return nil
			}
			l.picked.Note(call)
			return add(call)
		}
	}
	addLine := func(line *tape.Line, parts []tape.Part) error {
		if line.Session != nil && l.picks(line.Session) {
			l.addLine(line, parts)
		}
		return nil
	}
	return input.Handler{KeepRelated: true, Line: addLine, Call: ifPicked(l.addCall), Dropped: ifPicked(l.addDropped)}
}

func (l *loader) picks(session *tape.Session) bool {
	if l.Server == "" {
		return true
	}
	place := l.all.PlaceOf(session)
	if l.places != nil {
		return place < len(l.places) && l.places[place]
	}
	return session.Name() == l.Server
}
