//go:build unix

package transport_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
)

func TestASpawnedServersEvents(t *testing.T) {
	tests := []struct{ name, script, want string }{
		{"it echoes until its stdin closes", "cat", "exited with code 0|server " + ping},
		{"it has stderr and an environment", "echo $GREETING >&2; exit 3", "exited with code 3|stderr hello"},
		{"it is killed", "printf torn; kill -KILL $$", "server torn|was killed by SIGKILL"},
		{"a child of its own holds the pipe", "sleep 1000 & exit 0", "exited with code 0"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			conn, err := transport.Spawn([]string{"sh", "-c", test.script}, []string{"GREETING=hello"}, io.Discard)
			testkit.Must(t, err)
			send(conn, ping)
			conn.Close()
			var events []string
			for event := range conn.Events() {
				if event.End != nil {
					events = append(events, event.End.Describe())
				} else {
					events = append(events, fmt.Sprintf("%s %s", event.From, event.Data))
				}
			}
			slices.Sort(events)
			testkit.Equal(t, strings.Join(events, "|"), test.want)
		})
	}
}

func TestAServerThatIgnoresItsStdinIsTerminated(t *testing.T) {
	process, err := transport.Start([]string{"sleep", "1000"}, nil)
	testkit.Must(t, err)
	process.Stop(0, nil)
	testkit.Equal(t, process.Wait().Signal, "SIGTERM")
}
