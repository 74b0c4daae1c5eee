//go:build e2e

package e2e

// Nothing varies in server-memory's answers, which have no clock. Its data only look like times, ids and sets.
var memoryServer = realServer{
	name: "memory",
	code: "e2e/peers/node_modules/@modelcontextprotocol/server-memory",
	files: `
-- setup.sh --
cp seed.jsonl server-memory/dist/memory.jsonl
-- seed.jsonl --
{"type":"entity","name":"Ada","entityType":"person","observations":["joined 2024-05-06T07:08:09Z","badge 9f8c2d41e07b"]}
`,
	command: []string{"node", "server-memory/dist/index.js"},
	client: tsClient("v2", `[
		{"tool":"create_entities","args":{"entities":[{"name":"tape","entityType":"thing","observations":["red"]}]}},
		{"tool":"add_observations","args":{"observations":[{"entityName":"tape","contents":["long","red"]}]}},
		{"tool":"create_relations","args":{"relations":[{"from":"Ada","to":"tape","relationType":"owns"}]}},
		{"tool":"search_nodes","args":{"query":"ada"}},
		{"tool":"read_graph","args":{}}]`),
	bugs: []bug{{
		name: "a stored time changes",
		file: "seed.jsonl",
		from: "07:08:09Z",
		to:   "07:08:10Z",
		at:   "tools/call search_nodes",
	}, {
		name: "a stored id changes",
		file: "seed.jsonl",
		from: "9f8c2d41e07b",
		to:   "3b7a90c5d1f2",
		at:   "tools/call search_nodes",
	}, {
		name: "a steady order changes",
		file: "server-memory/dist/index.js",
		from: "entity.observations.push(...newObservations)",
		to:   "entity.observations.unshift(...newObservations)",
		at:   "tools/call read_graph",
	}},
}
