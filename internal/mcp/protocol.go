package mcp

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// Methods that mcptape treats specially.
const (
	Initialize   = "initialize"
	Discover     = "server/discover"
	Ping         = "ping"
	SetLogLevel  = "logging/setLevel"
	ListTools    = "tools/list"
	CallTool     = "tools/call"
	GetPrompt    = "prompts/get"
	ReadResource = "resources/read"
	Subscribe    = "resources/subscribe"
	Unsubscribe  = "resources/unsubscribe"
	Listen       = "subscriptions/listen"
	GetTask      = "tasks/get"
	TaskResult   = "tasks/result"
	UpdateTask   = "tasks/update"
	Sample       = "sampling/createMessage"
	Elicit       = "elicitation/create"
	ListRoots    = "roots/list"

	Initialized     = "notifications/initialized"
	RootsChanged    = "notifications/roots/list_changed"
	Cancelled       = "notifications/cancelled"
	Progress        = "notifications/progress"
	Log             = "notifications/message"
	Acknowledged    = "notifications/subscriptions/acknowledged"
	ResourceUpdated = "notifications/resources/updated"
)

// Keys of _meta in the modern era.
const (
	MetaPrefix       = "io.modelcontextprotocol/"
	MetaVersion      = MetaPrefix + "protocolVersion"
	MetaCapabilities = MetaPrefix + "clientCapabilities"
	MetaClientInfo   = MetaPrefix + "clientInfo"
	MetaServerInfo   = MetaPrefix + "serverInfo"
	MetaLogLevel     = MetaPrefix + "logLevel"
	MetaSubscription = MetaPrefix + "subscriptionId"
	MetaRelatedTask  = MetaPrefix + "related-task"
)

// Error codes of JSON-RPC and of the modern era.
const (
	CodeParse              = -32700
	CodeInvalidRequest     = -32600
	CodeMethodNotFound     = -32601
	CodeInvalidParams      = -32602
	CodeInternal           = -32603
	CodeHeaderMismatch     = -32020
	CodeMissingCapability  = -32021
	CodeUnsupportedVersion = -32022
)

// The legacy era opens with initialize. The modern era has no handshake, and
// repeats the version and capabilities in every request's _meta.
const (
	LastLegacyVersion  = "2025-11-25"
	FirstModernVersion = "2026-07-28"
)

// IsLegacyVersion reports whether version is a published revision of the legacy era.
func IsLegacyVersion(version string) bool {
	return slices.Contains([]string{"2024-11-05", "2025-03-26", "2025-06-18", LastLegacyVersion}, version)
}

// IsModernError reports whether only a server of the modern era answers with code.
func IsModernError(code int) bool {
	return code <= CodeHeaderMismatch && code >= CodeUnsupportedVersion
}

// IsLegacyOnly reports whether method is a request, after the handshake, that the modern era no longer has.
func IsLegacyOnly(method string) bool {
	return method == Ping || method == SetLogLevel || method == Subscribe || method == Unsubscribe
}

// IsHandshake reports whether method opens a session in either era.
func IsHandshake(method string) bool {
	return method == Initialize || method == Initialized || method == Discover
}

// IsHousekeeping reports whether a request is one that an SDK sends of its own accord, whenever and
// as often as it likes: a handshake, a probe, a ping, a list, or what sets up logs and change notifications.
func IsHousekeeping(method string) bool {
	switch method {
	case Initialize, Discover, Ping, SetLogLevel, Listen:
		return true
	}
	return strings.HasSuffix(method, "/list")
}

// IsNotification reports whether method is one that is sent without an id.
func IsNotification(method string) bool { return strings.HasPrefix(method, "notifications/") }

// Meta returns one key of the _meta in params or in a result.
func Meta(payload []byte, key string) []byte {
	if !bytes.Contains(payload, []byte(`"_meta"`)) {
		return nil
	}
	return rawjson.Get(payload, "_meta", key)
}

// A Profile is what a client says about itself.
type Profile struct {
	Version      string
	Capabilities []byte
	Info         []byte
}

// ProfileOf reads the params of initialize or of a modern request. The Version
// is empty for any other request.
func ProfileOf(method string, params []byte) Profile {
	if method == Initialize {
		return Profile{
			Version:      rawjson.GetString(params, "protocolVersion"),
			Capabilities: rawjson.Get(params, "capabilities"),
			Info:         rawjson.Get(params, "clientInfo"),
		}
	}
	return Profile{
		Version:      rawjson.String(Meta(params, MetaVersion)),
		Capabilities: Meta(params, MetaCapabilities),
		Info:         Meta(params, MetaClientInfo),
	}
}

// IsModern reports whether a request's params carry the modern era's version.
func IsModern(params []byte) bool { return Meta(params, MetaVersion) != nil }

// MissingMeta returns a key that a modern request must have and params lacks, or "".
func MissingMeta(params []byte) string {
	switch {
	case !rawjson.IsString(Meta(params, MetaVersion)):
		return MetaVersion
	case !rawjson.IsObject(Meta(params, MetaCapabilities)):
		return MetaCapabilities
	}
	return ""
}

// ServerInfo returns the server's identity from a result of either era, or nil.
func ServerInfo(method string, result []byte) []byte {
	if method == Initialize {
		return rawjson.Get(result, "serverInfo")
	}
	return Meta(result, MetaServerInfo)
}

// LogLevelRank orders log levels from debug up; an unknown level is -1.
func LogLevelRank(level string) int {
	return slices.Index([]string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}, level)
}

// IsRetry reports whether params answer an earlier input_required result.
func IsRetry(params []byte) bool {
	return rawjson.Get(params, "requestState") != nil || rawjson.Get(params, "inputResponses") != nil
}

// InputRequests returns the object of questions in a result or a task that asks for input, or nil.
func InputRequests(result []byte) []byte {
	if !bytes.Contains(result, []byte(`"inputRequests"`)) {
		return nil
	}
	return rawjson.Get(result, "inputRequests")
}
