package lint

import (
	"github.com/mcptape/mcptape/tape"
)

// MaxWatchedIDs bounds the memory that a server can take with a flood of requests.
const MaxWatchedIDs = 100_000

// A Fault is an error in something that a server sent.
type Fault struct {
	// Part is the message. It has only a Line if that holds no message.
	Part       tape.Part
	Rule, Cure string
	// Message does not quote the line, but may hold values from it.
	Message string
	// Kind is the same for faults that differ only in such values.
	Kind string
	// InPayload means that the fault is in the params, result or error, which a comparison of calls sees too.
	InPayload bool
	// InDeclaration means that the fault is in what the server declared, which any later message may show.
	InDeclaration bool
}

// A Watcher finds a server's errors in one session, line by line. It leaves
// out warnings, the client's errors, and calls that were never answered.
type Watcher struct {
	session      *session
	hasForgotten bool
}

// NewWatcher returns a Watcher that gives each fault to found, during the Add that shows it.
func NewWatcher(found func(Fault)) *Watcher {
	l := &linter{onFault: found, sessions: map[*tape.Session]*session{}}
	return &Watcher{session: l.sessionOf(&tape.Session{})}
}

// Add takes the next line, with its messages as a Pairer gave them.
func (w *Watcher) Add(line *tape.Line, parts []tape.Part) {
	s := w.session
	if len(s.usedIDs) > MaxWatchedIDs {
		clear(s.usedIDs)
		w.hasForgotten = true
	}
	s.checkLine(line, parts)
	for _, part := range parts {
		if part.Role == tape.Answer {
			s.release(part.Call)
		}
	}
}

// HasForgottenIDs reports whether there were more than MaxWatchedIDs, so that a reused one may have been missed.
func (w *Watcher) HasForgottenIDs() bool { return w.hasForgotten }

func (s *session) noteFault(r rule, format, message string) {
	if r.severity != Error || s.part.Line.From != tape.Server {
		return
	}
	kind := format
	if format == "%s" {
		kind = message
	}
	s.onFault(Fault{
		Part: s.part, Rule: r.name, Cure: r.cure, Message: message, Kind: kind,
		InPayload: s.inPayload, InDeclaration: r == undeclared,
	})
}
