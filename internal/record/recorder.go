// Package record stands between a client and a server, passes their bytes on
// unchanged, and writes each message to a tape before it is delivered.
//
// Stdio, Bridge and HTTP are the three proxies. Each gives its traffic to a
// Recorder, which times, redacts and labels it, and writes it to a Sink.
package record

import (
	"io"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// A Recorder writes sessions to one tape. It is safe for concurrent use.
type Recorder struct {
	redactor *redact.Redactor
	onError  func(error)

	mu      sync.Mutex
	writer  *tape.Writer
	pairer  tape.Pairer
	pending int
	firstID string
	err     error
}

// New returns a Recorder whose first session has the given id. Redactor may be
// nil. After a failure it calls onError, once, and writes nothing more.
func New(out io.Writer, firstID string, redactor *redact.Redactor, onError func(error)) *Recorder {
	r := &Recorder{writer: tape.NewWriter(out), firstID: firstID, redactor: redactor, onError: onError}
	r.pairer.OnEnd = func(call *tape.Call) {
		if awaitsAnswer(call) {
			r.pending--
		}
	}
	return r
}

func awaitsAnswer(call *tape.Call) bool {
	return call.From == tape.Client && call.Request.Line != nil && call.Method != mcp.Listen
}

// Pending returns how many of the client's calls still wait for an answer.
func (r *Recorder) Pending() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.pending
}

// Err returns the failure that stopped the recording, if any.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// A Session is one session that is being recorded.
type Session struct {
	recorder *Recorder
	session  *tape.Session
	last     time.Time
	ended    bool
}

// Open starts a session.
func (r *Recorder) Open(header tape.Header) *Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := &Session{recorder: r, session: &tape.Session{ID: r.firstID, Header: &header}}
	r.firstID = tape.NewID()
	s.write(&tape.Line{Time: time.Now(), Session: s.session, Header: &header})
	return s
}

// AddRule writes a rule, which must come before any event.
func (s *Session) AddRule(rule tape.Rule) {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	s.write(&tape.Line{Time: time.Now(), Session: s.session, Rule: &rule})
}

// Hide keeps values out of the rest of the session, under the names that they have.
func (s *Session) Hide(secrets map[string]string) {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	for name, value := range secrets {
		if s.recorder.redactor != nil && !s.ended {
			s.recorder.redactor.Remember(s.session, name, value)
		}
	}
}

// Record writes one event. Its data is not used after Record returns.
func (s *Session) Record(event transport.Event) {
	line := event.Line(s.session, time.Now())
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	if !s.ended {
		s.ended = event.End != nil
		s.write(line)
	}
}

func (s *Session) write(line *tape.Line) {
	r := s.recorder
	if line.Time = line.Time.Truncate(time.Microsecond); !line.Time.After(s.last) {
		line.Time = s.last.Add(time.Microsecond)
	}
	s.last = line.Time
	var err error
	if r.redactor != nil && r.err == nil {
		line, err = r.redactor.Line(line)
	}
	for _, part := range r.pairer.Add(line) {
		if part.Role == tape.Request && awaitsAnswer(part.Call) {
			r.pending++
		}
	}
	if r.err != nil {
		return
	}
	if err == nil {
		err = r.writer.Write(line)
	}
	if r.err = err; err != nil {
		r.onError(err)
	}
}
