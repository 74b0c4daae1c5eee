package lint

import (
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

func (s *session) checkCapabilities(m mcp.Message) {
	// The first revision had completion but no capability for it.
	isEarlyCompletion := s.version == "2024-11-05" && strings.HasPrefix(m.Method, "completion/")
	if !isEarlyCompletion {
		s.requireCapability(s.serverCapabilities, tape.Server, m.Method, serverCapability(m.Method)...)
	}
	s.requireCapability(s.clientCapabilities, tape.Client, m.Method, mcp.ClientCapability(m.Method))
	if m.InputRequired {
		declared := mcp.Meta(s.part.Call.Params, mcp.MetaCapabilities)
		for _, request := range rawjson.Members(rawjson.Get(m.Result, "inputRequests")) {
			method := rawjson.GetString(request, "method")
			s.requireCapability(declared, tape.Client, method, mcp.ClientCapability(method))
		}
	}
}

// requireCapability checks that declared has the capability at path. An empty path means that method needs none.
func (s *session) requireCapability(declared []byte, side tape.Side, method string, path ...string) {
	if len(path) == 0 || path[0] == "" || declared == nil {
		return
	}
	if value := rawjson.Get(declared, path...); value == nil || string(value) == "false" {
		name := strings.Join(path, ".")
		s.found(undeclared, "%s needs the capability %s, which the %s has not declared", method, name, side)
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
