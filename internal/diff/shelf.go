package diff

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

// A shelf loads a run's calls from its file.
type shelf struct {
	file  io.ReaderAt
	calls pages[tape.Shelved]
	// laterPages has the numbers of a list's other pages, by that of its first.
	laterPages map[int32][]int32
}

func (s *shelf) put(it *item, call *tape.Call) {
	*s.calls.at(it.n) = tape.Shelve(call, s.file)
	it.shelved = true
}

func (s *shelf) load(it *item) (*tape.Call, error) {
	if s.laterPages[it.n] != nil {
		return s.loadList(it.n)
	}
	return s.calls.at(it.n).Load()
}

var errFoundAll = errors.New("the rest of the tape is not needed")

// shelveAgain reads the tape until it has put the wanted calls, which are given by number, on the shelf.
func (r *Run) shelveAgain(wanted map[int32]*item) error {
	if len(wanted) == 0 {
		return nil
	}
	in := &input.Input{Stdin: io.NewSectionReader(r.shelf.file, 0, math.MaxInt64)}
	err := in.Read([]input.Source{{Name: r.file}}, input.Handler{Call: func(call *tape.Call) error {
		it := wanted[int32(call.N)]
		if it != nil && it.sameHashes(new(newItem(call, r.sessions[it.session]))) {
			r.shelf.put(it, call)
			delete(wanted, it.n)
		}
		if len(wanted) == 0 {
			return errFoundAll
		}
		return nil
	}})
	switch {
	case errors.Is(err, errFoundAll):
		return nil
	case err != nil:
		return err
	}
	return fmt.Errorf("%s was changed while it was in use", r.file)
}
