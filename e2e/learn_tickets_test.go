//go:build e2e

package e2e

// A server of ours on the TypeScript v2 SDK, which is the only one here that speaks the modern era.
var ticketsServer = realServer{
	name:    "tickets",
	code:    "e2e/peers/server.mjs",
	command: []string{"node", "server.mjs"},
	client: tsClient("v2", `[
		{"tool":"create_ticket","args":{"title":"a"},"keep":{"FIRST":"`+uuidPattern+`"}},
		{"tool":"create_ticket","args":{"title":"b"},"keep":{"SECOND":"`+uuidPattern+`"}},
		{"tool":"get_ticket","args":{"id":"$FIRST"}},
		{"tool":"get_ticket","args":{"id":"$SECOND"}}]`),
	clockAt: "tools/call create_ticket",
	bugs: []bug{{
		name: "the wrong ticket's id is returned",
		file: "server.mjs",
		from: "answer(tickets.get(id))",
		to:   "answer({ ...tickets.get(id), id: [...tickets.keys()][0] })",
		at:   "tools/call get_ticket #2",
	}, {
		name: "a steady id becomes fresh",
		file: "server.mjs",
		from: `"0b0e7d3c-5f0a-4c4e-9d55-3a1f6a1b2c3d"`,
		to:   "randomUUID()",
		at:   "tools/call create_ticket",
	}, {
		name: "today becomes last week",
		file: "server.mjs",
		from: "day: new Date()",
		to:   "day: new Date(Date.now() - 7 * 864e5)",
		at:   "tools/call create_ticket",
	}},
}

const uuidPattern = "[0-9a-f-]{36}"
