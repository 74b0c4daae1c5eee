package agent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/agent"
	"github.com/mcptape/mcptape/internal/agent/join"
	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func session(server string, calls ...string) string {
	return fmt.Sprintf(`{"tape":1,"name":%q}`, server) + strings.Join(calls, "")
}

var shopTape = session("fs", testkit.ToolCall(1, "read", `{"path":"a"}`, `"old"`)) +
	session("db", testkit.ToolCall(1, "save", `{"password":"[redacted:password]","n":1}`, `"saved"`)) +
	session("fs", testkit.ToolCall(1, "read", `{"path":"a"}`, `"new"`))

var requests = map[string][2]string{
	"read":       {"fs", `"method":"tools/call","params":{"name":"read","arguments":{"path":"a"}}`},
	"read-other": {"fs", `"method":"tools/call","params":{"name":"read","arguments":{"path":"b"}}`},
	"save":       {"db", `"method":"tools/call","params":{"name":"save","arguments":{"password":"tulip meadow","n":1}}`},
	"save-other": {"db", `"method":"tools/call","params":{"name":"save","arguments":{"password":"tulip meadow","n":2}}`},
	"read-db":    {"db", `"method":"tools/call","params":{"name":"read","arguments":{"path":"a"}}`},
	"leak":       {"fs", `"method":"tools/call","params":{"name":"read","arguments":{"path":"plain words"}}`},
	"list":       {"fs", `"method":"prompts/list"`},
	"ping":       {"db", `"method":"ping"`},
	"prompt":     {"fs", `"method":"prompts/get","params":{"name":"p"}`},
}

// ask makes one request through a recorder of its own, as a client does that starts a process for each call.
func ask(t *testing.T, test *agent.Test, server, request string) string {
	folder := strings.TrimPrefix(test.Env()[0], join.Variable+"=")
	member, err := join.Join(folder, tape.Header{Name: server}, join.Secrets{Values: map[string]string{"TOK": "plain words"}})
	testkit.Must(t, err)
	defer member.Leave()
	member.Listen(nil)
	sink := &record.Sink{Shared: member.Tapes, Discard: true}
	testkit.Must(t, sink.Open())
	defer sink.Close()
	recorded := record.New(sink, member.Member, nil, member.Fail).Open(tape.Header{Name: server})
	var answer strings.Builder
	_, err = member.Replay(record.Client{In: strings.NewReader(`{"id":1,` + request + "}\n"), Out: &answer}, recorded)
	testkit.Must(t, err)
	return answer.String()
}

// judge makes some of the requests against shopTape, and returns their answers and the printed report.
func judge(t *testing.T, options agent.Options, names string) (answers, report string) {
	t.Setenv(join.Variable, "") // joining sets it
	options.Name = "shop.jsonl"
	options.Mode = agent.Replaying
	options.Old = testkit.Load(t, shopTape)
	test, err := agent.Start(options)
	testkit.Must(t, err)
	defer test.Close()
	for name := range strings.FieldsSeq(names) {
		answers += ask(t, test, requests[name][0], requests[name][1])
	}
	testkit.Must(t, test.Finish(nil))
	verdict, err := test.Judge("")
	testkit.Must(t, err)
	var out strings.Builder
	verdict.Print(term.Screen{Writer: &out})
	return answers, out.String()
}

func failing(t *testing.T, text string) agent.Options {
	fault, err := replay.ParseFault(text, time.ParseDuration)
	testkit.Must(t, err)
	return agent.Options{Replay: replay.Options{Faults: []*replay.Fault{fault}}}
}

func TestVerdicts(t *testing.T) {
	const passed = `\Amcptape: shop.jsonl: passed`
	const once = `error=down,times=1 if .name == "save"`
	tests := []struct {
		name, requests string
		options        agent.Options
		want           string
	}{
		{"the same calls", "read save read", agent.Options{Ordered: true}, passed + ", 3 of 3"},
		{"another order", "save read read", agent.Options{}, passed},
		{"another order, held", "read read save", agent.Options{Ordered: true},
			`\Atoo early: call 3, fs.*\n.*first on the tape: call 2, db`},
		{"housekeeping", "ping read list save ping read", agent.Options{}, `\Anote: fs: prompts/list .* does not count\n.*: passed`},
		{"a call is skipped", "read save", agent.Options{}, `\Anot made: call 3, fs: tools/call read {"path":"a"}\n`},
		{"that is allowed", "read", agent.Options{AllowUnused: true}, passed + ", 1 of 3"},
		{"a call is repeated", "read save save save read", agent.Options{}, `\Arepeated: db: tools/call save .* \(2 times\)\n.*: call 2`},
		{"that too", "read save save read", agent.Options{AllowRepeats: true}, passed},
		{"other params", "read-other save read read", agent.Options{}, `\Amissed: fs: .*"b".*\n.*nearest is call 1.*\n.*arguments.path`},
		{"the wrong server", "read-db", agent.Options{AllowUnused: true}, `\Amissed: db: tools/call read .*\n.*nearest is call 1, fs`},
		{"a prompt that is not on the tape", "prompt", agent.Options{AllowUnused: true}, `\Amissed: fs: prompts/get p\n`},
		{"no recorder at all", "", agent.Options{AllowUnused: true}, `\Aserver: no server was started`},
		{"a retry after a fault", "read save save read", failing(t, once), passed},
		{"giving up after a fault", "read save read", failing(t, once), `\Anote: only a fault answered call 2, db.*\n.*: passed`},
		{"a retry too many", "read save save save read", failing(t, once), `\Arepeated: db`},
		{"a fault that does not strike", "read save read", failing(t, `hang if .name == "sve"`), `\Aa fault never struck: 'hang if`},
		{"a status over stdio", "read save read", failing(t, `status=429 if true`), `never struck: .*went over stdio`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, report := judge(t, test.options, test.requests)
			testkit.Matches(t, report, test.want)
			testkit.Equal(t, strings.Contains(report, ": passed"), strings.Contains(test.want, ": passed"))
		})
	}
}

func TestAllSessionsOfAServerShareOnePlace(t *testing.T) {
	answers, _ := judge(t, agent.Options{}, "read save read")
	testkit.Matches(t, answers, `"old".*\n.*"saved".*\n.*"new"`)
}

func TestWhatIsAllowedPutsNoEqualCallOutOfOrder(t *testing.T) {
	answers, report := judge(t, agent.Options{Ordered: true, AllowUnused: true}, "save read")
	testkit.Matches(t, answers+report, `"saved".*\n.*"new".*\n.*passed, 2 of 3`)

	answers, report = judge(t, agent.Options{Ordered: true, AllowRepeats: true}, "read read save read")
	testkit.Matches(t, answers+report, `"old".*\n.*"old".*\n.*"saved".*\n.*"new".*\n.*passed, 3 of 3`)

	_, report = judge(t, agent.Options{Ordered: true, AllowUnused: true}, "save read read")
	testkit.Matches(t, report, `repeated: fs`)
	_, report = judge(t, agent.Options{Ordered: true, AllowUnused: true}, "read read save")
	testkit.Matches(t, report, `too early: call 3`)
}

func TestTheReportHidesSecrets(t *testing.T) {
	_, report := judge(t, agent.Options{}, "save-other leak")
	testkit.Matches(t, report, `missed: db: .*\[redacted:password\]`, `missed: fs: .*\[redacted:TOK\]`)
	testkit.Lacks(t, report, "tulip", "plain words")
}

func TestARecorderFindsItsRun(t *testing.T) {
	t.Setenv("PATH", "/bin")
	outer := join.Env("/tmp/mcptape-run-1")
	t.Setenv("PATH", strings.TrimPrefix(outer[1], "PATH="))
	inner := join.Env("/tmp/mcptape-test-2")
	t.Setenv("PATH", strings.TrimPrefix(inner[1], "PATH="))
	testkit.Equal(t, os.Getenv("PATH"), "/bin:/tmp/mcptape-test-2")

	t.Setenv(join.Variable, "")
	testkit.Equal(t, join.Find(), "")
	testkit.Must(t, os.Unsetenv(join.Variable))
	testkit.Equal(t, join.Find(), "/tmp/mcptape-test-2")
}
