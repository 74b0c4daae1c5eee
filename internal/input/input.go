// Package input turns a command's TAPE arguments into lines and calls. It is
// the one way in which commands read.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// Stdin is the TAPE argument for standard input.
const Stdin = "-"

// A Source is one tape to read.
type Source struct {
	Name string // as messages call it
	Path string // empty for stdin
	// InFolder means that the argument was the folder which holds it.
	InFolder bool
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
	// KeepText is as for tape.Reader.
	KeepText bool
	// Folders lets a folder stand for the files under it that may be tapes.
	Folders bool
	// Select keeps only the calls for which each expression is true.
	Select []*filter.Expr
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
	var sources []Source
	for _, ref := range refs {
		if found := in.inFolder(ref); found != nil {
			sources = append(sources, found...)
			continue
		}
		source, err := in.resolve(ref)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// IsTape reports whether ref names a tape.
func (in *Input) IsTape(ref string) bool {
	_, err := in.resolve(ref)
	return err == nil
}

func (in *Input) inFolder(ref string) (sources []Source) {
	if info, err := os.Stat(ref); !in.Folders || err != nil || !info.IsDir() {
		return nil
	}
	root := ref + string(filepath.Separator) // so that a link to a folder is followed
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		// A folder that cannot be read is listed, so that opening it says why.
		if err != nil || (!entry.IsDir() && strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".jsonl")) {
			sources = append(sources, Source{Name: path, Path: path, InFolder: true})
		}
		return nil
	})
	return sources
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
	case statErr == nil && in.Folders:
		return Source{}, fmt.Errorf("%s holds no .jsonl file", ref)
	case statErr == nil:
		return Source{}, term.Hint(fmt.Errorf("%s is a directory", ref), "name the tapes in it: %s/*.jsonl", strings.TrimRight(ref, "/"))
	case !errors.Is(statErr, fs.ErrNotExist):
		return Source{}, statErr
	}
	return Source{}, term.Hint(err, "mcptape list shows the tapes in %s", dir)
}

// Keeps reports whether call passes the selection.
func (in *Input) Keeps(call *tape.Call) (bool, error) {
	for _, expr := range in.Select {
		if ok, err := expr.Match(call); err != nil {
			return false, fmt.Errorf("call %d: %w", call.N, err)
		} else if !ok {
			return false, nil
		}
	}
	return true, nil
}
