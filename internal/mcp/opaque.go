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

// OpaqueValues lists them all. Comparisons blank them, check sends the live ones
// in place of the recorded ones, replay requires them to match, and redaction keeps them.
var OpaqueValues = []OpaqueValue{
	{ParamKey: "requestState", ResultKey: "requestState"},
	{ParamKey: "cursor", ResultKey: "nextCursor"},
	{ParamKey: "taskId", ResultKey: "taskId", InTask: true},
	{ParamKey: "elicitationId"},
}

// ResultPaths returns the places in a result where a server hands the value out.
func (v OpaqueValue) ResultPaths() [][]string {
	switch {
	case v.ResultKey == "":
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

// IsOpaqueParam reports whether key, in a request's params, holds an opaque value.
func IsOpaqueParam(key string) bool {
	return slices.ContainsFunc(OpaqueValues, func(v OpaqueValue) bool { return v.ParamKey == key })
}

// IsHandleKey reports whether key holds an opaque value that a result hands out for a later request.
func IsHandleKey(key []byte) bool {
	for _, v := range OpaqueValues {
		if v.ResultKey != "" && (string(key) == v.ParamKey || string(key) == v.ResultKey) {
			return true
		}
	}
	return false
}

// IsStateParam reports whether key, in a request's params, says where in a conversation the request belongs.
func IsStateParam(key string) bool {
	return IsOpaqueParam(key) || key == "inputResponses" || key == "task" || key == "ref"
}
