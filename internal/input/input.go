// Package input turns a command's TAPE arguments into lines and calls. Every
// command reads through it, so they all accept the same references and formats.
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
	Name string // for error messages
	Path string // empty for stdin
	// InFolder means that the tape was found by searching a folder.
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
	// Follow waits for more at the end of a file for as long as it is being recorded.
	Follow bool
	// KeepText is as for tape.Reader.
	KeepText bool
	// Folders accepts a folder as an argument, meaning the .jsonl and .jsonl.gz files under it.
	Folders bool
	// Select keeps only the calls for which each expression is true.
	Select []*filter.Expr
	// Interrupted, if set, returns a channel that is closed to end a live input early.
	Interrupted func() <-chan struct{}
	// OnLiveEnd, if set, is called after such an input. It is whole if its last line ended a session.
	OnLiveEnd func(isWhole bool)
}

// Resolve finds each tape that refs name. With none it takes stdin, or the
// latest tape if stdin is a terminal.
func (in *Input) Resolve(refs []string) ([]Source, error) {
	if len(refs) == 0 {
		refs = []string{Stdin}
		if term.IsTerminal(in.Stdin) {
			refs = []string{"latest"}
		}
	}
	var sources []Source
	for _, ref := range refs {
		if found := in.tapesInFolder(ref); found != nil {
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

// tapesInFolder returns the files under ref that may be tapes, or nil if ref is not a folder to search.
func (in *Input) tapesInFolder(ref string) []Source {
	if !in.Folders {
		return nil
	}
	if info, err := os.Stat(ref); err != nil || !info.IsDir() {
		return nil
	}
	var sources []Source
	root := ref + string(filepath.Separator) // so that a link to a folder is followed
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		source := Source{Name: path, Path: path, InFolder: true}
		switch {
		case err != nil:
			// A folder that cannot be read is listed, so that opening it says why.
			sources = append(sources, source)
		case entry.IsDir():
			if path != root && isSkippedFolder(entry.Name()) {
				return fs.SkipDir
			}
		case strings.HasSuffix(path, ".jsonl"), strings.HasSuffix(path, ".jsonl.gz"):
			sources = append(sources, source)
		}
		return nil
	})
	return sources
}

func isSkippedFolder(name string) bool { return name == "node_modules" || strings.HasPrefix(name, ".") }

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
	// A tape's name wins over a folder with that name, which is often the server's source code.
	entry, err := dir.Find(ref)
	switch {
	case err == nil:
		return Source{Name: entry.Path, Path: entry.Path}, nil
	case !errors.Is(err, tape.ErrNotFound):
		return Source{}, err
	case statErr == nil && in.Folders:
		return Source{}, fmt.Errorf("%s holds no .jsonl file", ref)
	case statErr == nil:
		folder := strings.TrimRight(ref, "/")
		return Source{}, term.Hint(fmt.Errorf("%s is a directory", ref), "name the tapes in it: %s/*.jsonl", folder)
	case !errors.Is(statErr, fs.ErrNotExist):
		return Source{}, statErr
	}
	return Source{}, term.Hint(err, "mcptape list shows the tapes in %s", dir)
}

// Keeps reports whether call passes the selection.
func (in *Input) Keeps(call *tape.Call) (bool, error) {
	for _, expr := range in.Select {
		ok, err := expr.Match(call)
		if err != nil {
			return false, fmt.Errorf("call %d: %w", call.N, err)
		}
		if !ok {
			return false, nil
		}
	}
	return true, nil
}
