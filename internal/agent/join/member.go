package join

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// lastRequestsWait is how long a recorder that must stop lets the run take the client's last requests.
const lastRequestsWait = 250 * time.Millisecond

// ErrRunEnded means that the run that a recorder was started under is over.
var ErrRunEnded = errors.New("has ended")

// A Member is a recorder that has joined a run.
type Member struct {
	Welcome
	folder  string
	control *Conn

	ended     <-chan struct{} // closed when the run ends, or this recorder leaves it
	end       context.CancelFunc
	replayEnd chan tape.End
	servers   sync.WaitGroup // the real ones that were ordered
}

// Join joins the run in folder. The caller must call Listen, and in the end Leave.
func Join(folder string, header tape.Header, secrets Secrets) (*Member, error) {
	ctx, end := context.WithCancel(context.Background())
	m := &Member{folder: folder, ended: ctx.Done(), end: end, replayEnd: make(chan tape.End, 1)}
	var err error
	m.control, err = m.dial(Hello{Role: Joins, Name: header.Name, Cwd: header.Cwd, Secrets: secrets})
	if err == nil {
		err = m.control.Receive(&m.Welcome)
	}
	if err != nil {
		err = fmt.Errorf("the mcptape run or test that this was started under %w: %w", ErrRunEnded, err)
		return nil, term.Hint(err, "to record outside it, set %s to nothing", Variable)
	}
	if m.Refusal != "" {
		return nil, errors.New(m.Refusal)
	}
	keepServersOut()
	return m, nil
}

func (m *Member) dial(hello Hello) (*Conn, error) {
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: filepath.Join(m.folder, ControlSocket)})
	if err != nil {
		return nil, err
	}
	conn := NewConn(socket)
	return conn, conn.Send(hello)
}

// Listen starts to take the run's orders. Serve is to be the real server for one client, until that closes its end.
func (m *Member) Listen(serve func(client *Conn) error) {
	go func() {
		defer m.end()
		for {
			var order Order
			if m.control.Receive(&order) != nil {
				return
			}
			if order.End != nil {
				m.replayEnd <- *order.End
			}
			if order.StartServer {
				m.servers.Go(func() { m.serveRun(serve) })
			}
		}
	}()
}

func (m *Member) serveRun(serve func(client *Conn) error) {
	conn, err := m.dial(Hello{Role: CarriesServer, Member: m.Member})
	if err != nil {
		return
	}
	defer conn.Close()
	m.Fail(serve(conn))
}

// Ended is closed when the recorder must finish, since the run is over or it is leaving.
func (m *Member) Ended() <-chan struct{} { return m.ended }

// Fail tells the run of an error, unless it is nil. A client may swallow all that a recorder says.
func (m *Member) Fail(err error) {
	if err != nil {
		_ = m.control.Send(Notice{Failure: err.Error()}) // if the run has gone, nobody needs to know
	}
}

// Leave stops the real servers that the run ordered, and leaves it.
func (m *Member) Leave() {
	m.end()
	m.servers.Wait()
	_ = m.control.Close()
}

// Replay lets the run answer a stdio client, and returns how the replayed server ended.
func (m *Member) Replay(client record.Client, session *record.Session) (tape.End, error) {
	conn, err := m.dial(Hello{Role: CarriesClient, Member: m.Member})
	if err != nil {
		return tape.End{}, err
	}
	defer conn.Close()
	go func() {
		_ = session.Relay(conn, client.In, tape.Client) // it fails only once the run has closed its end
		_ = conn.CloseWrite()
	}()
	answered := make(chan struct{})
	var end tape.End
	go func() {
		defer close(answered)
		if session.Relay(client.Out, conn, tape.Server) != nil {
			return // the client has gone
		}
		select {
		case end = <-m.replayEnd:
		case <-m.ended:
		}
	}()
	select {
	case <-answered:
		return end, nil
	case <-client.Signals:
	case <-m.ended:
	}
	_ = conn.CloseWrite()
	transport.ClosesWithin(answered, lastRequestsWait)
	return tape.End{}, nil
}

// StandIn returns a remote server like the given one, for which the run answers.
func (m *Member) StandIn(remote *transport.Remote) *transport.Remote {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(m.folder, HTTPSocket))
	}
	// The socket is private, so it needs no TLS whatever the URL says.
	standIn := remote.Via(&http.Transport{DialContext: dial, DialTLSContext: dial, DisableCompression: true})
	standIn.Header = http.Header{MemberHeader: {m.Member}}
	return standIn
}
