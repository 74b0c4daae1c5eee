package replay

import (
	"fmt"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/tape"
)

func isCut(part tape.Part) bool { return compare.IsCut(part.Line, part.Msg) }

func cutError(what string, part tape.Part) error {
	const format = "%s cannot be replayed: the recorder cut a value in it short (line %d); record the tape again"
	return fmt.Errorf(format, what, part.Line.Number)
}

// withholds reports whether a message that is no answer was cut, and so is not sent. That counts as a miss.
func (s *Server) withholds(method string, part tape.Part) bool {
	if !isCut(part) {
		return false
	}
	why := cutError("the server's "+method, part).Error()
	s.countMiss(Use{Outcome: Missed, Why: why}, why)
	return true
}
