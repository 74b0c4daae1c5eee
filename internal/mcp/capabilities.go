package mcp

import "github.com/mcptape/mcptape/internal/rawjson"

// ClientCapability returns what a client must declare before a server may send it method.
func ClientCapability(method string) string {
	switch method {
	case Sample:
		return "sampling"
	case Elicit:
		return "elicitation"
	case ListRoots:
		return "roots"
	}
	return ""
}

// MissingCapability returns the path of the capability that a server's request needs and declared lacks, or nil.
func MissingCapability(declared []byte, method string, params []byte) []string {
	name := ClientCapability(method)
	if name == "" {
		return nil
	}
	capability := rawjson.Get(declared, name)
	needed := []string{name}
	switch {
	case method == Elicit && rawjson.GetString(params, "mode") == "url":
		needed = append(needed, "url")
	case method == Elicit && rawjson.Get(capability, "url") != nil: // an empty capability means forms
		needed = append(needed, "form")
	case method == Sample && (rawjson.Get(params, "tools") != nil || rawjson.Get(params, "toolChoice") != nil):
		needed = append(needed, "tools")
	}
	if rawjson.IsObject(rawjson.Get(declared, needed...)) {
		return nil
	}
	return needed
}

// MissingForInput returns the capabilities that the questions in a result need and declared lacks, or nil.
func MissingForInput(declared, result []byte) (capabilities []byte) {
	for _, question := range rawjson.Members(InputRequests(result)) {
		path := MissingCapability(declared, rawjson.GetString(question, "method"), rawjson.Get(question, "params"))
		if path == nil || rawjson.Get(capabilities, path...) != nil {
			continue
		}
		if capabilities == nil {
			capabilities = []byte("{}")
		}
		capabilities = rawjson.Set(capabilities, []byte("{}"), path...)
	}
	return capabilities
}
