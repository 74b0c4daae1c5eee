package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// A Summary is what list says of one tape.
type Summary struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Time    string   `json:"time"`
	Server  string   `json:"server"`
	Command []string `json:"command,omitempty"`
	URL     string   `json:"url,omitempty"`
	Calls   int      `json:"calls"`
	Errors  int      `json:"errors"`
	// State is running, ended, killed or unreadable.
	State  string `json:"state"`
	Exit   *int   `json:"exit,omitempty"`
	Signal string `json:"signal,omitempty"`
	Path   string `json:"path"`

	started time.Time
}

// Summarize reads entries until it has limit summaries. With a selection, a tape without such calls has none.
func Summarize(in *input.Input, entries []tape.Entry, limit int) ([]Summary, error) {
	summaries := []Summary{}
	for len(entries) > 0 && len(summaries) < limit {
		batch := make([]Summary, min(len(entries), limit-len(summaries)))
		var group errgroup.Group
		group.SetLimit(2 * runtime.GOMAXPROCS(0))
		for i := range batch {
			group.Go(func() (err error) { batch[i], err = summarize(*in, entries[i]); return err })
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		entries = entries[len(batch):]
		summaries = append(summaries, slices.DeleteFunc(batch, func(s Summary) bool { return in.Select != nil && s.Calls == 0 })...)
	}
	return summaries, nil
}

func summarize(in input.Input, entry tape.Entry) (Summary, error) {
	s := Summary{ID: entry.ID, Name: entry.Name, Time: entry.Started.UTC().Format(tape.TimeLayout), Path: entry.Path, State: "ended", started: entry.Started}
	var peers mcp.Peers
	open := 0
	in.Warn, in.Idle = nil, nil
	err := in.Read([]input.Source{{Name: entry.Path, Path: entry.Path}}, input.Handler{
		Line: func(line *tape.Line, _ []tape.Part) error {
			switch {
			case line.Header != nil:
				s.Command, s.URL, open = line.Header.Command, line.Header.URL, open+1
			case line.End != nil && line.End.Signal != "":
				s.Signal, open = line.End.Signal, open-1
			case line.End != nil:
				s.Exit, open = &line.End.Code, open-1
			}
			return nil
		},
		Dropped: func(call *tape.Call) error { peers.Note(call.Method, call.Params, call.Result); return nil },
		Call: func(call *tape.Call) error {
			peers.Note(call.Method, call.Params, call.Result)
			if s.Calls++; call.Status.IsError() {
				s.Errors++
			}
			return nil
		},
	})
	_, damaged := errors.AsType[*tape.Error](err)
	_, unopened := errors.AsType[*fs.PathError](err)
	switch s.Server = peers.Server; {
	case damaged || unopened:
		s.State, err = "unreadable", nil
	case (open > 0 || s.Exit == nil || s.URL != "") && entry.Recording():
		s.State = "running"
	case open > 0:
		s.State = "killed"
	}
	return s, err
}

// PrintList prints summaries as a table.
func PrintList(out term.Screen, summaries []Summary, now time.Time) {
	var rows [][]term.Cell
	for _, s := range summaries {
		state := term.Cell{Text: s.State, Color: map[string]term.Color{"running": term.Green, "ended": term.Dim, "killed": term.Yellow, "unreadable": term.Red}[s.State]}
		if s.State == "ended" && s.Signal != "" {
			state.Text += " (" + s.Signal + ")"
		} else if s.State == "ended" && s.Exit != nil && *s.Exit != 0 {
			state = term.Cell{Text: fmt.Sprintf("ended (exit %d)", *s.Exit), Color: term.Red}
		}
		faults := term.Cell{Text: strconv.Itoa(s.Errors), Color: term.Red}
		if s.Errors == 0 {
			faults.Color = term.Dim
		}
		rows = append(rows, []term.Cell{
			{Text: s.ID, Color: term.Cyan}, {Text: s.Name}, {Text: age(now.Sub(s.started))},
			{Text: cmp.Or(s.Server, s.URL, strings.Join(s.Command, " "))}, {Text: strconv.Itoa(s.Calls)}, faults, state,
		})
	}
	out.Table([]string{"ID", "NAME", ">AGE", "SERVER", ">CALLS", ">ERRORS", "STATE"}, rows)
}

func age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(max(0, d.Seconds())))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	}
	return fmt.Sprintf("%dd", int(d.Hours()/24))
}
