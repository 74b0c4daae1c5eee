package mcp

import "slices"

// An OpaqueValue is made by the server and sent back by the client. The
// protocol gives it no meaning, so it may differ on every run.
type OpaqueValue struct {
	// ParamKey is its key in a request's params.
	ParamKey string
	// ResultKey is its key in the result that hands it out, or "" if no result does.
	ResultKey string
	// InTask means that it is a member of a task object, which may be the result or a part of it.
	InTask bool
}

// ElicitationID is the key of the id that a server gives to its own request.
const ElicitationID = "elicitationId"

// OpaqueValues lists them all. Comparisons blank them. Of those that a result hands out,
// check sends the live ones, replay requires the recorded ones, and redaction hides none.
var OpaqueValues = []OpaqueValue{
	{ParamKey: "requestState", ResultKey: "requestState"},
	{ParamKey: "cursor", ResultKey: "nextCursor"},
	{ParamKey: "taskId", ResultKey: "taskId", InTask: true},
	{ParamKey: ElicitationID},
}

// ResultPaths returns the places in a result where a server hands the value out.
func (v OpaqueValue) ResultPaths() [][]string {
	switch {
	case !v.IsHandle():
		return nil
	case v.InTask:
		return [][]string{{"task", v.ResultKey}, {v.ResultKey}}
	}
	return [][]string{{v.ResultKey}}
}

// ParamPaths returns the places in a request's params where a client sends the value back.
func (v OpaqueValue) ParamPaths() [][]string {
	if v.InTask {
		return [][]string{{v.ParamKey}, {"_meta", MetaRelatedTask, v.ParamKey}}
	}
	return [][]string{{v.ParamKey}}
}

// IsHandle reports whether a result hands the value out, for a later request to send back.
func (v OpaqueValue) IsHandle() bool { return v.ResultKey != "" }

// IsHandleKey reports whether key holds such a value, in a request or in a result.
func IsHandleKey(key []byte) bool {
	for _, v := range OpaqueValues {
		if v.IsHandle() && (string(key) == v.ParamKey || string(key) == v.ResultKey) {
			return true
		}
	}
	return false
}

// IsStateParam reports whether key, in a request's params, says where in a conversation the request belongs.
func IsStateParam(key string) bool {
	isHandle := slices.ContainsFunc(OpaqueValues, func(v OpaqueValue) bool { return v.IsHandle() && v.ParamKey == key })
	return isHandle || key == "inputResponses" || key == "task" || key == "ref"
}
