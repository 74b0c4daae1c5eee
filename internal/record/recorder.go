// Package record stands between a client and a server, passes their bytes on
// unchanged, and writes each message to a tape before it is delivered.
//
// Stdio, Bridge and HTTP are the three proxies. Each gives its traffic to a
// Recorder, which times, redacts and labels it, and writes it to a Sink.
package record

import (
	"fmt"
	"io"
	"strconv"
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

	mu     sync.Mutex
	writer *tape.Writer
	pairer tape.Pairer

	nextID string
	// dropped counts the calls that the pairer gave up on while they were in flight, less the answers that came after all.
	dropped int
	err     error
}

// New returns a Recorder whose first session has the given id. Redactor may be
// nil. After a failure it calls onError, once, and writes nothing more.
func New(out io.Writer, firstID string, redactor *redact.Redactor, onError func(error)) *Recorder {
	r := &Recorder{writer: tape.NewWriter(transport.OwnOutput(out)), nextID: firstID, redactor: redactor, onError: onError}
	r.pairer.LabelsOnly = true
	r.pairer.OnEnd = r.countDropped
	return r
}

func (r *Recorder) countDropped(call *tape.Call) {
	switch {
	case call.From != tape.Client:
	case call.Status == tape.NoAnswer && call.Request.Line != nil:
		r.dropped++
	case call.Method == "" && r.dropped > 0:
		r.dropped--
	}
}

// Err returns the failure that stopped the recording, if any.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// idAfter steps through all ids before it repeats one. Random ids would collide among 100,000 sessions.
func idAfter(id string) string {
	const step = 0x9e3779b9 // odd, and large enough to change the prefix that people type
	number, _ := strconv.ParseUint(id, 16, 32)
	return fmt.Sprintf("%08x", uint32(number)+step)
}

// A Session is one session that is being recorded.
type Session struct {
	recorder *Recorder
	session  *tape.Session
	last     time.Time
	ended    bool
	// hadSecrets means that something was hidden in the session's traffic.
	hadSecrets bool
}

// Open starts a session.
func (r *Recorder) Open(header tape.Header) *Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := &Session{recorder: r, session: &tape.Session{ID: r.nextID, Header: &header}}
	r.nextID = idAfter(r.nextID)
	s.write(&tape.Line{Time: time.Now(), Session: s.session, Header: &header})
	return s
}

// pending returns how many of the client's calls still wait for an answer, in a recording of one session.
func (s *Session) pending() int {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	count := s.recorder.dropped
	for call := range s.recorder.pairer.InFlight(s.session) {
		if call.Method != mcp.Listen {
			count++
		}
	}
	return count
}

// Hide keeps values out of the rest of the session, under the names that they have.
func (s *Session) Hide(secrets map[string]string) {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	for name, value := range secrets {
		if s.redacts() {
			s.recorder.redactor.Remember(s.session, name, value)
		}
	}
}

// Redact returns text without the secrets that the tape would hide.
func (s *Session) Redact(text string) string {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	if s.recorder.redactor == nil {
		return text
	}
	return s.recorder.redactor.Text(s.session, text)
}

// Record writes one event. Its data is not used after Record returns.
func (s *Session) Record(event transport.Event) { s.add(event.Line(s.session, time.Now())) }

// Relay copies src to dst, and records each line before dst has all of it.
// A long line is searched for secrets on another core while it arrives.
func (s *Session) Relay(dst io.Writer, src io.Reader, from tape.Side) error {
	if s.recorder.redactor == nil || from == tape.Stderr {
		return transport.Relay(dst, src, from, s.Record)
	}
	const worthPreviewing = 32 << 10 // new bytes
	var previews sync.WaitGroup
	previewed := 0
	preview := func(start []byte) {
		if len(start)-previewed >= worthPreviewing {
			previewed = len(start)
			previews.Go(func() { s.preview(from, start) })
		}
	}
	record := func(event transport.Event) {
		line := event.Line(s.session, time.Now())
		previews.Wait() // they read bytes that the next line overwrites
		previewed = 0
		s.add(line)
	}
	return transport.RelayWithPreview(dst, src, from, record, preview)
}

func (s *Session) preview(from tape.Side, start []byte) {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	if s.redacts() {
		s.recorder.redactor.Preview(s.session, from, start)
	}
}

// redacts reports whether the redactor will see more of the session, and so also its end,
// at which it forgets it. The caller holds the recorder's lock.
func (s *Session) redacts() bool {
	return s.recorder.redactor != nil && s.recorder.err == nil && !s.ended
}

// Copy writes a new line that was made for another session, such as a client's own.
func (s *Session) Copy(line *tape.Line) {
	own := *line
	own.Session = s.session
	s.add(&own)
}

func (s *Session) add(line *tape.Line) {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	if !s.ended {
		s.ended = line.End != nil
		s.write(line)
	}
}

// write times, redacts, labels and writes a line. The caller holds the recorder's lock.
func (s *Session) write(line *tape.Line) {
	r := s.recorder
	line.Time = line.Time.Truncate(time.Microsecond)
	if !line.Time.After(s.last) {
		line.Time = s.last.Add(time.Microsecond) // times strictly increase within a session
	}
	s.last = line.Time

	if r.err != nil {
		r.pairer.Add(line) // a proxy still needs to know what is in flight
		return
	}
	if r.redactor != nil {
		original := line
		line, r.err = r.redactor.Line(line)
		s.hadSecrets = s.hadSecrets || (line != original && line.Header == nil)
	}
	r.pairer.Add(line)
	if r.err == nil {
		r.err = r.writer.Write(line)
	}
	if r.err != nil {
		r.onError(r.err)
	}
}
