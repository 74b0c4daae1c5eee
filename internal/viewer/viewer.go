// Package viewer shows tapes in a browser: served live, or as one offline file.
// The page only draws; pairing, selection, statistics and comparison are done here.
package viewer

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

// A Viewer serves the page and what it asks for.
type Viewer struct {
	*library
	token string
}

// New returns a viewer of sources, or if there are none, of the tape directory.
func New(in *input.Input, sources []input.Source) (*Viewer, error) {
	v := &Viewer{library: newLibrary(in, sources)}
	v.in.Follow = true
	dir, err := in.Dir()
	if err == nil {
		v.token, err = tokenOf(dir)
	}
	if sources == nil {
		v.dir = dir
		return v, err
	}
	for _, f := range v.feeds {
		if f.stream != nil {
			continue
		}
		if err := checkIsTape(in, f.source); err != nil {
			return nil, err
		}
	}
	v.token = cmp.Or(v.token, rand.Text()) // a file can be viewed without a tape directory
	v.loadAll()
	return v, nil
}

// checkIsTape reads source up to its first tape line.
func checkIsTape(in *input.Input, source input.Source) error {
	stopAtTapeLine := func(line *tape.Line, _ []tape.Part) error {
		if line.Session != nil {
			return io.EOF
		}
		return nil
	}
	err := in.Read([]input.Source{source}, input.Handler{Line: stopAtTapeLine})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
