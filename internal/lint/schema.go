package lint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
)

const (
	// maxApplied bounds the subschemas that apply to one value, which is endless where a $ref leads back to itself.
	maxApplied     = 2000
	validationTime = 2 * time.Second
)

type tool struct{ input, output *schema }

// A schema is compiled when a call first needs it.
type schema struct {
	raw      []byte
	resolved *jsonschema.Resolved
	unusable bool
}

func (s *session) checkSchemas(m mcp.Message) {
	call := s.part.Call
	switch {
	case m.Method == "notifications/tools/list_changed":
		clear(s.tools)
	case m.Result != nil && call.Method == mcp.ListTools:
		for _, listed := range rawjson.Elements(rawjson.Get(m.Result, "tools")) {
			name, t := rawjson.GetString(listed, "name"), &tool{}
			t.input, t.output = &schema{raw: bytes.Clone(rawjson.Get(listed, "inputSchema"))}, &schema{raw: bytes.Clone(rawjson.Get(listed, "outputSchema"))}
			if s.tools[name] = t; name == "" || rawjson.GetString(t.input.raw, "type") != "object" {
				s.found(malformed, `the tool %q needs a name, and an inputSchema of type "object"`, name)
			}
		}
	case m.Kind == mcp.Request && m.Method == mcp.CallTool && s.tools[m.Name] != nil:
		arguments := rawjson.Get(m.Params, "arguments")
		if arguments == nil || string(arguments) == "null" {
			arguments = []byte("{}")
		}
		s.validate(s.tools[m.Name].input, arguments, invalidArguments, m.Name)
	case m.Result != nil && call.Method == mcp.CallTool && s.tools[call.Name] != nil && s.tools[call.Name].output.raw != nil:
		isTask := rawjson.Get(m.Result, "task") != nil || rawjson.Get(m.Result, "taskId") != nil
		switch content := rawjson.Get(m.Result, "structuredContent"); {
		case m.IsError || m.InputRequired || isTask:
		case content == nil:
			s.found(invalidOutput, "%s has an outputSchema, but its answer has no structuredContent", call.Name)
		default:
			s.validate(s.tools[call.Name].output, content, invalidOutput, call.Name)
		}
	}
}

func (s *session) validate(against *schema, raw []byte, r rule, tool string) {
	var value any
	if against.raw == nil || against.unusable || json.Unmarshal(raw, &value) != nil {
		return
	}
	fault, err := against.apply(value)
	if against.unusable = err != nil; err != nil {
		s.found(uncheckedSchema, "%s: %v", tool, err)
	} else if fault != nil && !subst.HasPlaceholder([]byte(fault.Error())) {
		s.found(r, "%s: %s", tool, innermost(fault))
	}
}

// innermost drops the library's account of how it got to the fault.
func innermost(fault error) string {
	text := fault.Error()
	text = text[max(0, strings.LastIndex(text, "validating ")):]
	return strings.TrimPrefix(strings.TrimPrefix(text, "validating "), "root: ")
}

func (s *schema) apply(value any) (fault, err error) {
	if s.resolved == nil {
		if s.resolved, err = compile(s.raw); err != nil {
			return nil, err
		}
	}
	result := make(chan error, 1)
	go func() { result <- s.resolved.Validate(value) }()
	select {
	case fault = <-result:
		return fault, nil
	case <-time.After(validationTime):
		return nil, errors.New("the schema takes too long to apply")
	}
}

// compile gives the library no loader, so it refuses any $ref to another document.
func compile(raw []byte) (*jsonschema.Resolved, error) {
	const draft7, draft2020 = "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"
	var parsed jsonschema.Schema
	if err := json.Unmarshal(raw, &parsed); err != nil {
		return nil, err
	}
	switch {
	case strings.Contains(parsed.Schema, "draft-07"):
		parsed.Schema = draft7
	case parsed.Schema == "" || strings.Contains(parsed.Schema, "2020-12"):
		parsed.Schema = draft2020
	default:
		return nil, fmt.Errorf("the dialect %s is not supported", parsed.Schema)
	}
	root := rawjson.Decode(raw)
	if err := checkRefs(root, root, true); err != nil {
		return nil, err
	}
	return parsed.Resolve(nil)
}

// checkRefs makes sure that validation ends, which the library does not.
func checkRefs(root, node any, isRoot bool) error {
	children, _ := node.([]any)
	if object, ok := node.(map[string]any); ok {
		for _, key := range []string{"$id", "$dynamicRef"} {
			if _, has := object[key].(string); has && (key != "$id" || !isRoot) {
				return fmt.Errorf("%s is not supported there", key)
			}
		}
		if _, isRef := object["$ref"].(string); isRef {
			if err := follow(root, node, new(maxApplied)); err != nil {
				return err
			}
		}
		children = slices.Collect(maps.Values(object))
	}
	for _, child := range children {
		if err := checkRefs(root, child, false); err != nil {
			return err
		}
	}
	return nil
}

// follow visits all that applies to the same value as node does.
func follow(root, node any, budget *int) error {
	if *budget--; *budget < 0 {
		return errors.New("a $ref leads back to itself, or to too much")
	}
	next, _ := node.([]any)
	if object, ok := node.(map[string]any); ok {
		for _, key := range []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
			next = append(next, object[key])
		}
		for _, key := range []string{"dependentSchemas", "dependencies"} {
			members, _ := object[key].(map[string]any)
			next = slices.AppendSeq(next, maps.Values(members))
		}
		if ref, ok := object["$ref"].(string); ok {
			if ref != "#" && !strings.HasPrefix(ref, "#/") {
				return fmt.Errorf("the $ref %s is not a pointer into the schema itself", ref)
			}
			next = append(next, pointedAt(root, ref))
		}
	}
	for _, child := range next {
		if child == nil {
			continue
		}
		if err := follow(root, child, budget); err != nil {
			return err
		}
	}
	return nil
}

func pointedAt(node any, ref string) any {
	pointer, _ := url.PathUnescape(ref)
	for _, step := range strings.Split(pointer, "/")[1:] {
		object, _ := node.(map[string]any)
		list, _ := node.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			node = list[i]
		} else {
			node = object[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	return node
}
