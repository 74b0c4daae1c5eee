package input

import (
	"fmt"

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
	r.count++
	r.last = err
	if r.count <= maxDamageWarnings {
		r.warn(err)
	}
}

func (r *damageReport) finish() {
	switch more := r.count - maxDamageWarnings; {
	case more == 1:
		r.warn(r.last)
	case more > 1:
		err := fmt.Errorf("%d more lines are damaged or cut short, %d in all", more, r.count)
		r.warn(&tape.Error{File: r.file, Err: err})
	}
}
