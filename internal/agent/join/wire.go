// Package join is the recorder's side of a run: it finds the run that it was started
// under, and asks it where to record and whether a tape stands in for the server.
//
// A run is a private folder with two sockets. Each connection to the first opens with a Hello. The one that
// joins stays open, and carries Orders and Notices. The second socket serves the tape over HTTP.
package join

import (
	"bufio"
	"encoding/json"
	"net"
	"regexp"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// The sockets in a run's folder, and the header that tells the second which member calls.
const (
	ControlSocket = "run"
	HTTPSocket    = "http"
	MemberHeader  = "Mcptape-Member"
)

// A Role is what a connection is for.
type Role string

// The roles of a connection.
const (
	Joins Role = "joins"
	// CarriesClient is the stdio of a client that the run answers from its tape.
	CarriesClient Role = "client"
	// CarriesServer is the stdio of a real server, which the run has ordered.
	CarriesServer Role = "server"
)

// A Hello opens a connection.
type Hello struct {
	Role Role
	// Name and Cwd are those of a recorder that joins. Its other connections give its Member.
	Name, Cwd string
	Member    string
	Secrets   Secrets
}

// Secrets are what a recorder hides, so that the run's report can hide them too.
type Secrets struct {
	Keys, Environ []string
	Patterns      []*regexp.Regexp
	Values        map[string]string
}

// A Welcome answers a recorder that joins.
type Welcome struct {
	// Refusal, if set, says why it must not go on.
	Refusal string
	// Member is its id, which is also that of its first session.
	Member string
	// Tapes are the files that get its client's traffic.
	Tapes []string
	// Replays means that the run answers the client. RealTape then gets the traffic of any real server.
	Replays  bool
	RealTape string
	// Environ is the run's environment, whose secrets the client may have kept from the recorder.
	Environ []string
}

// An Order goes from the run to a recorder. The end of the connection orders it to finish.
type Order struct {
	StartServer bool
	// End is how the replayed server has ended.
	End *tape.End
}

// A Notice tells the run why a recorder could not do its job.
type Notice struct{ Failure string }

// A Conn is a connection between a run and a recorder: lines of JSON, and after them perhaps a server's stdio.
type Conn struct {
	socket *net.UnixConn
	reader *bufio.Reader
}

// NewConn returns the Conn on a socket.
func NewConn(socket *net.UnixConn) *Conn { return &Conn{socket, bufio.NewReader(socket)} }

// Send writes a value as one line. It is safe for concurrent use.
func (c *Conn) Send(value any) error {
	_, err := c.Write(append(rawjson.Marshal(value), '\n'))
	return err
}

// Receive reads one line into value.
func (c *Conn) Receive(value any) error {
	line, err := c.reader.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, value)
}

func (c *Conn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *Conn) Write(p []byte) (int, error) { return c.socket.Write(p) }

// CloseWrite tells the other side that nothing more will come.
func (c *Conn) CloseWrite() error { return c.socket.CloseWrite() }

// Close closes the connection.
func (c *Conn) Close() error { return c.socket.Close() }
