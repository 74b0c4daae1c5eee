package agent

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/agent/join"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/tape"
)

// A Mode is where a test's answers come from.
type Mode string

// The modes of a test.
const (
	Recording Mode = "record"
	Replaying Mode = "replay"
	// Extending replays, but sends what is not on the tape to the real server.
	Extending Mode = "extend"
)

// The files in a test's folder.
const (
	madeFile = "made.jsonl" // all that the agent sent and got
	realFile = "real.jsonl" // while extending, the part of that which real servers answered
)

// Options say how a test is run and judged.
type Options struct {
	// Name is what the report calls the tape.
	Name string
	Mode Mode
	// Old is the tape so far. While recording it may be nil, and only its rules count.
	Old    *input.Tape
	Replay replay.Options

	Ordered, AllowUnused, AllowRepeats bool
}

// A Test is a run that is judged.
type Test struct {
	*Run
	Options
	recorded map[int]*tape.Call // the client's calls on the old tape, by number

	loading sync.Mutex
	servers map[string]*replayed // by name

	mu       sync.Mutex // guards all that follows
	progress *progress
	// unusual has the requests that were not simply played.
	unusual []use
	// played counts each server's calls that the tape answered.
	played  map[string]int
	notes   []string
	marks   []mark
	secrets map[string]join.Secrets // by server
}

// A replayed is one server of the old tape.
type replayed struct {
	*replay.Server
	hasJoined bool
}

type use struct {
	replay.Use
	server string
	// reached is how far the agent had come on the old tape, and after how many of this server's calls there.
	reached, after int
}

func (u use) isForwarded() bool {
	return u.Outcome == replay.Forwarded || u.Outcome == replay.ForwardedRepeat
}

// A mark says that from some time on, the agent had come as far as a line of the old tape.
type mark struct {
	time time.Time
	line int
}

// Start starts a test. The caller must close it.
func Start(options Options) (*Test, error) {
	t := &Test{Options: options, recorded: map[int]*tape.Call{}, servers: map[string]*replayed{}}
	t.played = map[string]int{}
	t.secrets = map[string]join.Secrets{}
	if t.Mode != Recording {
		if err := t.loadServers(); err != nil {
			return nil, err
		}
	}
	t.progress = newProgress(t.recorded)
	var err error
	t.Run, err = newRun(join.TestPrefix, tape.NewID())
	if err != nil {
		return nil, err
	}
	t.serve(t.admit)
	return t, nil
}

// loadServers finds what is wrong with the tape before the agent starts.
func (t *Test) loadServers() error {
	cwd := fsutil.Cwd()
	for _, session := range t.Old.Sessions {
		for _, call := range session.Calls {
			if call.From == tape.Client && call.Request.Line != nil {
				t.recorded[call.N] = call
			}
		}
		name := session.Name()
		switch {
		case t.servers[name] != nil || len(session.Calls) == 0:
			continue
		case name == "":
			const why = "a session has no name, so no recorder can be matched with it; it needs a header such as %s"
			return &tape.Error{File: t.Old.Name, Line: session.Lines[0].Number, Err: fmt.Errorf(why, `{"tape":1,"name":"fs"}`)}
		}
		server, err := t.load(name, cwd)
		if err != nil {
			return err
		}
		t.servers[name] = &replayed{Server: server}
	}
	return nil
}

func (t *Test) load(name, cwd string) (*replay.Server, error) {
	options := t.Replay
	options.Server = name
	options.Cwd = cwd
	options.Strict = true
	options.SharedPlace = true
	options.ForwardRepeats = !t.AllowRepeats
	options.Warnf = func(format string, args ...any) { t.note(name + ": " + fmt.Sprintf(format, args...)) }
	options.OnUse = func(u replay.Use) { t.noteUse(use{Use: u, server: name}) }
	if t.Ordered {
		options.Advise = t.advise
	}
	return replay.LoadTape(t.Old, options)
}

func (t *Test) admit(hello join.Hello) (join.Welcome, *replay.Server, error) {
	t.mu.Lock()
	t.secrets[hello.Name] = hello.Secrets
	t.mu.Unlock()
	welcome := join.Welcome{Tapes: []string{t.path(madeFile)}}
	if t.Mode == Recording {
		return welcome, nil, nil
	}
	server, err := t.serverFor(hello)
	switch {
	case err != nil:
	case server == nil && t.Mode == Replaying:
		err = fmt.Errorf("%s has no server of that name; --record new adds it", t.Name)
	case server == nil:
		welcome.Tapes = append(welcome.Tapes, t.path(realFile))
	case t.Mode == Extending:
		welcome.RealTape = t.path(realFile)
	}
	return welcome, server, err
}

// serverFor returns nil if the tape lacks a recorder's server.
func (t *Test) serverFor(hello join.Hello) (*replay.Server, error) {
	t.loading.Lock()
	defer t.loading.Unlock()
	s := t.servers[hello.Name]
	if s == nil {
		return nil, nil
	}
	if !s.hasJoined && s.Cwd != hello.Cwd { // most servers have one directory, which then needs no translating
		server, err := t.load(hello.Name, hello.Cwd)
		if err != nil {
			return nil, err
		}
		s.Server = server
	}
	s.hasJoined = true
	return s.In(hello.Cwd), nil
}

func (t *Test) noteUse(u use) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if u.Outcome != replay.Missed && mcp.IsHousekeeping(u.Request.Method) {
		return
	}
	if len(t.marks) > 0 {
		u.reached = t.marks[len(t.marks)-1].line
	}
	u.after = t.played[u.server]
	if u.Outcome != replay.Played {
		t.unusual = append(t.unusual, u)
		return
	}
	call := t.recorded[u.Recorded]
	if line := cmp.Or(call.Answer.Line, call.Request.Line).Number; line > u.reached {
		t.marks = append(t.marks, mark{time.Now(), line})
	}
	if call.Method == mcp.CallTool {
		t.played[u.server]++
		t.progress.add(call)
	}
}

func (t *Test) note(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.notes, text) {
		t.notes = append(t.notes, text)
	}
}

// Made returns the tape of this run so far, with its secrets hidden.
func (t *Test) Made() (*input.Tape, error) { return t.loadOwn(madeFile) }

func (t *Test) loadOwn(name string) (*input.Tape, error) {
	source := input.Source{Name: "the tape of this run", Path: t.path(name)}
	if !fsutil.Exists(source.Path) {
		return &input.Tape{Source: source}, nil
	}
	return new(input.Input).Load(source)
}

// realTraffic returns what real servers were asked in this run.
func (t *Test) realTraffic() (*input.Tape, error) {
	if t.Mode == Recording {
		return t.Made()
	}
	return t.loadOwn(realFile)
}

// Calls returns the calls that the agent has made so far, in order and without housekeeping.
func (t *Test) Calls() ([]*tape.Call, error) {
	made, err := t.Made()
	if err != nil {
		return nil, err
	}
	return workOf(made.Sessions...), nil
}

func workOf(sessions ...*input.Session) []*tape.Call {
	calls := []*tape.Call{}
	for _, session := range sessions {
		for _, call := range session.Calls {
			if call.From == tape.Client && call.Request.Line != nil && !mcp.IsHousekeeping(call.Method) {
				calls = append(calls, call)
			}
		}
	}
	slices.SortFunc(calls, func(a, b *tape.Call) int { return a.N - b.N })
	return calls
}
