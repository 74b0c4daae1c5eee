package redact

import (
	"net/http"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
)

// An HTTP header is also secret if it ends in one of these, as X-Team-Key and X-Csrftoken do.
var secretHeaderEndings = strings.Fields(`authorization -auth token secret key`)

// Credentials returns the secrets in the headers of an HTTP request or response, by
// label, for [Redactor.Remember]. They are its cookies, its MCP session id, and the
// values of headers with secret names, without a scheme such as "Bearer".
func Credentials(header http.Header) map[string]string {
	found := map[string]string{}
	for name := range header {
		if isSecretHeader(name) {
			value := header.Get(name)
			found[strings.ToLower(name)] = value[strings.LastIndexByte(value, ' ')+1:]
		}
	}
	const shortestCookie = 12 // shorter ones are settings, such as a language
	request := http.Request{Header: header}
	response := http.Response{Header: header}
	for _, cookie := range append(request.Cookies(), response.Cookies()...) {
		if len(cookie.Value) >= shortestCookie {
			found["cookie-"+cookie.Name] = cookie.Value
		}
	}
	return found
}

func isSecretHeader(name string) bool {
	lower := strings.ToLower(name)
	if strings.HasSuffix(lower, "cookie") {
		return false // each cookie counts on its own
	}
	hasEnding := func(ending string) bool { return strings.HasSuffix(lower, ending) }
	return name == mcp.HeaderSession || classifyWords([]byte(name)) == secretName ||
		slices.ContainsFunc(secretHeaderEndings, hasEnding)
}
