package agent

import (
	"context"
	"errors"
	"net/http"

	"github.com/mcptape/mcptape/internal/agent/join"
	"github.com/mcptape/mcptape/internal/replay"
)

// A member is the run's side of one recorder.
type member struct {
	control *join.Conn
	server  *replay.Server // nil unless it replays
	handler http.Handler
	real    chan *join.Conn // the real servers that it has started for us
	ctx     context.Context // ends when it leaves
}

// answer replays for a stdio client.
func (m *member) answer(client *join.Conn) {
	crash, _ := errors.AsType[replay.Crash](m.server.ServeStdio(client, client))
	_ = m.control.Send(join.Order{End: &crash.End}) // the recorder may have gone
	// Closing with requests unread would reset the connection, and lose the last answers.
	_ = client.CloseWrite()
	<-m.ctx.Done()
}

// startServer has the recorder start the real server, since only it has that server's environment.
func (m *member) startServer() (replay.Pipe, error) {
	_ = m.control.Send(join.Order{StartServer: true}) // a recorder that has gone shows below
	select {
	case conn := <-m.real:
		return conn, nil
	case <-m.ctx.Done():
		return nil, errors.New("the recorder ended before it started the real server")
	}
}
