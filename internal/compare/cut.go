package compare

import (
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// IsCut reports whether msg, which comes from line, has a value that another recorder cut short.
// The line may be a batch in which other messages are whole. If redaction or an edit
// has removed all that shows where the cut was, each message of the line counts as cut.
func IsCut(line *tape.Line, msg []byte) bool {
	if line == nil || !line.Cut {
		return false
	}
	return subst.MayBeCut(msg) || !subst.MayBeCut(line.Msg)
}
