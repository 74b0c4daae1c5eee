package lint

import (
	"bytes"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// handshake is how a session was opened, and what its two sides declared.
type handshake struct {
	opened, answered, confirmed bool // the three steps of the legacy era
	modern                      bool
	complained                  bool
	// opaque means that the recording lacks payloads, so nothing is known of them.
	opaque         bool
	version        string
	client, server []byte // capabilities, nil if unknown
}

func (s *session) checkOpening(m mcp.Message) {
	call, fromClient := s.part.Call, s.part.Line.From == tape.Client
	switch {
	case m.Method == mcp.Initialize:
		if s.answered && !s.isSessionless() {
			s.found(badHandshake, "initialize is sent a second time")
		}
		s.opened, s.modern, s.client = true, false, bytes.Clone(rawjson.Get(m.Params, "capabilities"))
		s.require(m.Params, "initialize", "protocolVersion", "capabilities", "clientInfo")
	case m.Method == mcp.Initialized:
		if s.confirmed = true; !s.opened && s.isWhole() && !s.isSessionless() {
			s.complainOnce("notifications/initialized comes without initialize")
		}
	case m.Kind == mcp.Request && fromClient:
		s.checkRequestEra(m)
	case m.Kind == mcp.Request && s.modern:
		s.found(wrongEra, "the server sends %s, where %s has it answer input_required", m.Method, s.version)
	case m.Result != nil && call.Method == mcp.Initialize:
		s.answered, s.version, s.server = true, rawjson.GetString(m.Result, "protocolVersion"), bytes.Clone(rawjson.Get(m.Result, "capabilities"))
		s.require(m.Result, "the answer to initialize", "protocolVersion", "capabilities", "serverInfo")
	case m.Result != nil && mcp.IsModern(call.Params) && !s.opened:
		s.modern, s.version = true, mcp.ProfileOf(call.Method, call.Params).Version
		if call.Method == mcp.Discover {
			s.server = bytes.Clone(rawjson.Get(m.Result, "capabilities"))
		}
		if rawjson.Get(m.Result, "resultType") == nil {
			s.found(malformed, "the result lacks resultType, which %s requires", s.version)
		}
	}
}

func (s *session) checkRequestEra(m mcp.Message) {
	isModern := mcp.IsModern(m.Params) || m.Method == mcp.Discover || (s.modern && !s.opened)
	switch missing := mcp.MissingMeta(m.Params); {
	case isModern && missing != "":
		s.found(missingMeta, "%s lacks %q in params._meta", m.Label(), missing)
	case isModern && mcp.IsLegacyOnly(m.Method):
		s.found(wrongEra, "%s is gone from %s", m.Method, mcp.FirstModernVersion)
	case isModern, m.Method == mcp.Ping, !s.isWhole(), s.part.Line.HTTP != nil && !s.opened:
	case !s.opened:
		s.complainOnce(m.Label() + " is sent before initialize, and has no protocol version in _meta")
	case s.answered && !s.confirmed && !s.isSessionless():
		s.complainOnce(m.Label() + " is sent before notifications/initialized")
	}
}

func (s *session) complainOnce(message string) {
	if !s.complained {
		s.complained = true
		s.found(badHandshake, "%s", message)
	}
}

func (s *session) require(object []byte, what string, keys ...string) {
	for _, key := range keys {
		if rawjson.Get(object, key) == nil {
			s.found(badHandshake, "%s lacks %s", what, key)
		}
	}
}

// serverCapability returns the path of what a server must declare before method is sent, by either side.
func serverCapability(method string) []string {
	steps := strings.Split(method, "/")
	switch {
	case method == mcp.Subscribe, method == mcp.ResourceUpdated:
		return []string{"resources", "subscribe"}
	case method == mcp.Log, method == mcp.SetLogLevel:
		return []string{"logging"}
	case len(steps) == 3 && steps[2] == "list_changed" && steps[1] != "roots":
		return []string{steps[1], "listChanged"}
	case steps[0] == "tools", steps[0] == "prompts", steps[0] == "resources":
		return steps[:1]
	case steps[0] == "completion":
		return []string{"completions"}
	}
	return nil
}

func (s *session) checkCapabilities(m mcp.Message) {
	need := func(declared []byte, side tape.Side, method string, path ...string) {
		if len(path) == 0 || path[0] == "" || declared == nil {
			return
		}
		if value := rawjson.Get(declared, path...); value == nil || string(value) == "false" {
			s.found(undeclared, "%s needs the capability %s, which the %s has not declared", method, strings.Join(path, "."), side)
		}
	}
	// The first revision had completion but no capability for it.
	if s.version != "2024-11-05" || !strings.HasPrefix(m.Method, "completion/") {
		need(s.server, tape.Server, m.Method, serverCapability(m.Method)...)
	}
	need(s.client, tape.Client, m.Method, mcp.ClientCapability(m.Method))
	if m.InputRequired {
		for _, request := range rawjson.Members(rawjson.Get(m.Result, "inputRequests")) {
			method := rawjson.GetString(request, "method")
			need(mcp.Meta(s.part.Call.Params, mcp.MetaCapabilities), tape.Client, method, mcp.ClientCapability(method))
		}
	}
}
