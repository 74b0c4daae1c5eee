// Package agent runs an agent with all its servers. A Run gathers their recorders' traffic on one
// tape. A Test is a run that answers from a tape instead, and judges the calls that were made.
package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/agent/join"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

const (
	// leaveWait is how long recorders get to see that their clients have gone, before they are told to finish.
	leaveWait = 200 * time.Millisecond
	// finishWait covers the steps in which a recorder stops its server.
	finishWait = 4 * transport.Grace
	// longestTempDir leaves room for a socket's path, of which macOS takes 104 bytes.
	longestTempDir = 70
)

// A Run is what recorders join. It lasts until Close.
type Run struct {
	folder *fsutil.TempDir
	held   *os.File // the folder, kept open so that a recorder can find it from this process
	// admit says what a recorder is to do. If it is to replay, the server answers its client.
	admit    func(join.Hello) (join.Welcome, *replay.Server, error)
	listener *net.UnixListener
	web      http.Server

	mu       sync.Mutex // guards all that follows
	members  map[string]*member
	empty    chan struct{} // closed while there is no member
	usedIDs  map[string]bool
	nextID   string
	names    map[string]bool
	failures []Failure
	isClosed bool
}

// A Failure is why a recorder could not do its job.
type Failure struct{ Server, Why string }

// Record starts a run whose recorders all add to the tape at path. The first session gets the id firstID.
func Record(path, firstID string) (*Run, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	r, err := newRun(join.RunPrefix, firstID)
	if err != nil {
		return nil, err
	}
	r.serve(func(join.Hello) (join.Welcome, *replay.Server, error) {
		return join.Welcome{Tapes: []string{path}}, nil, nil
	})
	return r, nil
}

func newRun(prefix, firstID string) (*Run, error) {
	parent := os.TempDir()
	if len(parent) > longestTempDir && filepath.Separator == '/' {
		parent = "/tmp"
	}
	folder, err := fsutil.MakeTempDir(parent, prefix)
	if err != nil {
		return nil, err
	}
	r := &Run{
		folder:  folder,
		members: map[string]*member{},
		empty:   make(chan struct{}),
		usedIDs: map[string]bool{},
		nextID:  firstID,
		names:   map[string]bool{},
	}
	close(r.empty)
	if err := r.listen(); err != nil {
		r.Close()
		return nil, err
	}
	// The folder ends PATH, so a config that says "mcptape" works even if we were started by our path.
	if self, err := os.Executable(); err == nil {
		_ = os.Symlink(self, r.path("mcptape"))
	}
	return r, nil
}

func (r *Run) path(name string) string { return filepath.Join(r.folder.Path, name) }

func (r *Run) listen() (err error) {
	r.held, err = os.Open(r.folder.Path)
	if err != nil {
		return err
	}
	r.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: r.path(join.ControlSocket)})
	if err != nil {
		return err
	}
	web, err := net.Listen("unix", r.path(join.HTTPSocket))
	if err != nil {
		return err
	}
	r.web.Handler = http.HandlerFunc(r.serveHTTP)
	r.web.ErrorLog = log.New(io.Discard, "", 0)
	go func() { _ = r.web.Serve(web) }()
	return nil
}

func (r *Run) serve(admit func(join.Hello) (join.Welcome, *replay.Server, error)) {
	r.admit = admit
	go func() {
		for {
			socket, err := r.listener.AcceptUnix()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(10 * time.Millisecond) // out of descriptors, until a recorder leaves
			default:
				go r.greet(join.NewConn(socket))
			}
		}
	}()
}

// Env returns the variables that make a recorder join.
func (r *Run) Env() []string { return join.Env(r.folder.Path) }

func (r *Run) greet(conn *join.Conn) {
	var hello join.Hello
	err := conn.Receive(&hello)
	m := r.member(hello.Member)
	switch {
	case err != nil:
	case hello.Role == join.Joins:
		r.host(conn, hello)
	case m == nil || m.server == nil:
	case hello.Role == join.CarriesClient:
		m.answer(conn)
	case hello.Role == join.CarriesServer:
		select {
		case m.real <- conn:
		case <-m.ctx.Done():
		}
		<-m.ctx.Done()
	}
	_ = conn.Close()
}

func (r *Run) member(id string) *member {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.members[id]
}

// host looks after one recorder, until it leaves.
func (r *Run) host(control *join.Conn, hello join.Hello) {
	welcome, server, err := r.admit(hello)
	if err != nil {
		r.fail(hello.Name, err.Error())
		_ = control.Send(join.Welcome{Refusal: err.Error()})
		return
	}
	ctx, leave := context.WithCancel(context.Background())
	defer leave()
	m := &member{control: control, server: server, real: make(chan *join.Conn), ctx: ctx}
	if welcome.RealTape != "" {
		m.server = server.Forwarding(m.startServer)
	}
	if server != nil {
		m.handler = m.server.Handler(ctx)
	}
	welcome.Replays = server != nil
	welcome.Environ = os.Environ()
	welcome.Member = r.add(m, hello.Name)
	if welcome.Member == "" {
		return
	}
	defer r.remove(welcome.Member)
	_ = control.Send(welcome) // a recorder that has gone shows below
	for {
		var notice join.Notice
		if control.Receive(&notice) != nil {
			return
		}
		r.fail(hello.Name, notice.Failure)
	}
}

// add returns a new member's id, or "" if the run is over.
func (r *Run) add(m *member, name string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isClosed {
		return ""
	}
	for r.usedIDs[r.nextID] {
		r.nextID = tape.NewID()
	}
	if len(r.members) == 0 {
		r.empty = make(chan struct{})
	}
	r.usedIDs[r.nextID] = true
	r.members[r.nextID] = m
	r.names[name] = true
	return r.nextID
}

func (r *Run) remove(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.members, id)
	if len(r.members) == 0 {
		close(r.empty)
	}
}

func (r *Run) fail(server, why string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if failure := (Failure{server, why}); !slices.Contains(r.failures, failure) {
		r.failures = append(r.failures, failure)
	}
}

func (r *Run) serveHTTP(w http.ResponseWriter, request *http.Request) {
	m := r.member(request.Header.Get(join.MemberHeader))
	if m == nil || m.handler == nil {
		http.Error(w, "mcptape: the test has ended", http.StatusGone)
		return
	}
	m.handler.ServeHTTP(w, request)
}

// Finish takes no more recorders, and waits for those that are left to stop their servers. Hurry ends the wait.
func (r *Run) Finish(hurry <-chan struct{}) error {
	r.mu.Lock()
	r.isClosed = true
	empty := r.empty
	members := slices.Collect(maps.Values(r.members))
	r.mu.Unlock()
	if transport.ClosesWithin(empty, leaveWait) {
		return nil
	}
	for _, m := range members {
		_ = m.control.CloseWrite()
	}
	select {
	case <-empty:
	case <-hurry:
	case <-time.After(finishWait):
		return fmt.Errorf("a recorder had not finished %s after the end of the run", finishWait)
	}
	return nil
}

// Servers returns the names of the recorders that have joined, sorted.
func (r *Run) Servers() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.names))
}

// Failures returns why recorders could not do their jobs.
func (r *Run) Failures() []Failure {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.failures)
}

// Close removes all that the run has made.
func (r *Run) Close() {
	if r.listener != nil {
		_ = r.listener.Close()
	}
	_ = r.held.Close()
	_ = r.web.Close()
	r.folder.Remove()
}
