// Package lint finds what in a session breaks the protocol or will upset a client.
package lint

import (
	"strings"

	"github.com/mcptape/mcptape/internal/term"
)

// A Severity says whether a finding fails the command.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A rule's name is kept across releases: people pass it to --disable.
type rule struct {
	name     string
	severity Severity
	about    string
	cure     string
}

var (
	strayStdout      = rule{"stray-stdout", Error, "the server wrote something else than a message", "write logs and banners to stderr"}
	malformed        = rule{"malformed-message", Error, "a message is not valid JSON-RPC for MCP", "send it through an MCP SDK, or correct that member"}
	reusedID         = rule{"reused-id", Error, "a request has an id that is taken", "count ids up, and never reuse one in a session"}
	unknownAnswer    = rule{"unknown-answer", Error, "an answer has the id of no waiting request", "answer each request once, with its exact id, and never a notification"}
	unanswered       = rule{"unanswered-call", Error, "a request was never answered", "answer every request, with an error if need be; stderr may say why not"}
	badHandshake     = rule{"bad-handshake", Error, "initialize is missing, repeated or incomplete", "open with initialize, await its answer, then send notifications/initialized"}
	missingMeta      = rule{"missing-meta", Error, "a request of 2026-07-28 lacks a key in _meta", "put the protocol version and the client's capabilities in every request"}
	wrongEra         = rule{"wrong-era", Error, "a message belongs to another protocol version", "use only what the negotiated version has"}
	undeclared       = rule{"undeclared-capability", Error, "a capability is used but was not declared", "declare the capability, or do not use it"}
	invalidArguments = rule{"invalid-arguments", Error, "arguments break the tool's inputSchema", "correct the call, or the schema if it is too strict"}
	invalidOutput    = rule{"invalid-output", Error, "structuredContent breaks the tool's outputSchema", "return what the schema promises; SDK clients throw otherwise"}
	uncheckedSchema  = rule{"unchecked-schema", Warning, "a tool's schema cannot be applied", "keep the schema valid and self-contained; no $ref is ever fetched"}
	strayProgress    = rule{"stray-progress", Warning, "progress names no call in flight", "send progress only for a request's own token, and before its answer"}

	rules = []rule{strayStdout, malformed, reusedID, unknownAnswer, unanswered, badHandshake, missingMeta, wrongEra, undeclared, invalidArguments, invalidOutput, uncheckedSchema, strayProgress}
)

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
		list += "  " + r.name + strings.Repeat(" ", 23-len(r.name)) + r.about + "\n"
	}
	return list
}

// A Finding is one fault, at one line.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Session  string   `json:"session"`
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
	Cure     string   `json:"cure"`
}

// Print writes the finding as compilers do.
func (f Finding) Print(out term.Screen) {
	color := map[Severity]term.Color{Error: term.Red, Warning: term.Yellow}[f.Severity]
	out.Line("%s:%d: %s: %s [%s]\n    %s", term.Safe(f.File), f.Line, out.Paint(color, string(f.Severity)), term.Safe(f.Message), f.Rule, out.Paint(term.Dim, "cure: "+f.Cure))
}
