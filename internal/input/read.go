package input

import (
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// smallTape is the size up to which a tape's lines are simply kept in memory.
const smallTape = 8 << 20

// A File is an open Source.
type File struct {
	Source
	in     *Input
	reader io.Reader
	file   *os.File // nil for stdin
	size   int64    // or -1 for a pipe or device
	// Convert reads other tools' formats, and may be replaced.
	Convert func(raw []byte) ([][]byte, bool)
}

// Open opens a source. The caller must close it.
func (in *Input) Open(source Source) (*File, error) {
	f := &File{Source: source, in: in, reader: in.Stdin, size: -1, Convert: newConverter()}
	if source.Path == "" {
		return f, nil
	}
	var err error
	if f.file, err = os.Open(source.Path); err != nil {
		return nil, err
	}
	f.reader = f.file
	if info, err := f.file.Stat(); err == nil && info.Mode().IsRegular() {
		if f.size = info.Size(); in.Follow {
			f.reader = follower{f.file}
		}
	}
	return f, nil
}

// Close closes the file, after which its bookmarks cannot be loaded.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close()
	}
}

// IsLive reports whether reading may have to wait for a writer.
func (f *File) IsLive() bool { return f.size < 0 || f.in.Follow }

// Shelf returns what bookmarks should point into, or nil if they should keep copies.
func (f *File) Shelf() io.ReaderAt {
	if f.size > smallTape || (f.size >= 0 && f.in.Follow) {
		return f.file
	}
	return nil
}

// Lines calls use with each line, whatever the selection.
func (f *File) Lines(use func(*tape.Line) error) error {
	reader := tape.NewReader(f.reader, f.Name)
	reader.Strict, reader.Warn, reader.Convert = f.in.Strict, f.in.Warn, f.Convert
	reader.KeepText = f.in.KeepText
	var idleErr error
	if f.in.Idle != nil && f.IsLive() {
		reader.Idle = func() { idleErr = f.in.Idle() }
	}
	if f.in.Interrupted != nil && f.IsLive() {
		reader.Done = f.in.Interrupted()
	}
	for line, err := range reader.Lines() {
		if err = cmp.Or(err, idleErr); err == nil {
			err = use(line)
		}
		if errors.Is(err, tape.ErrBareMessages) {
			return term.Hint(err, "to get a tape from record on stdout, add -o -")
		} else if err != nil {
			return err
		}
	}
	return nil
}

// A Handler is told of what is read. Any of its functions may be nil.
type Handler struct {
	// File gets each source before its lines.
	File func(*File)
	// Line gets each line with its messages, before the calls that it ends.
	Line func(*tape.Line, []tape.Part) error
	// Call gets each call when it ends, if it passes the selection; Dropped gets the others.
	Call, Dropped func(*tape.Call) error
	// Settled is called when all that a line has ended has been told.
	Settled func() error
	// KeepRelated fills Call.Related.
	KeepRelated bool
}

// Read reads the sources one after the other, numbering calls as if cat had joined them.
func (in *Input) Read(sources []Source, h Handler) error {
	p := in.newPairing(h)
	for _, source := range sources {
		f, err := in.Open(source)
		if err != nil {
			return err
		}
		err = p.read(f)
		f.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// Read is Input.Read for a file that stays open.
func (f *File) Read(h Handler) error { return f.in.newPairing(h).read(f) }

type pairing struct {
	Handler
	in     *Input
	pairer tape.Pairer
	ended  []*tape.Call
}

func (in *Input) newPairing(h Handler) *pairing {
	p := &pairing{Handler: h, in: in}
	p.pairer = tape.Pairer{KeepRelated: h.KeepRelated, OnEnd: func(call *tape.Call) { p.ended = append(p.ended, call) }}
	return p
}

func (p *pairing) read(f *File) error {
	if p.File != nil {
		p.File(f)
	}
	if err := f.Lines(p.add); err != nil {
		return err
	}
	p.pairer.Close()
	return p.deliver()
}

// Replay tells h of lines that have been read before.
func Replay(lines []*tape.Line, h Handler) error {
	p := new(Input).newPairing(h)
	for _, line := range lines {
		if err := p.add(line); err != nil {
			return err
		}
	}
	p.pairer.Close()
	return p.deliver()
}

func (p *pairing) add(line *tape.Line) error {
	if parts := p.pairer.Add(line); p.Line != nil {
		if err := p.Line(line, parts); err != nil {
			return err
		}
	}
	return p.deliver()
}

func (p *pairing) deliver() error {
	for _, call := range p.ended {
		kept, err := p.in.Keeps(call)
		switch {
		case err != nil:
		case kept && p.Call != nil:
			err = p.Call(call)
		case !kept && p.Dropped != nil:
			err = p.Dropped(call)
		}
		if err != nil {
			return err
		}
	}
	clear(p.ended)
	if p.ended = p.ended[:0]; p.Settled != nil {
		return p.Settled()
	}
	return nil
}

// A follower waits at the end of a file while a recorder has it open.
type follower struct{ file *os.File }

func (f follower) Read(p []byte) (int, error) {
	for recording := true; ; recording = fsutil.InUse(f.file.Name()) {
		if n, err := f.file.Read(p); !errors.Is(err, io.EOF) || !recording {
			return n, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
