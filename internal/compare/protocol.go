package compare

import (
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// opaqueText replaces a value that only matters by being there.
const opaqueText = "(opaque)"

var tracingKeys = []string{"traceparent", "tracestate", "baggage"}

// dropResultNoise removes from a decoded result what the protocol lets vary freely.
func dropResultNoise(method string, result map[string]any) {
	meta := objectAt(result, "_meta")
	for key := range meta {
		if strings.HasPrefix(key, mcp.MetaPrefix) || slices.Contains(tracingKeys, key) {
			delete(meta, key)
		}
	}
	if meta != nil && len(meta) == 0 {
		delete(result, "_meta")
	}
	if listKeys[method] != "" && result["nextCursor"] == "" {
		delete(result, "nextCursor") // it marks the last page
	}
	if method == mcp.Initialize {
		delete(objectAt(result, "serverInfo"), "version")
	}
	questions := objectAt(result, "inputRequests")
	for key := range questions {
		blank(objectAt(objectAt(questions, key), "params"), mcp.ElicitationID)
	}
	for _, opaque := range mcp.OpaqueValues {
		switch {
		case opaque.InTask:
			for _, task := range tasksIn(method, result) {
				if task[opaque.ResultKey] != nil {
					blank(task, opaque.ResultKey, "createdAt", "lastUpdatedAt")
				}
			}
		case opaque.IsHandle():
			blank(result, opaque.ResultKey)
		}
	}
}

// withOldQuestionKeys returns fresh with its input requests under the keys that they have in old.
func withOldQuestionKeys(old, fresh *tape.Call) *tape.Call {
	renamed := *fresh
	renamed.Result = subst.Table{}.WithRecordedQuestions(old.Result, fresh.Result)
	return &renamed
}

// withOldReplyKeys returns fresh with its input responses under the keys that they have in old.
func (c *Comparer) withOldReplyKeys(old, fresh *tape.Call) *tape.Call {
	renamed := *fresh
	renamed.Params = c.Table.WithRecordedReplies(old.Params, fresh.Params)
	return &renamed
}

// tasksIn returns the parts of a decoded result that may be task objects.
func tasksIn(method string, result map[string]any) []map[string]any {
	tasks := []map[string]any{objectAt(result, "task")}
	if !strings.HasPrefix(method, "tasks/") && result["resultType"] != "task" {
		return tasks
	}
	tasks = append(tasks, result)
	listed, _ := result["tasks"].([]any)
	for _, element := range listed {
		task, _ := element.(map[string]any)
		tasks = append(tasks, task)
	}
	return tasks
}

func objectAt(parent map[string]any, key string) map[string]any {
	object, _ := parent[key].(map[string]any)
	return object
}

func blank(object map[string]any, keys ...string) {
	for _, key := range keys {
		if object[key] != nil {
			object[key] = opaqueText
		}
	}
}

// identifyingKey returns the key that names the elements of the list at path, or "".
func identifyingKey(path Path) string {
	if len(path) != 2 || path[0] != "result" {
		return ""
	}
	switch path[1] {
	case "tools", "prompts":
		return "name"
	case "resources":
		return "uri"
	case "resourceTemplates":
		return "uriTemplate"
	}
	return ""
}

// isSchemaSet reports whether path is a list that JSON Schema treats as a set.
func isSchemaSet(path Path) bool {
	if len(path) == 0 {
		return false
	}
	isSchema := func(step any) bool {
		return step == "inputSchema" || step == "outputSchema" || step == "requestedSchema"
	}
	last := path[len(path)-1]
	return (last == "required" || last == "enum" || last == "type") && slices.ContainsFunc(path, isSchema)
}
