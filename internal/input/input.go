// Package input turns a command's TAPE arguments into lines and calls. It is
// the one way in which commands read.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// Stdin is the TAPE argument for standard input.
const Stdin = "-"

// A Source is one tape to read.
type Source struct {
	Name string // as messages call it
	Path string // empty for stdin
}

// An Input says where tapes are found and how they are read.
type Input struct {
	Dir   func() (tape.Dir, error)
	Stdin io.Reader
	// Strict makes damage an error; otherwise it goes to Warn.
	Strict bool
	Warn   func(error)
	// Idle is called before waiting for input. An error from it ends the reading.
	Idle func() error
	// Follow reads on at the end of a file for as long as it is being recorded.
	Follow bool
	// Select, if set, keeps only the calls for which it is true.
	Select *filter.Expr
	// Interrupted, if set, is asked for a channel that ends a live input early.
	Interrupted func() <-chan struct{}
}

// Resolve finds each tape that refs name. With none it takes stdin, or the
// latest tape if stdin is a terminal.
func (in *Input) Resolve(refs []string) ([]Source, error) {
	if len(refs) == 0 {
		if refs = []string{Stdin}; term.IsTerminal(in.Stdin) {
			refs = []string{"latest"}
		}
	}
	sources := make([]Source, len(refs))
	for i, ref := range refs {
		var err error
		if sources[i], err = in.resolve(ref); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func (in *Input) resolve(ref string) (Source, error) {
	if ref == Stdin {
		return Source{Name: "stdin"}, nil
	}
	info, statErr := os.Stat(ref)
	if statErr == nil && !info.IsDir() {
		return Source{Name: ref, Path: ref}, nil
	}
	dir, err := in.Dir()
	if err != nil {
		return Source{}, err
	}
	// A folder named like a tape is often the server's own source.
	entry, err := dir.Find(ref)
	switch {
	case err == nil:
		return Source{Name: entry.Path, Path: entry.Path}, nil
	case !errors.Is(err, tape.ErrNotFound):
		return Source{}, err
	case statErr == nil:
		return Source{}, cli.Hint(fmt.Errorf("%s is a directory", ref), "name the tapes in it: %s/*.jsonl", strings.TrimRight(ref, "/"))
	case !errors.Is(statErr, fs.ErrNotExist):
		return Source{}, statErr
	}
	return Source{}, cli.Hint(err, "mcptape list shows the tapes in %s", dir)
}

// Keeps reports whether call passes the selection.
func (in *Input) Keeps(call *tape.Call) (bool, error) {
	if in.Select == nil {
		return true, nil
	}
	ok, err := in.Select.Match(call)
	if err != nil {
		return false, fmt.Errorf("call %d: %w", call.N, err)
	}
	return ok, nil
}
