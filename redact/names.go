package redact

import (
	"bytes"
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
		if r.triggers.at(name, i)&triggerName != 0 {
			return classifyWords(name)
		}
	}
	return plainName
}

func classifyWords(name []byte) nameClass {
	rest, last := cutLastWord(bytes.TrimRight(name, "0123456789_-"))
	_, before := cutLastWord(rest)
	isVariable := before != "" && bytes.IndexByte(name, '_') > 0 && isUpper(name)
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

// cutLastWord splits off the last word of a snake_case, kebab-case or camelCase name, in lower case.
func cutLastWord(name []byte) (rest []byte, word string) {
	name = bytes.TrimRight(name, "_-. ")
	start := len(name)
	for start > 0 && isLowerLetter(name[start-1]) {
		start--
	}
	if start == len(name) {
		for start > 0 && isUpperLetter(name[start-1]) {
			start--
		}
	} else if start > 0 && isUpperLetter(name[start-1]) {
		start--
	}
	if start == len(name) {
		start = 0
	}
	return name[:start], strings.ToLower(string(name[start:]))
}

// isKeyFile reports whether a variable says where a secret is, rather than what it is.
func isKeyFile(value string) bool {
	extensions := []string{".json", ".pem", ".key", ".p12", ".txt"}
	return filepath.IsAbs(value) && slices.Contains(extensions, filepath.Ext(value))
}
