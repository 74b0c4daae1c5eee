package record

import (
	"io"
	"os"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/tape"
)

// A Sink is where a recording's lines go. Until it is open, they go nowhere.
type Sink struct {
	// Path is a file, "-" for Stdout, or "" for a new tape in Dir.
	Path   string
	Stdout io.Writer
	Dir    func() (tape.Dir, error)
	Name   string
	// Replace puts the file in place only on Commit; otherwise lines are added to it.
	Replace bool
	Discard bool
	// Copy, if set, gets each line too, and must not block.
	Copy  io.Writer
	Warnf func(format string, args ...any)

	// ID is the tape's id, set by Open.
	ID string

	out         io.Writer
	file        *os.File
	replacement *fsutil.Replacement
}

// Open opens the sink.
func (s *Sink) Open() (err error) {
	s.ID = tape.NewID()
	switch {
	case s.Discard:
	case s.Path == "-":
		s.out = s.Stdout
	case s.Path != "" && s.Replace:
		s.replacement, err = fsutil.Replace(s.Path, 0o666)
		if err == nil {
			s.out = s.replacement
		}
	case s.Path != "":
		var hadContent bool
		s.file, hadContent, err = fsutil.Append(s.Path, 0o600)
		if hadContent {
			s.Warnf("adding a session to %s, which already has content", s.Path)
		}
	default:
		var dir tape.Dir
		dir, err = s.Dir()
		if err == nil {
			s.file, err = dir.Create(s.Name, s.ID, time.Now())
		}
	}
	if s.file != nil {
		s.out = s.file
	}
	return err
}

func (s *Sink) Write(line []byte) (int, error) {
	if s.Copy != nil {
		_, _ = s.Copy.Write(line)
	}
	if s.out == nil {
		return len(line), nil
	}
	return s.out.Write(line)
}

// Commit puts a replaced file in place, or says where a new tape is.
func (s *Sink) Commit() error {
	if s.replacement != nil {
		return s.replacement.Commit()
	}
	if s.file != nil {
		s.Warnf("recorded %s as %s, id %s", s.file.Name(), s.Name, s.ID)
	}
	return nil
}

// Close ends the recording. A replacement that was not committed is dropped.
func (s *Sink) Close() {
	if s.replacement != nil {
		s.replacement.Discard()
	}
	if s.file != nil {
		_ = s.file.Close() // each line was written, and checked, on its own
	}
}
