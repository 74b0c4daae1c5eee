package input

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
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
	f := &File{Source: source, in: in, reader: in.Stdin, size: -1, Convert: newConverter(source.Name, in.Warn)}
	if source.Held != nil {
		f.reader = bytes.NewReader(*source.Held)
		f.size = 0 // it is in memory already, so bookmarks may keep its lines
		return f, nil
	}
	if source.Path == "" {
		return f, nil
	}
	file, err := os.Open(source.Path)
	if err != nil {
		return nil, err
	}
	f.file = file
	f.reader = file
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		f.size = info.Size()
		if in.Follow {
			f.reader = fileFollower{file}
		}
	}
	return f, nil
}

// eachFile opens the sources one at a time, and calls use with each.
func (in *Input) eachFile(sources []Source, use func(*File) error) error {
	for _, source := range sources {
		f, err := in.Open(source)
		if err != nil {
			return err
		}
		err = use(f)
		f.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// Close closes the file, after which its bookmarks cannot be loaded.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close()
	}
}

// Rewind starts the file anew, and reports whether that was possible.
func (f *File) Rewind() bool {
	if f.file == nil || f.IsLive() {
		return false
	}
	_, err := f.file.Seek(0, io.SeekStart)
	f.Convert = newConverter(f.Name, nil)
	return err == nil
}

// Warn passes a warning about the file to its Input.
func (f *File) Warn(err error) {
	if f.in.Warn != nil {
		f.in.Warn(err)
	}
}

// IsLive reports whether reading may have to wait for a writer.
func (f *File) IsLive() bool { return f.size < 0 || f.in.Follow }

// ReaderAt returns the file for bookmarks to read lines from again. It returns nil for a pipe
// or a small file, whose lines the bookmarks keep in memory.
func (f *File) ReaderAt() io.ReaderAt {
	mayGrow := f.size >= 0 && f.in.Follow
	if f.size > smallTape || mayGrow {
		return f.file
	}
	return nil
}

// Lines calls use with each line, whatever the selection.
func (f *File) Lines(use func(*tape.Line) error) error {
	reader := tape.NewReader(f.reader, f.Name)
	reader.Strict = f.in.Strict
	if f.in.Warn != nil {
		damage := &damageReport{file: f.Name, warn: f.in.Warn}
		defer damage.finish()
		reader.Warn = damage.add
	}
	reader.Convert = f.convert
	reader.KeepText = f.in.KeepText
	if f.in.OnDropped != nil {
		reader.Dropped = f.drop
	}
	var idleErr error
	if f.in.Idle != nil && f.IsLive() {
		reader.Idle = func() { idleErr = f.in.Idle() }
	}
	isOpenEnded := f.IsLive() && !f.isRedirectedFile()
	if f.in.Interrupted != nil && isOpenEnded {
		reader.Done = f.in.Interrupted()
	}
	atSessionEnd := false
	for line, err := range reader.Lines() {
		err = cmp.Or(err, idleErr)
		if err == nil {
			atSessionEnd = line.End != nil
			err = use(line)
		}
		if err != nil {
			return withCure(err)
		}
	}
	if f.in.OnLiveEnd != nil && isOpenEnded {
		f.in.OnLiveEnd(atSessionEnd)
	}
	return nil
}

func (f *File) convert(raw []byte) ([][]byte, bool) {
	lines, isKnown := f.Convert(raw)
	if isKnown || f.in.Intercept == nil {
		return lines, isKnown
	}
	return nil, f.in.Intercept(raw)
}

var errDropped = errors.New("not a line of a tape")

func (f *File) drop(number int, text []byte) {
	for _, piece := range piecesOfPageLine(text) {
		f.in.OnDropped(&tape.Line{Raw: piece, Number: number, Damage: errDropped})
	}
}

// isRedirectedFile reports whether this is stdin, and the shell has connected that to a regular file.
func (f *File) isRedirectedFile() bool { return f.file == nil && f.in.isStdinAFile() }

// A fileFollower waits at the end of a file while a recorder has it open.
type fileFollower struct{ file *os.File }

func (f fileFollower) Read(p []byte) (int, error) {
	recording := true
	for {
		// After the recorder has gone, one more read gets its last lines.
		n, err := f.file.Read(p)
		if !errors.Is(err, io.EOF) || !recording {
			return n, err
		}
		time.Sleep(50 * time.Millisecond)
		recording = fsutil.InUse(f.file.Name())
	}
}
