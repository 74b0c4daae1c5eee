package drive

import (
	"fmt"
	"strings"

	"github.com/mcptape/mcptape/internal/input"
)

// Waits describes where the plan of a session lets the server settle.
func Waits(session *input.Session) string {
	var waits []string
	for _, s := range newPlan(session, session.Calls).steps {
		for method := range s.settling.notices {
			waits = append(waits, fmt.Sprintf("%s before %s", method, callOf(s.send[0]).Label))
		}
		if s.settling.pause > 0 {
			waits = append(waits, fmt.Sprintf("%s before %s", s.settling.pause, callOf(s.send[0]).Label))
		}
	}
	return strings.Join(waits, ", ")
}
