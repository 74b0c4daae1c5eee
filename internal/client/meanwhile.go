package client

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// How much is shown of what a server sent in place of an answer.
const (
	shownOfEachKind = 3
	shownWidth      = 300
)

// An arrivalKind keeps a flood of one kind of line from pushing out the others.
type arrivalKind int

const (
	strayAnswer arrivalKind = iota
	strayText
	serverMessage
	stderrLine
	arrivalKinds
)

var arrivalNouns = [arrivalKinds]string{"answer", "line", "message", "stderr line"}

// arrivals has the last few things of each kind that the server sent, other than the answers that were awaited.
type arrivals struct {
	latest [arrivalKinds][]arrival
	counts [arrivalKinds]int
	// countsAtStart is for each call in flight.
	countsAtStart map[*tape.Call][arrivalKinds]int
}

type arrival struct {
	line *tape.Line
	text []byte
}

func (a *arrivals) note(line *tape.Line, parts []tape.Part) {
	switch {
	case line.From == tape.Stderr:
		a.add(stderrLine, arrival{line, line.Text})
	case line.From == tape.Server && line.Text != nil:
		a.add(strayText, arrival{line, line.Text})
	}
	for _, part := range parts {
		switch {
		case line.From == tape.Client:
			if part.Role == tape.Request && !part.Call.Ended() {
				a.countsAtStart[part.Call] = a.counts
			}
		case part.Role == tape.Malformed:
			a.add(strayText, arrival{line, part.Msg})
		case part.Role != tape.Answer:
			a.add(serverMessage, arrival{line, part.Msg})
		case part.Call.Request.Line == nil || part.Call.Status == tape.Cancelled:
			a.add(strayAnswer, arrival{line, part.Msg})
		}
	}
}

func (a *arrivals) add(kind arrivalKind, next arrival) {
	a.counts[kind]++
	a.latest[kind] = append(a.latest[kind], next)
	if len(a.latest[kind]) > shownOfEachKind {
		a.latest[kind] = slices.Delete(a.latest[kind], 0, 1)
	}
}

// Meanwhile says, a line for each thing, what the server sent while the last call that Await gave up on was waiting.
func (c *Client) Meanwhile() []string { return c.meanwhile }

// describeWait says what the server has sent since a call that is still in flight.
func (c *Client) describeWait(call *tape.Call) (lines []string) {
	unfinished := c.conn.Unfinished(call.ID)
	if response := unfinished.Response; response != nil {
		contentType := cmp.Or(response.Headers["content-type"], "no content type")
		lines = append(lines, fmt.Sprintf("the server responded with HTTP %d %s and %s",
			response.Status, http.StatusText(response.Status), c.Quote([]byte(contentType))))
	}
	for kind := range arrivalKinds {
		lines = append(lines, c.describeArrivals(kind, call)...)
	}
	if len(unfinished.Output) > 0 {
		what := "a line without its newline"
		if c.remote {
			what = "a body or an event without its end"
		}
		lines = append(lines, fmt.Sprintf("the server sent %s: %s", what, c.Quote(unfinished.Output)))
	}
	if len(unfinished.Stderr) > 0 {
		lines = append(lines, "the server wrote to stderr: "+c.Quote(unfinished.Stderr))
	}
	if len(lines) == 0 && !c.lost[call] {
		return []string{"the server sent nothing for this call meanwhile"}
	}
	return lines
}

func (c *Client) describeArrivals(kind arrivalKind, call *tape.Call) (lines []string) {
	count := c.arrivals.counts[kind] - c.arrivals.countsAtStart[call][kind]
	latest := c.arrivals.latest[kind]
	if kind == stderrLine && !c.handshake.started {
		return nil // whoever started the server shows its stderr
	}
	latest = latest[max(0, len(latest)-count):]
	if count > len(latest) {
		lines = append(lines, fmt.Sprintf("the server sent %s, of which these are the last %d:",
			term.Count(count, arrivalNouns[kind]), len(latest)))
	}
	for _, a := range latest {
		lines = append(lines, fmt.Sprintf("the server %s: %s", c.whatItDid(kind, a, call), c.Quote(a.text)))
	}
	return lines
}

func (c *Client) whatItDid(kind arrivalKind, a arrival, call *tape.Call) string {
	switch {
	case kind == stderrLine:
		return "wrote to stderr"
	case a.line.Text != nil:
		return "sent text that is not one JSON value"
	case kind == strayText:
		return "sent JSON that is no message"
	}
	m := mcp.Parse(a.text)
	switch {
	case m.Kind == mcp.Request:
		return "made a request"
	case m.Kind == mcp.Notification:
		return "sent a notification"
	case m.ID == nil:
		return "answered without an id"
	case strings.Trim(string(m.ID), `"`) == strings.Trim(string(call.ID), `"`):
		return fmt.Sprintf("answered with the id %s, which is of another type than %s", c.Quote(m.ID), c.Quote(call.ID))
	}
	return fmt.Sprintf("answered with the id %s, not %s", c.Quote(m.ID), c.Quote(call.ID))
}

// Quote returns the start of a server's text, without its secrets and safe to print.
func (c *Client) Quote(text []byte) string {
	if c.options.Hide == nil {
		return term.Clip(string(text), shownWidth)
	}
	return term.Clip(c.options.Hide(string(text)), shownWidth)
}

// withMeanwhile adds to the error of a handshake what the server sent in place of its answer.
func (c *Client) withMeanwhile(err error) error {
	if len(c.meanwhile) == 0 {
		return err
	}
	return fmt.Errorf("%w\n%s", err, strings.Join(c.meanwhile, "\n"))
}
