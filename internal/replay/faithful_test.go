package replay_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

func modernRequest(id, method, params, capabilities string) string {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":%s}`
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":{%s,`+meta+`}}`, id, method, params, capabilities)
}

func TestAClientIsAskedOnlyForWhatItDeclared(t *testing.T) {
	const form, link = `{"method":"elicitation/create","params":{}}`, `{"method":"elicitation/create","params":{"mode":"url"}}`
	const withTools = `{"method":"sampling/createMessage","params":{"tools":[]}}`
	for _, test := range []struct{ question, declared, missing string }{
		{form, `{"elicitation":{}}`, ""},
		{form, `{}`, `{"elicitation":{}}`},
		{form, `{"elicitation":null}`, `{"elicitation":{}}`},
		{form, `{"elicitation":{"url":{}}}`, `{"elicitation":{"form":{}}}`},
		{link, `{"elicitation":{}}`, `{"elicitation":{"url":{}}}`},
		{link, `{"elicitation":{"url":{}}}`, ""},
		{withTools, `{"sampling":{}}`, `{"sampling":{"tools":{}}}`},
	} {
		t.Run(test.question+test.declared, func(t *testing.T) {
			call := func(capabilities string) string { return modernRequest("1", "tools/call", `"name":"a"`, capabilities) }
			asks := `{"resultType":"input_required","inputRequests":{"q":` + test.question + `}}`
			modern := connect(t, recorded(call(`{"all":{}}`), asks), replay.Options{}).send(call(test.declared))

			asked := []string{`< {"id":7,` + test.question[1:], `> {"id":7,"result":{}}`}
			c := connect(t, recorded(tool("a", `{}`), `"done"`, asked...), replay.Options{})
			c.replies = []string{`"result":{}`}
			c.send(initialize("2025-11-25", test.declared))
			legacy := c.outline(tool("a", `{}`))

			if test.missing == "" {
				testkit.Matches(t, modern, "input_required")
				testkit.Matches(t, legacy, `create.*, "done"`)
				return
			}
			testkit.Matches(t, modern, `"code":-32021`, `\Q"requiredCapabilities":`+test.missing+`\E`)
			testkit.Matches(t, legacy, `^-32602 .*lacks that capability$`)
		})
	}
}

func TestAQuestionThatTheRecordedClientRefusedIsLeftOut(t *testing.T) {
	refused := []string{`< {"id":7,"method":"elicitation/create"}`, `> {"id":7,"error":{"code":-32601,"message":"no"}}`}
	c := connect(t, recorded(tool("a", `{}`), `"done"`, refused...), replay.Options{Strict: true})
	c.send(initialize("2025-11-25", `{}`))
	c.expect(step{tool("a", `{}`), `"done"`})
}

func TestTheServerEndsASubscription(t *testing.T) {
	const tag = `"_meta":{"io.modelcontextprotocol/subscriptionId":9}`
	listen := func(id string) string { return modernRequest(id, "subscriptions/listen", `"notifications":{}`, `{}`) }
	opened := "> " + listen("9") + "\n" + `< {"method":"notifications/subscriptions/acknowledged","params":{` + tag + "}}\n"
	const closing = `< {"jsonrpc":"2.0","id":9,"result":{` + tag + "}}\n"
	const cancelled = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":9}}` + "\n"
	first := modernRequest("1", "tools/call", `"name":"first"`, `{}`)
	shutDown := modernRequest("1", "tools/call", `"name":"shutdown"`, `{}`)
	const done = `{"jsonrpc":"2.0","id":1,"result":{}}`
	const closed = done + "\n" + `{"jsonrpc":"2.0","id":"L","result":{"_meta":{"io.modelcontextprotocol/subscriptionId":"L"}}}`

	for name, test := range map[string]struct{ tape, want string }{
		"after a call":               {recorded(shutDown, `{}`) + closing, closed},
		"during a call":              {recorded(shutDown, `{}`, closing), closed},
		"since its client cancelled": {recorded(shutDown, `{}`) + "> " + cancelled + closing, done},
		"by cancelling it": {
			recorded(shutDown, `{}`) + "< " + cancelled,
			done + "\n" + `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"L"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t, opened+recorded(first, `{}`)+test.tape, replay.Options{})
			c.send(listen(`"L"`))
			testkit.Equal(t, c.send(first), done)
			testkit.Equal(t, c.send(shutDown), test.want)
		})
	}

	t.Run("over HTTP, the stream ends", func(t *testing.T) {
		server, _ := load(t, opened+closing, replay.Options{})
		response := testkit.Fetch(t, http.MethodPost, serve(t, server), listen(`"L"`),
			"Mcp-Protocol-Version: 2026-07-28", "Mcp-Method: subscriptions/listen")
		testkit.Matches(t, testkit.StatusAndBody(t, response), `(?s)acknowledged.*"id":"L","result"`)
	})
}

func TestADirectoryOfOneStepIsNotTakenForARoute(t *testing.T) {
	transcript := `{"tape":1,"cwd":"/app"}` + "\n" +
		recorded(tool("routes", `{}`), `"see /app/users, and /app/routes.js"`) +
		recorded(tool("list", `{"path":"/app"}`), `"see /app/users"`)
	connect(t, transcript, replay.Options{Cwd: "/home/ci"}).expect(
		step{tool("routes", `{}`), `"see /app/users, and /home/ci/routes.js"`},
		step{tool("list", `{"path":"/home/ci"}`), `"see /home/ci/users"`},
	)
}

func TestOnePlaceForAllClients(t *testing.T) {
	logging := func(n int) string { return tool("log", fmt.Sprintf(`{"n":%d}`, n)) }
	calls := recorded(logging(1), `"first"`) + recorded(logging(2), `"second"`)

	c := connect(t, header+`{"ignore":".params.arguments.n"}`+"\n"+calls, replay.Options{SharedPlace: true, Strict: true})
	c.expect(step{logging(1), `"first"`})
	c.Client = c.server.NewClient(t.Context(), c.receive)
	c.expect(step{logging(1), `"second"`})

	c = connect(t, calls, replay.Options{SharedPlace: true, Strict: true})
	c.send(logging(1))
	testkit.Matches(t, c.send(logging(3)), "the nearest is call 2")
	notMade, notRetried, err := c.server.Unplayed()
	testkit.Equal(t, fmt.Sprint(notMade, notRetried, err), "[2] [] <nil>")
}

func TestEachClientHasItsOwnDirectory(t *testing.T) {
	transcript := `{"tape":1,"cwd":"/mcptape/cwd"}` + "\n" + recorded(tool("stat", `{"path":"/mcptape/cwd/a"}`), `"/mcptape/cwd/a"`)
	c := connect(t, transcript, replay.Options{Cwd: "/tmp/first", Strict: true})
	c.expect(step{tool("stat", `{"path":"/tmp/first/a"}`), `"/tmp/first/a"`})
	c.Client = c.server.In("/tmp/second").NewClient(t.Context(), c.receive)
	c.expect(step{tool("stat", `{"path":"/tmp/second/a"}`), `"/tmp/second/a"`})
}

func TestWhichServerIsReplayed(t *testing.T) {
	session := func(name, own string) string {
		return fmt.Sprintf(`{"tape":1,"name":%q}`+"\n", name) +
			recorded(initialize("2025-11-25", `{}`), `{"serverInfo":{"name":"`+own+`"}}`) + recorded(look, `"`+name+`"`)
	}
	two := session("a", "files") + session("b", "db")
	connect(t, two, replay.Options{Server: "b"}).expect(step{look, `"b"`}, step{look, `"b"`})
	connect(t, session("a", "db")+session("b", "db"), replay.Options{}).expect(step{look, `"a"`}, step{look, `"b"`})
	connect(t, session("db", "db")+session("b", "db"), replay.Options{Server: "db"}).expect(step{look, `"db"`}, step{look, `"db"`})

	for server, want := range map[string]string{"": "call themselves db, files, so --server must", "c": `no server named "c"`} {
		_, err := replay.Load(testkit.Open(t, two), replay.Options{Server: server})
		testkit.Matches(t, fmt.Sprint(err), want)
	}
}
