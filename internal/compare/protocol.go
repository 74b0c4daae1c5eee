package compare

import (
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// opaque takes the place of a value that only matters by being there.
const opaque = "(opaque)"

// dropNoise removes from a decoded call what the protocol lets vary freely.
func dropNoise(call map[string]any) {
	method, _ := call["method"].(string)
	params := objectAt(call, "params")
	if call["params"] == nil {
		params = map[string]any{}
		call["params"] = params
	}
	delete(params, "_meta")
	if arguments, ok := params["arguments"].(map[string]any); ok && len(arguments) == 0 {
		delete(params, "arguments")
	}
	blank(params, "requestState", "cursor", "taskId", "elicitationId")

	result := objectAt(call, "result")
	meta := objectAt(result, "_meta")
	for key := range meta {
		if strings.HasPrefix(key, mcp.MetaPrefix) || slices.Contains([]string{"traceparent", "tracestate", "baggage"}, key) {
			delete(meta, key)
		}
	}
	if meta != nil && len(meta) == 0 {
		delete(result, "_meta")
	}
	blank(result, "requestState", "nextCursor")
	if method == mcp.Initialize {
		delete(objectAt(result, "serverInfo"), "version")
	}
	blankTask(objectAt(result, "task"))
	if strings.HasPrefix(method, "tasks/") || result["resultType"] == "task" {
		blankTask(result)
		tasks, _ := result["tasks"].([]any)
		for _, task := range tasks {
			object, _ := task.(map[string]any)
			blankTask(object)
		}
	}
}

func blankTask(task map[string]any) {
	if task["taskId"] != nil {
		blank(task, "taskId", "createdAt", "lastUpdatedAt")
	}
}

func objectAt(parent map[string]any, key string) map[string]any {
	object, _ := parent[key].(map[string]any)
	return object
}

func blank(object map[string]any, keys ...string) {
	for _, key := range keys {
		if object[key] != nil {
			object[key] = opaque
		}
	}
}

// identifyingKey returns the key that names the elements of the list at path, or "".
func identifyingKey(path Path) string {
	if len(path) != 2 || path[0] != "result" {
		return ""
	}
	return map[any]string{"tools": "name", "prompts": "name", "resources": "uri", "resourceTemplates": "uriTemplate"}[path[1]]
}

// isSchemaSet reports whether path is a list that JSON Schema treats as a set.
func isSchemaSet(path Path) bool {
	last := path[len(path)-1]
	return (last == "required" || last == "enum" || last == "type") && slices.ContainsFunc(path, func(step any) bool {
		return step == "inputSchema" || step == "outputSchema" || step == "requestedSchema"
	})
}

// HashParams returns the same number for params that differ only in key order,
// in _meta, or in having empty arguments rather than none.
func HashParams(params []byte) (sum uint64) {
	s := rawjson.Scan(params)
	if c := s.Peek(); c != '{' && c != 'n' && c != 0 {
		return rawjson.Hash(params)
	}
	s.Object(func(key []byte) {
		if value := s.Value(); string(key) != "_meta" && (string(key) != "arguments" || string(value) != "{}") {
			sum += rawjson.HashMember(key, value)
		}
	})
	return sum
}
