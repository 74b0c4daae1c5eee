package input

import (
	"errors"
	"fmt"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// maxDamageWarnings is how many damaged lines of a file get a warning of their own.
const maxDamageWarnings = 5

// A damageReport warns of a file's first damaged lines, and then of how many more there were.
type damageReport struct {
	file  string
	warn  func(error)
	count int
	last  error
}

func (r *damageReport) add(err error) {
	if errors.Is(err, tape.ErrConflict) {
		r.warn(withCure(err)) // however many warnings came before
		return
	}
	r.count++
	r.last = err
	if r.count <= maxDamageWarnings {
		r.warn(err)
	}
}

func (r *damageReport) finish() {
	more := r.count - maxDamageWarnings
	switch {
	case more == 1:
		r.warn(r.last)
	case more > 1:
		err := fmt.Errorf("%d more lines are damaged or cut short, %d in all", more, r.count)
		r.warn(&tape.Error{File: r.file, Err: err})
	}
}

// withCure adds a hint to those errors of a reader that have one.
func withCure(err error) error {
	switch {
	case errors.Is(err, tape.ErrBareMessages):
		return term.Hint(err, "to get a tape from record on stdout, add -o -")
	case errors.Is(err, tape.ErrConflict):
		return term.Hint(err, "git checkout --ours FILE, or --theirs, takes one side of the whole file; "+
			"mcptape check --update then brings a tape's answers up to date")
	}
	return err
}

// OnlyConflicts returns a Warn for a command that says nothing of other damage. Warn may be nil.
func OnlyConflicts(warn func(error)) func(error) {
	return func(err error) {
		if warn != nil && errors.Is(err, tape.ErrConflict) {
			warn(err)
		}
	}
}
