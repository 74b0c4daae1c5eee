package report

import (
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// The values of Summary.State.
const (
	stateRunning    = "running"
	stateEnded      = "ended"
	stateKilled     = "killed"
	stateEmpty      = "empty"
	stateCut        = "cut"
	stateUnreadable = "unreadable"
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
	// State is running, ended, killed, empty, cut or unreadable.
	State  string `json:"state"`
	Exit   *int   `json:"exit,omitempty"`
	Signal string `json:"signal,omitempty"`
	Path   string `json:"path"`

	started time.Time
}

// Summarize reads entries until it has limit summaries. With a selection, it skips
// the tapes that have no selected call.
func Summarize(in *input.Input, entries []tape.Entry, limit int) ([]Summary, error) {
	summaries := []Summary{}
	for len(entries) > 0 && len(summaries) < limit {
		count := min(len(entries), limit-len(summaries))
		batch, err := summarizeInParallel(in, entries[:count])
		if err != nil {
			return nil, err
		}
		entries = entries[count:]
		for _, s := range batch {
			if in.Select == nil || s.Calls > 0 {
				summaries = append(summaries, s)
			}
		}
	}
	return summaries, nil
}

func summarizeInParallel(in *input.Input, entries []tape.Entry) ([]Summary, error) {
	summaries := make([]Summary, len(entries))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		group.Go(func() (err error) {
			summaries[i], err = summarizeTape(*in, entry)
			return err
		})
	}
	err := group.Wait()
	return summaries, err
}

func summarizeTape(in input.Input, entry tape.Entry) (Summary, error) {
	s := summarizer{names: map[string]bool{}, Summary: Summary{
		ID:      entry.ID,
		Name:    entry.Name,
		Time:    entry.Started.UTC().Format(tape.TimeLayout),
		Path:    entry.Path,
		started: entry.Started,
	}}
	in.Warn = input.OnlyConflicts(in.Warn)
	in.Idle = nil
	sources := []input.Source{{Name: entry.Path, Path: entry.Path}}
	err := in.Read(sources, input.Handler{Line: s.addLine, Call: s.addCall, Dropped: s.notePeers})
	s.Server = s.peers.Server
	if len(s.names) > 1 {
		s.Server = strings.Join(slices.Sorted(maps.Keys(s.names)), ", ")
	}

	_, isDamaged := errors.AsType[*tape.Error](err)
	_, cannotOpen := errors.AsType[*fs.PathError](err)
	// An HTTP recorder goes on after its sessions have ended.
	mayBeRunning := s.openSessions > 0 || s.Exit == nil || s.URL != ""
	flaw := FlawOf(entry)
	switch {
	case err != nil && !isDamaged && !cannotOpen:
		return Summary{}, err
	case flaw != "":
		s.State = flaw
	case err != nil:
		s.State = stateUnreadable
	case mayBeRunning && entry.Recording():
		s.State = stateRunning
	case s.openSessions > 0:
		s.State = stateKilled
	default:
		s.State = stateEnded
	}
	return s.Summary, nil
}

// FlawOf returns the state "empty" or "cut" if a tape has it, or else "".
func FlawOf(entry tape.Entry) string {
	switch {
	case entry.Empty():
		return stateEmpty
	case entry.Cut():
		return stateCut
	}
	return ""
}

// A summarizer fills in a Summary while its tape is read.
type summarizer struct {
	Summary
	peers        mcp.Peers
	openSessions int
	names        map[string]bool // of the sessions
	hasCrashed   bool
}

func (s *summarizer) addLine(line *tape.Line, _ []tape.Part) error {
	switch {
	case line.Header != nil:
		s.Command = line.Header.Command
		s.URL = line.Header.URL
		s.names[line.Header.Name] = true
		s.openSessions++
	case line.End != nil:
		s.noteEnd(line.End)
		s.openSessions--
	}
	return nil
}

// noteEnd keeps the last end, unless that would hide the crash of another of a run's servers.
func (s *summarizer) noteEnd(end *tape.End) {
	if s.hasCrashed && len(s.names) > 1 {
		return
	}
	s.hasCrashed = end.IsCrash()
	if end.Signal != "" {
		s.Signal = end.Signal
	} else {
		s.Exit = &end.Code
	}
}

func (s *summarizer) addCall(call *tape.Call) error {
	s.Calls++
	if call.Status.IsError() {
		s.Errors++
	}
	return s.notePeers(call)
}

func (s *summarizer) notePeers(call *tape.Call) error {
	s.peers.Note(call.Method, call.Params, call.Result)
	return nil
}
