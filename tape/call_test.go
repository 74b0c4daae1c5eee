package tape_test

import (
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestAProbeThatIsTurnedDownIsNoError(t *testing.T) {
	for answer, want := range map[string]tape.Status{
		`< {"id":1,"error":{"code":-32601}}`:                tape.Unsupported,
		`< {"id":1,"error":{"code":-32602}}`:                tape.Unsupported,
		`< {"id":1,"error":{"code":-32022}}`:                tape.Unsupported,
		`{"from":"server","http":{"status":400},"text":""}`: tape.Unsupported,
		`< {"id":1,"error":{"code":-32020}}`:                tape.Failed,
		`{"from":"server","http":{"status":401}}`:           tape.Failed,
		`{"from":"server","http":{"status":502}}`:           tape.Failed,
		`< {"id":1,"result":{}}`:                            tape.OK,
	} {
		testkit.Equal(t, testkit.Calls(t, `> {"id":1,"method":"server/discover"}`+"\n"+answer)[0].Status, want)
	}
}
