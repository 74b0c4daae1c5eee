package tape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

const (
	// Version is the newest tape format that this package reads, and the one it writes.
	Version = 1
	// MaxLineSize is the longest line of a tape, in bytes.
	MaxLineSize = 128 << 20
	// TimeLayout is the format of times on a tape, always in UTC.
	TimeLayout = "2006-01-02T15:04:05.000000Z"
)

// Side says who wrote a line.
type Side string

// The sides of a session.
const (
	Client Side = "client"
	Server Side = "server"
	Stderr Side = "stderr"
)

// A Session is one server process, one HTTP session, or all the sessionless
// HTTP traffic of one recording. Lines of one session share one *Session, so
// two sessions with the same ID are still told apart.
type Session struct {
	ID string
	// Header is nil if the session's first line is missing, as it is after grep.
	Header *Header
}

// Name returns the name that the session was recorded under, or "".
func (s *Session) Name() string {
	if s.Header == nil {
		return ""
	}
	return s.Header.Name
}

// A Header is what the first line of a session says about it.
type Header struct {
	Name      string   `json:"name,omitempty"`
	Transport string   `json:"transport,omitempty"`
	Command   []string `json:"command,omitempty"`
	URL       string   `json:"url,omitempty"`
	Cwd       string   `json:"cwd,omitempty"`
	// Vars names the values that differ in each run, for which the session's messages have markers.
	Vars []string `json:"vars,omitempty"`
}

// A Rule says which differences do not matter. One of Ignore, Normalize, Carry and Vary is set.
type Rule struct {
	Ignore    string `json:"ignore,omitempty"`
	Normalize string `json:"normalize,omitempty"`
	Carry     string `json:"carry,omitempty"`
	Reason    string `json:"reason,omitempty"`

	// Call, Path and Vary say how the values at a path vary, in the calls with a label or a method.
	Call string `json:"call,omitempty"`
	Path string `json:"path,omitempty"`
	Vary string `json:"vary,omitempty"`
	// ID narrows such a rule to the call with that JSON-RPC id, and Nth to some of the values, such as "1,4-9".
	ID  string `json:"id,omitempty"`
	Nth string `json:"nth,omitempty"`
	// Learned marks a rule that learning again replaces.
	Learned bool `json:"learned,omitempty"`
}

// An End says how a session ended: by Signal if that is set, or else with Code.
type End struct {
	Code   int
	Signal string
}

// Describe returns words that follow "the server", such as "exited with code 3".
func (e End) Describe() string {
	if e.Signal != "" {
		return "was killed by " + e.Signal
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}

// IsCrash is false if the server exited cleanly or was stopped. Which of those happens first is a race.
func (e End) IsCrash() bool {
	if e.Signal != "" {
		return !slices.Contains([]string{"SIGHUP", "SIGINT", "SIGKILL", "SIGTERM"}, e.Signal)
	}
	// A shell reports those signals as 128 plus their numbers.
	return !slices.Contains([]int{0, 129, 130, 137, 143}, e.Code)
}

// HTTP places a line in an HTTP exchange.
type HTTP struct {
	// Exchange numbers the request; the lines of its response repeat the number.
	Exchange int               `json:"exchange,omitempty"`
	Method   string            `json:"method,omitempty"`
	Status   int               `json:"status,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	// Closed is the side that ended a response before it held an answer.
	Closed Side `json:"closed,omitempty"`
}

// A Line is one line of a tape. A line with no From, Header, Rule or End is of
// a kind that this version does not know.
type Line struct {
	// Raw is the line as read. It is nil for a line that a program made, and
	// where it is set it is what a Writer writes, as UTF-8.
	Raw []byte
	// Number is the line's place in its file, from 1.
	Number int
	// Damage is why Raw could not be read. Such a line has no other content.
	Damage error

	Time    time.Time
	Session *Session
	From    Side
	// Msg is a message or batch as sent. Text is output that was not JSON.
	Msg  json.RawMessage
	Text []byte
	// Omitted says what the recorder left out of this line, and why.
	Omitted string
	// Cut means that another recorder shortened a string in Msg, so Msg is not what was sent.
	Cut  bool
	HTTP *HTTP

	Header *Header
	Rule   *Rule
	End    *End

	// Derived fields, as JSON: a Pairer sets them on new lines, and reads them
	// only when the other half of a call is missing.
	label, status, latency []byte

	sessionID []byte
	latin1    bool  // Raw needs decodeLatin1
	offset    int64 // of Raw in the input, or -1 if the input does not hold it verbatim
	messages  []mcp.Message
	single    [1]mcp.Message // backs messages without a second allocation
}

// NewLine returns a line for one line of output, given without its line end.
// The line shares memory with data.
func NewLine(session *Session, at time.Time, from Side, data []byte) *Line {
	line := &Line{Session: session, Time: at, From: from}
	if from == Stderr || !line.scanMsg(data) {
		line.Text = data
		if line.Text == nil {
			line.Text = []byte{}
		}
	}
	return line
}

func (l *Line) scanMsg(data []byte) bool {
	s := rawjson.Scan(data)
	if c := s.Peek(); c != '{' && c != '[' {
		return false
	}
	msg, messages := mcp.Scan(&s, l.single[:0])
	if s.End() != nil {
		return false
	}
	if joined := withoutLineBreaks(msg); len(joined) < len(msg) {
		return l.scanMsg(joined)
	}
	l.Msg = msg
	l.messages = messages
	return true
}

// withoutLineBreaks puts valid JSON on one line. It has raw line breaks only between tokens.
func withoutLineBreaks(msg []byte) []byte {
	if bytes.IndexByte(msg, '\n') < 0 && bytes.IndexByte(msg, '\r') < 0 {
		return msg
	}
	msg = bytes.ReplaceAll(msg, []byte("\n"), nil)
	return bytes.ReplaceAll(msg, []byte("\r"), nil)
}

// Bytes returns the line as it is written on a tape, without a line end.
func (l *Line) Bytes() []byte {
	if l.Raw != nil {
		return l.Raw
	}
	return encodeLatin1(l.appendTo(nil))
}

// Editable returns the line in the form to search, edit and give to WithRaw. It differs
// from Bytes only if a message is not UTF-8: it holds that message's own bytes.
func (l *Line) Editable() []byte {
	switch {
	case l.Raw == nil:
		return l.appendTo(nil)
	case l.latin1:
		return decodeLatin1(l.Raw)
	}
	return l.Raw
}

// WithMsg returns a copy of the line that holds msg, which must be valid JSON.
// The label and status are updated to match msg. Other fields keep their bytes.
func (l *Line) WithMsg(msg []byte) *Line {
	raw := rawjson.Set(l.Editable(), withoutLineBreaks(msg), "msg")
	switch m := mcp.Parse(msg); m.Kind {
	case mcp.Request, mcp.Notification:
		raw = rawjson.Replace(raw, quoteLabel(m.Label()), "label")
	case mcp.Answer:
		if was := Status(rawjson.String(l.status)); was != Cancelled && was != Open {
			method, _, _ := strings.Cut(rawjson.String(l.label), " ")
			raw = rawjson.Replace(raw, rawjson.Quote(string(statusOf(method, &m, l.HTTP))), "status")
		}
	}
	return l.WithRaw(raw)
}

// WithRaw parses raw as a line with this line's session and number.
func (l *Line) WithRaw(raw []byte) *Line {
	edited := parseAt(l.Number, raw)
	edited.Session = l.Session
	if edited.Damage == nil && !utf8.Valid(raw) {
		edited.Raw = encodeLatin1(edited.Editable())
		edited.latin1 = true
	}
	return edited
}
