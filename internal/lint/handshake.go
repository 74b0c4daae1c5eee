package lint

import (
	"bytes"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// handshake is how a session was opened, and what its two sides declared.
type handshake struct {
	// The three steps of the legacy era.
	sawInitialize, sawInitializeResult, sawInitialized bool

	modern        bool
	reportedOrder bool // a wrong order of steps is reported once for a session
	// lacksPayloads means that the recorder left a payload out, so the rest is not known.
	lacksPayloads bool
	version       string

	clientCapabilities, serverCapabilities []byte // nil if unknown
}

func (s *session) checkHandshake(m mcp.Message) {
	call := s.part.Call
	switch {
	case m.Method == mcp.Initialize:
		s.checkInitialize(m)
	case m.Method == mcp.Initialized:
		s.sawInitialized = true
		if !s.sawInitialize && s.isWhole() && !s.isSessionless() {
			s.foundWrongOrder("notifications/initialized comes without initialize")
		}
	case m.Kind == mcp.Request && s.part.Line.From == tape.Client:
		s.checkClientRequest(m)
	case m.Kind == mcp.Request && s.modern:
		s.found(wrongEra, "the server sends %s, where %s has it answer input_required", m.Method, s.version)
	case m.Result != nil && call.Method == mcp.Initialize:
		s.checkInitializeResult(m)
	case m.Result != nil && mcp.IsModern(call.Params) && !s.sawInitialize:
		s.checkModernResult(m, call)
	}
}

func (s *session) checkInitialize(m mcp.Message) {
	if s.sawInitializeResult && !s.isSessionless() {
		s.found(badHandshake, "initialize is sent a second time")
	}
	s.sawInitialize = true
	s.modern = false
	s.clientCapabilities = bytes.Clone(rawjson.Get(m.Params, "capabilities"))
	s.requireKeys(m.Params, "initialize", "protocolVersion", "capabilities", "clientInfo")
}

func (s *session) checkInitializeResult(m mcp.Message) {
	s.sawInitializeResult = true
	s.version = rawjson.GetString(m.Result, "protocolVersion")
	s.serverCapabilities = bytes.Clone(rawjson.Get(m.Result, "capabilities"))
	s.requireKeys(m.Result, "the answer to initialize", "protocolVersion", "capabilities", "serverInfo")
}

// checkModernResult checks the result of a modern request, which shows that the server is modern too.
func (s *session) checkModernResult(m mcp.Message, call *tape.Call) {
	s.modern = true
	s.version = mcp.ProfileOf(call.Method, call.Params).Version
	if call.Method == mcp.Discover {
		s.serverCapabilities = bytes.Clone(rawjson.Get(m.Result, "capabilities"))
	}
	if rawjson.Get(m.Result, "resultType") == nil {
		s.found(malformed, "the result lacks resultType, which %s requires", s.version)
	}
}

func (s *session) checkClientRequest(m mcp.Message) {
	inModernSession := s.modern && !s.sawInitialize
	if mcp.IsModern(m.Params) || m.Method == mcp.Discover || inModernSession {
		s.checkModernRequest(m)
	} else {
		s.checkLegacyRequest(m)
	}
}

func (s *session) checkModernRequest(m mcp.Message) {
	if missing := mcp.MissingMeta(m.Params); missing != "" {
		s.found(missingMeta, "%s lacks %q in params._meta", m.Label(), missing)
	} else if mcp.IsLegacyOnly(m.Method) {
		s.found(wrongEra, "%s is gone from %s", m.Method, mcp.FirstModernVersion)
	}
}

// checkLegacyRequest checks that a request comes after the handshake. A ping may come at any time.
func (s *session) checkLegacyRequest(m mcp.Message) {
	if m.Method == mcp.Ping || !s.isWhole() {
		return
	}
	if !s.sawInitialize {
		// Over HTTP, the handshake may be in another session of the tape, or before the recording.
		if s.part.Line.HTTP == nil {
			s.foundWrongOrder(m.Label() + " is sent before initialize, and has no protocol version in _meta")
		}
		return
	}
	if s.sawInitializeResult && !s.sawInitialized && !s.isSessionless() {
		s.foundWrongOrder(m.Label() + " is sent before notifications/initialized")
	}
}

func (s *session) foundWrongOrder(message string) {
	if !s.reportedOrder {
		s.reportedOrder = true
		s.found(badHandshake, "%s", message)
	}
}

func (s *session) requireKeys(object []byte, what string, keys ...string) {
	for _, key := range keys {
		if rawjson.Get(object, key) == nil {
			s.found(badHandshake, "%s lacks %s", what, key)
		}
	}
}
