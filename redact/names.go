package redact

import (
	"bytes"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
)

// A nameClass is what a key or variable name says about its value.
type nameClass uint8

const (
	plainName    nameClass = iota
	protocolName           // a cursor or the like: it may look like a token, and is needed
	keptName               // the user says to leave it
	secretName
	userSecretName // the user says to hide it, whatever its type
)

var (
	// A name is secret if its last word is one of these.
	secretWords = strings.Fields(`password passwords passwd passphrase secret secrets token authorization
		credential credentials cookie cookies jwt apikey apikeys apitoken accesstoken authtoken clientsecret
		secretkey privatekey`)
	// An HTTP header is also secret if it ends in one of these, as X-Team-Key and X-Csrftoken do.
	secretHeaderEndings = strings.Fields(`authorization -auth token secret key`)
	// A name is secret if its last two words are one of these.
	secretPairs = []string{"key base", "secret string", "secret value"}
	// "key" is secret only after one of these.
	keyKinds = strings.Fields(`api access secret private signing encryption auth license master client account
		subscription app service admin`)
	// An upper-case variable that ends in _KEY is secret, except after one of these.
	plainKeyKinds = strings.Fields(`public publishable pub primary foreign sort partition cache gpg idempotency`)
	// A token of one of these kinds is a place in a list, not a credential.
	positionKinds = strings.Fields(`page next prev previous progress continuation continue cursor sync pagination
		paging resume cancellation delta skip start starting stop eos bos pad max per`)
)

func nameSet(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[foldName(name)] = true
	}
	return set
}

func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func (r *Redactor) classify(name []byte) nameClass {
	if len(r.keys)+len(r.keep) > 0 {
		switch folded := foldName(string(name)); {
		case r.keep[folded]:
			return keptName
		case r.keys[folded]:
			return userSecretName
		}
	}
	if mcp.IsHandleKey(name) {
		return protocolName
	}
	for i := range len(name) - 2 {
		if r.triggers[slotAt(name, i)]&triggerName != 0 {
			return classifyWords(name)
		}
	}
	return plainName
}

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
	request, response := http.Request{Header: header}, http.Response{Header: header}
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

func classifyWords(name []byte) nameClass {
	rest, last := cutLastWord(bytes.TrimRight(name, "0123456789_-"))
	_, before := cutLastWord(rest)
	isVariable := before != "" && bytes.IndexByte(name, '_') > 0 && bytes.Equal(name, bytes.ToUpper(name))
	var secret bool
	switch last {
	case "token":
		if slices.Contains(positionKinds, before) {
			return protocolName
		}
		secret = true
	case "key", "keys":
		isSecretVariable := isVariable && last == "key" && !slices.Contains(plainKeyKinds, before)
		secret = isSecretVariable || slices.Contains(keyKinds, before)
	case "pass", "auth":
		secret = isVariable
	case "pwd": // alone, it is the working directory
		secret = before != "" && before != "old"
	default:
		secret = slices.Contains(secretWords, last) || strings.HasSuffix(last, "password") ||
			slices.Contains(secretPairs, before+" "+last)
	}
	if secret {
		return secretName
	}
	return plainName
}

// cutLastWord splits snake_case, kebab-case and camelCase, and lowers the word.
func cutLastWord(name []byte) (rest []byte, word string) {
	name = bytes.TrimRight(name, "_-. ")
	start := len(name)
	for start > 0 && name[start-1]-'a' < 26 {
		start--
	}
	if start == len(name) {
		for start > 0 && name[start-1]-'A' < 26 {
			start--
		}
	} else if start > 0 && name[start-1]-'A' < 26 {
		start--
	}
	if start == len(name) {
		start = 0
	}
	return name[:start], strings.ToLower(string(name[start:]))
}

// isKeyFile reports whether a variable says where a secret is, rather than what it is.
func isKeyFile(value string) bool {
	return filepath.IsAbs(value) && slices.Contains([]string{".json", ".pem", ".key", ".p12", ".txt"}, filepath.Ext(value))
}
