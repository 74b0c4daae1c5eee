package lint

import (
	"bytes"
	"encoding/json"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
)

// A tool has the schemas from the session's last tools/list.
type tool struct{ input, output *schema }

func (s *session) checkSchemas(m mcp.Message) {
	call := s.part.Call
	switch {
	case m.Method == "notifications/tools/list_changed":
		clear(s.tools)
	case m.Result != nil && call.Method == mcp.ListTools:
		for _, listed := range rawjson.Elements(rawjson.Get(m.Result, "tools")) {
			s.addTool(listed)
		}
	case m.Kind == mcp.Request && m.Method == mcp.CallTool && s.onFault == nil:
		s.checkArguments(m)
	case m.Result != nil && call.Method == mcp.CallTool:
		s.checkOutput(m, call.Name)
	}
}

func (s *session) addTool(listed []byte) {
	name := rawjson.GetString(listed, "name")
	t := &tool{
		input:  &schema{raw: bytes.Clone(rawjson.Get(listed, "inputSchema"))},
		output: &schema{raw: bytes.Clone(rawjson.Get(listed, "outputSchema"))},
	}
	s.tools[name] = t
	if name == "" || rawjson.GetString(t.input.raw, "type") != "object" {
		s.found(malformed, `the tool %q needs a name, and an inputSchema of type "object"`, name)
	}
}

func (s *session) checkArguments(request mcp.Message) {
	t := s.tools[request.Name]
	if t == nil {
		return
	}
	arguments := rawjson.Get(request.Params, "arguments")
	if arguments == nil || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	s.validate(t.input, arguments, invalidArguments, request.Name)
}

func (s *session) checkOutput(answer mcp.Message, toolName string) {
	t := s.tools[toolName]
	if t == nil || t.output.raw == nil {
		return
	}
	isTask := rawjson.Get(answer.Result, "task") != nil || rawjson.Get(answer.Result, "taskId") != nil
	if answer.IsError || answer.InputRequired || isTask {
		return
	}
	content := rawjson.Get(answer.Result, "structuredContent")
	if content == nil {
		s.found(invalidOutput, "%s has an outputSchema, but its answer has no structuredContent", toolName)
		return
	}
	s.validate(t.output, content, invalidOutput, toolName)
}

// validate reports under rule r how raw breaks a schema. It reports a schema that cannot be applied only once.
func (s *session) validate(against *schema, raw []byte, r rule, toolName string) {
	if against.raw == nil || against.unusable {
		return
	}
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return
	}
	fault, err := against.apply(value)
	if err != nil {
		against.unusable = true
		s.found(uncheckedSchema, "%s: %v", toolName, err)
		return
	}
	// A redacted value may have been valid.
	if fault != nil && !subst.HasPlaceholder([]byte(fault.Error())) {
		s.found(r, "%s: %s", toolName, innermostFault(fault))
	}
}
