package mcp

import (
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// Peers says who took part in a session, as far as its calls have shown.
type Peers struct {
	Client  string `json:"client"`
	Server  string `json:"server"`
	Version string `json:"protocol_version"`
}

// Note learns from one call.
func (p *Peers) Note(method string, params, result []byte) {
	if result == nil || (method != Initialize && (p.Server != "" || !IsModern(params))) {
		return
	}
	profile := ProfileOf(method, params)
	if method == Initialize {
		profile.Version = rawjson.GetString(result, "protocolVersion")
	}
	nameOf := func(info []byte) string {
		return strings.TrimSpace(rawjson.GetString(info, "name") + " " + rawjson.GetString(info, "version"))
	}
	*p = Peers{nameOf(profile.Info), nameOf(ServerInfo(method, result)), profile.Version}
}

// Gist returns what tells a request from others with its label.
func Gist(method string, params []byte) string {
	switch method {
	case CallTool, GetPrompt:
		params = rawjson.Get(params, "arguments")
	case Initialize:
		params = rawjson.Get(params, "clientInfo")
	default:
		params = rawjson.Delete(params, "_meta", "uri")
	}
	if string(params) == "{}" {
		return ""
	}
	return string(params)
}

// ErrorText returns the message of an error or of a tool error, or "".
func ErrorText(result, errorObject []byte) string {
	if errorObject != nil {
		return strings.TrimSpace(string(rawjson.Get(errorObject, "code")) + " " + rawjson.GetString(errorObject, "message"))
	}
	if string(rawjson.Get(result, "isError")) != "true" {
		return ""
	}
	for _, block := range rawjson.Elements(rawjson.Get(result, "content")) {
		if text := rawjson.GetString(block, "text"); text != "" {
			return text
		}
	}
	return ""
}
