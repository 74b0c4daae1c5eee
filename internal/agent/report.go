package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/report/junit"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// A Kind is a way to fail a test.
type Kind string

// The kinds of problem.
const (
	Missed        Kind = "missed"
	Unused        Kind = "unused"
	Repeated      Kind = "repeated"
	OutOfOrder    Kind = "out_of_order"
	IdleFault     Kind = "idle_fault"
	ServerFailed  Kind = "server"
	CommandFailed Kind = "command"
)

var headings = map[Kind]string{
	Missed:        "missed",
	Unused:        "not made",
	Repeated:      "repeated",
	OutOfOrder:    "too early",
	IdleFault:     "a fault never struck",
	ServerFailed:  "server",
	CommandFailed: "failed",
}

var hints = map[Kind]string{
	Missed:   "if the change is meant, --record all records the tape again; --var or --ignore is for a value that varies",
	Unused:   "if the agent may leave calls out, give --allow-unused",
	Repeated: "if the agent may repeat calls, give --allow-repeats",
}

// A Report is the verdict on a test.
type Report struct {
	Tape   string `json:"tape"`
	Mode   Mode   `json:"mode"`
	Passed bool   `json:"passed"`
	// Written is how many calls the tape has gained, without housekeeping.
	Written  int        `json:"written"`
	Problems []*Problem `json:"problems"`
	Notes    []string   `json:"notes"`
	// Calls are for the caller to fill in, since reading them takes time.
	Calls []*tape.Call `json:"calls"`

	toolCalls []*tape.Call // on the old tape
	unused    int          // of those
}

// A Problem is one reason why a test failed.
type Problem struct {
	Kind    Kind   `json:"kind"`
	Server  string `json:"server,omitempty"`
	Message string `json:"message"`
	Times   int    `json:"times"`
	// Call is what the agent sent, and Recorded the call on the tape that is nearest to it, or that is meant.
	Call     *CallNote        `json:"call,omitempty"`
	Recorded *CallNote        `json:"recorded,omitempty"`
	Details  []compare.Detail `json:"details,omitempty"`
}

// A CallNote is a call as a report shows it. N and Line are its place on the tape, if it has one.
type CallNote struct {
	N      int             `json:"n,omitempty"`
	Line   int             `json:"line,omitempty"`
	Server string          `json:"server"`
	Label  string          `json:"label"`
	Params json.RawMessage `json:"params,omitempty"`

	gist string
}

func (c *CallNote) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%s: %s %s", c.Server, c.Label, c.gist))
	if c.N != 0 {
		text = fmt.Sprintf("call %d, %s", c.N, text)
	}
	return term.Safe(text)
}

// key is the same for equal notes, which may be nil.
func (c *CallNote) key() string {
	if c == nil {
		return ""
	}
	return fmt.Sprint(c.N, c.Label, compare.NewRequest(c.Params).Hash())
}

// title returns the first line of a problem, without its heading.
func (p *Problem) title() string {
	title := term.Safe(p.Message)
	switch call := cmp.Or(p.Call, p.Recorded); {
	case call != nil:
		title = call.String()
	case p.Server != "":
		title = term.Safe(p.Server) + ": " + title
	}
	if p.Times > 1 {
		title += fmt.Sprintf(" (%d times)", p.Times)
	}
	return title
}

func (p *Problem) print(out term.Screen) {
	out.Line("%s %s", out.Paint(term.Red, headings[p.Kind]+":"), p.title())
	if p.Call == nil {
		return
	}
	switch {
	case p.Recorded == nil:
		out.Line("  %s", term.Safe(p.Message))
	case p.Kind == Missed:
		out.Line("  %s; the nearest is %s", p.Message, p.Recorded)
	default:
		out.Line("  %s: %s", p.Message, p.Recorded)
	}
	compare.PrintDetails(out, "  ", p.Details)
}

// Print writes the report for a person.
func (r *Report) Print(out term.Screen) {
	hint := ""
	for _, p := range r.Problems {
		p.print(out)
		if p.Recorded != nil {
			hint = cmp.Or(hint, hints[p.Kind])
		}
	}
	for _, note := range r.Notes {
		out.Line("%s %s", out.Paint(term.Yellow, "note:"), term.Safe(note))
	}
	if hint != "" {
		out.Line("%s %s", out.Paint(term.Yellow, "hint:"), hint)
	}
	verdict := out.Paint(term.Green, "passed")
	if !r.Passed {
		verdict = out.Paint(term.Red, "failed")
	}
	out.Line("mcptape: %s: %s, %s", term.Safe(r.Tape), verdict, r.summary())
}

func (r *Report) summary() string {
	if r.Mode == Recording && !r.Passed {
		return "so the tape is not written"
	}
	if r.Mode == Recording {
		return "recorded " + term.Count(r.Written, "call")
	}
	summary := fmt.Sprintf("%d of %s made", len(r.toolCalls)-r.unused, term.Count(len(r.toolCalls), "recorded tool call"))
	if r.Written > 0 {
		summary += ", added " + term.Count(r.Written, "call")
	}
	return summary
}

// JUnit returns the report as JUnit XML: a case for each recorded tool call, and one for the rest of the run.
func (r *Report) JUnit() []byte {
	byCall := map[int][]*Problem{}
	for _, p := range r.Problems {
		n := 0
		switch p.Kind {
		case Unused, Repeated:
			n = p.Recorded.N
		case OutOfOrder:
			n = p.Call.N
		}
		byCall[n] = append(byCall[n], p)
	}
	suite := junit.Suite{Name: term.Safe(r.Tape), Hints: term.SafeLines(strings.Join(r.Notes, "\n"))}
	suite.Add(junit.Case{Name: "the run", Failure: failureOf(byCall[0])})
	for i, call := range r.toolCalls {
		name := term.Safe(fmt.Sprintf("%d %s: %s", i+1, call.Session.Name(), call.Label))
		suite.Add(junit.Case{Name: name, Failure: failureOf(byCall[call.N])})
	}
	return junit.Encode(suite)
}

func failureOf(problems []*Problem) *junit.Note {
	if len(problems) == 0 {
		return nil
	}
	var text strings.Builder
	for _, p := range problems {
		p.print(term.Screen{Writer: &text})
	}
	return &junit.Note{Message: headings[problems[0].Kind] + ": " + problems[0].title(), Text: text.String()}
}
