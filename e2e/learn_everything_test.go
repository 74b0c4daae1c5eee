//go:build e2e

package e2e

// server-everything puts the local time of day into prose and base64, and mints ids for elicitations.
// The session leaves out get-env, and gzip-file-as-resource, which fetches a URL.
var everythingServer = realServer{
	name:    "everything",
	code:    "e2e/peers/node_modules/@modelcontextprotocol/server-everything",
	command: []string{"node", "server-everything/dist/index.js"},
	client: tsClient("v1", `[
		{"wait":700},
		{"method":"listTools"},
		{"method":"listPrompts"},
		{"method":"listResources"},
		{"tool":"echo","args":{"message":"hi"}},
		{"tool":"get-sum","args":{"a":2,"b":3}},
		{"tool":"get-tiny-image","args":{}},
		{"tool":"get-annotated-message","args":{"messageType":"error","includeImage":true}},
		{"tool":"get-resource-links","args":{"count":2}},
		{"tool":"get-resource-reference","args":{}},
		{"tool":"get-resource-reference","args":{"resourceType":"Blob","resourceId":2}},
		{"tool":"get-structured-content","args":{"location":"Chicago"}},
		{"tool":"get-roots-list","args":{}},
		{"tool":"trigger-long-running-operation","args":{"duration":0.1,"steps":2}},
		{"tool":"trigger-sampling-request","args":{"prompt":"hi"}},
		{"tool":"trigger-elicitation-request","args":{}},
		{"tool":"trigger-url-elicitation","args":{"url":"http://127.0.0.1/consent"}},
		{"tool":"toggle-simulated-logging","args":{}},
		{"tool":"toggle-simulated-logging","args":{}},
		{"tool":"toggle-subscriber-updates","args":{}},
		{"tool":"toggle-subscriber-updates","args":{}},
		{"method":"readResource","args":{"uri":"demo://resource/dynamic/text/1"}},
		{"method":"readResource","args":{"uri":"demo://resource/dynamic/blob/2"}},
		{"method":"getPrompt","args":{"name":"resource-prompt","arguments":{"resourceType":"Text","resourceId":"3"}}}]`),
	clockAt: "tools/call get-resource-reference",
	bugs: []bug{{
		name: "a time is three hours late",
		file: "server-everything/dist/resources/templates.js",
		from: "plaintext resource created at ${timestamp}",
		to:   "plaintext resource created at ${new Date(Date.now() - 3 * 3600e3).toLocaleTimeString()}",
		at:   "tools/call get-resource-reference",
	}, {
		name: "a time in base64 is invalid",
		file: "server-everything/dist/resources/templates.js",
		from: "blob created at ${timestamp}",
		to:   "blob created at ${new Date(NaN)}",
		at:   "tools/call get-resource-reference #2",
	}, {
		name: "a number beside a time in base64 is wrong",
		file: "server-everything/dist/resources/templates.js",
		from: "${resourceId}: This is a base64",
		to:   "${resourceId + 1}: This is a base64",
		at:   "tools/call get-resource-reference #2",
	}, {
		name: "the answer names another id than the elicitation",
		file: "server-everything/dist/tools/trigger-url-elicitation.js",
		from: "`Elicitation ID: ${elicitationId}",
		to:   "`Elicitation ID: ${randomUUID()}",
		at:   "elicitation/create #2",
	}},
}
