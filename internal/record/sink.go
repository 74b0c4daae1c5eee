package record

import (
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/tape"
)

// A Sink is where a recording's lines go. Until it is open, they go nowhere.
type Sink struct {
	// Out, if set, gets the lines. Otherwise they are added to the file at Path, or make a new tape in Dir.
	Out     io.Writer
	Path    string
	Dir     func() (tape.Dir, error)
	Name    string
	Discard bool
	// Shared are the tapes of a run, which get each line too. Other recorders add to them at the same time.
	Shared []string
	// Copy, if set, gets each line too, and must not block.
	Copy  io.Writer
	Warnf func(format string, args ...any)

	// ID is the tape's id. If it is empty, Open sets it.
	ID string

	file   *os.File
	shared []*os.File
}

// Open opens the sink.
func (s *Sink) Open() error {
	s.ID = cmp.Or(s.ID, tape.NewID())
	for _, path := range s.Shared {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		s.shared = append(s.shared, file)
	}
	switch {
	case s.Discard, s.Out != nil:
		return nil
	case s.Path != "":
		return s.openFile()
	}
	return s.openInDir()
}

// openFile falls back on the tape directory if the file is sound but cannot take lines, so that no traffic is lost.
func (s *Sink) openFile() error {
	file, hadContent, err := fsutil.Append(s.Path, 0o600)
	if errors.Is(err, fsutil.ErrBeingReplaced) || errors.Is(err, fsutil.ErrNotPlain) {
		if s.openInDir() == nil {
			s.Warnf("%v; recording to %s instead", err, s.file.Name())
			return nil
		}
	}
	if err != nil {
		return err
	}
	if hadContent {
		s.Warnf("adding a session to %s, which already has content", s.Path)
	}
	s.file = file
	s.Out = file
	return nil
}

func (s *Sink) openInDir() error {
	dir, err := s.Dir()
	if err != nil {
		return err
	}
	file, err := dir.Create(s.Name, s.ID, time.Now())
	if err != nil {
		return err
	}
	s.file = file
	s.Out = file
	return nil
}

func (s *Sink) Write(line []byte) (int, error) {
	if s.Copy != nil {
		_, _ = s.Copy.Write(line)
	}
	for _, file := range s.shared {
		if _, err := file.Write(line); err != nil {
			return 0, err
		}
	}
	if s.Out == nil {
		return len(line), nil
	}
	return s.Out.Write(line)
}

// SayWhere tells the user where a new tape is.
func (s *Sink) SayWhere() {
	if s.file != nil {
		s.Warnf("recorded %s as %s, id %s", s.file.Name(), s.Name, s.ID)
	}
}

// Close ends the recording.
func (s *Sink) Close() {
	if s.file != nil {
		_ = s.file.Close() // each line was written, and checked, on its own
	}
	for _, file := range s.shared {
		_ = file.Close()
	}
}
