package lint

import "fmt"

// InvalidOutput names the rule that holds an answer to its tool's outputSchema.
const InvalidOutput = "invalid-output"

// A rule's name is kept across releases: people pass it to --disable.
type rule struct {
	name     string
	severity Severity
	about    string
	cure     string
}

var (
	strayStdout = rule{
		name:     "stray-stdout",
		severity: Error,
		about:    "the server wrote something else than a message",
		cure:     "write logs and banners to stderr",
	}
	malformed = rule{
		name:     "malformed-message",
		severity: Error,
		about:    "a message is not valid JSON-RPC for MCP",
		cure:     "send it through an MCP SDK, or correct that member",
	}
	reusedID = rule{
		name:     "reused-id",
		severity: Error,
		about:    "a request has an id that is taken",
		cure:     "count ids up, and never reuse one in a session",
	}
	unknownAnswer = rule{
		name:     "unknown-answer",
		severity: Error,
		about:    "an answer has the id of no waiting request",
		cure:     "answer each request once, with its exact id, and never a notification",
	}
	unanswered = rule{
		name:     "unanswered-call",
		severity: Error,
		about:    "a request was never answered",
		cure:     "answer every request, with an error if need be; stderr may say why not",
	}
	badHandshake = rule{
		name:     "bad-handshake",
		severity: Error,
		about:    "initialize is missing, repeated or incomplete",
		cure:     "open with initialize, await its answer, then send notifications/initialized",
	}
	missingMeta = rule{
		name:     "missing-meta",
		severity: Error,
		about:    "a request of 2026-07-28 lacks a key in _meta",
		cure:     "put the protocol version and the client's capabilities in every request",
	}
	wrongEra = rule{
		name:     "wrong-era",
		severity: Error,
		about:    "a message belongs to another protocol version",
		cure:     "use only what the negotiated version has",
	}
	undeclared = rule{
		name:     "undeclared-capability",
		severity: Error,
		about:    "a capability is used but was not declared",
		cure:     "declare the capability, or do not use it",
	}
	invalidArguments = rule{
		name:     "invalid-arguments",
		severity: Error,
		about:    "arguments break the tool's inputSchema",
		cure:     "correct the call, or the schema if it is too strict",
	}
	invalidOutput = rule{
		name:     InvalidOutput,
		severity: Error,
		about:    "structuredContent breaks the tool's outputSchema",
		cure:     "return what the schema promises; SDK clients throw otherwise",
	}
	uncheckedSchema = rule{
		name:     "unchecked-schema",
		severity: Warning,
		about:    "a tool's schema cannot be applied",
		cure:     "keep the schema valid and self-contained; no $ref is ever fetched",
	}
	strayProgress = rule{
		name:     "stray-progress",
		severity: Warning,
		about:    "progress names no call in flight",
		cure:     "send progress only for a request's own token, and before its answer",
	}
)

var rules = []rule{
	strayStdout, malformed, reusedID, unknownAnswer, unanswered, badHandshake, missingMeta, wrongEra,
	undeclared, invalidArguments, invalidOutput, uncheckedSchema, strayProgress,
}

// RuleNames returns the name of each rule.
func RuleNames() (names []string) {
	for _, r := range rules {
		names = append(names, r.name)
	}
	return names
}

// RuleList returns a line about each rule.
func RuleList() (list string) {
	for _, r := range rules {
		list += fmt.Sprintf("  %-23s%s\n", r.name, r.about)
	}
	return list
}
