package redact

import (
	"bytes"
	"encoding/base64"
	"unicode/utf8"
)

// A shape is a secret that is recognized by a literal prefix. Its match function
// gets the text from that prefix on, and returns where the secret is in it.
type shape struct {
	label, prefix string
	match         func(text []byte, prefixLength int) (start, end int)
}

const (
	privateKeyLabel  = "private-key"
	privateKeyBegin  = "-----BEGIN "
	privateKeyEnd    = "-----END "
	privateKeyMarker = "PRIVATE KEY-----"
	urlMarker        = "://"
)

var shapes = []shape{
	{"anthropic-key", "sk-ant-", token(&urlSafeChars, 20)},
	{"openai-key", "sk-", token(&urlSafeChars, 20)},
	{"stripe-key", "sk_live_", token(&alphanumerics, 16)},
	{"stripe-key", "sk_test_", token(&alphanumerics, 16)},
	{"stripe-key", "rk_live_", token(&alphanumerics, 16)},
	{"webhook-secret", "whsec_", token(&base64Chars, 24)},
	{"github-token", "ghp_", token(&alphanumerics, 20)},
	{"github-token", "gho_", token(&alphanumerics, 20)},
	{"github-token", "ghu_", token(&alphanumerics, 20)},
	{"github-token", "ghs_", token(&alphanumerics, 20)},
	{"github-token", "ghr_", token(&alphanumerics, 20)},
	{"github-token", "github_pat_", token(&urlSafeChars, 22)},
	{"gitlab-token", "glpat-", token(&urlSafeChars, 20)},
	{"slack-token", "xoxa-", token(&urlSafeChars, 10)},
	{"slack-token", "xoxb-", token(&urlSafeChars, 10)},
	{"slack-token", "xoxc-", token(&urlSafeChars, 10)},
	{"slack-token", "xoxp-", token(&urlSafeChars, 10)},
	{"slack-token", "xapp-", token(&urlSafeChars, 16)},
	{"slack-webhook", "hooks.slack.com/services/", token(&base64Chars, 24)},
	{"aws-key-id", "AKIA", awsKeyID},
	{"aws-key-id", "ASIA", awsKeyID},
	{"google-key", "AIza", token(&urlSafeChars, 35)},
	{"google-token", "ya29.", token(&dottedChars, 20)},
	{"google-secret", "GOCSPX-", token(&urlSafeChars, 20)},
	{"npm-token", "npm_", token(&alphanumerics, 36)},
	{"pypi-token", "pypi-AgE", token(&urlSafeChars, 40)},
	{"huggingface-token", "hf_", token(&alphanumerics, 30)},
	{"groq-key", "gsk_", token(&alphanumerics, 40)},
	{"xai-key", "xai-", token(&alphanumerics, 40)},
	{"linear-key", "lin_api_", token(&alphanumerics, 30)},
	{"notion-token", "ntn_", token(&alphanumerics, 40)},
	{"sendgrid-key", "SG.", token(&dottedChars, 60)},
	{"shopify-token", "shpat_", token(&alphanumerics, 32)},
	{"digitalocean-token", "dop_v1_", token(&alphanumerics, 40)},
	{"jwt", "eyJ", jwt},
	{"bearer", "Bearer ", bearer},
	{"bearer", "bearer ", bearer},
	{"basic", "Basic ", basic},
	{"password", "-u ", curlPassword},
	{"signature", "sig=", signature},
	{"signature", "Amz-Signature=", signature},
	{privateKeyLabel, privateKeyBegin, privateKey},
	{"url-password", urlMarker, urlPassword},
}

var shapesByStart = func() (index [256][]*shape) {
	for i, s := range shapes {
		index[s.prefix[0]] = append(index[s.prefix[0]], &shapes[i])
	}
	return index
}()

// token matches at least minimum characters that do not read as hyphenated words.
func token(chars *charSet, minimum int) func([]byte, int) (int, int) {
	return func(text []byte, prefixLength int) (int, int) {
		body := bytes.TrimRight(chars.leading(text[prefixLength:]), ".")
		if len(body) < minimum || isHyphenatedWords(body) {
			return 0, 0
		}
		return 0, prefixLength + len(body)
	}
}

// isHyphenatedWords reports whether text is like the rest of "sk-learn-model-selection".
func isHyphenatedWords(text []byte) bool {
	return !hasDigit(text) && bytes.Count(text, []byte("-")) >= 2 && bytes.Equal(text, bytes.ToLower(text))
}

func awsKeyID(text []byte, _ int) (int, int) {
	if n := alphanumerics.span(text); n == 20 && isUpper(text[:n]) {
		return 0, n
	}
	return 0, 0
}

func jwt(text []byte, _ int) (int, int) {
	whole := bytes.TrimRight(dottedChars.leading(text), ".")
	if bytes.Count(whole, []byte(".")) < 2 || bytes.IndexByte(whole, '.') < 10 {
		return 0, 0
	}
	return 0, len(whole)
}

// bearer skips prose such as "Bearer authentication".
func bearer(text []byte, start int) (int, int) {
	value := bytes.TrimRight(bearerChars.leading(text[start:]), ".")
	if len(value) >= 20 || (len(value) >= 8 && hasDigit(value)) {
		return start, start + len(value)
	}
	return 0, 0
}

func basic(text []byte, start int) (int, int) {
	value := base64Chars.leading(text[start:])
	pair, err := base64.StdEncoding.AppendDecode(nil, value)
	if err != nil || len(value) < 8 || bytes.IndexByte(pair, ':') < 0 || !utf8.Valid(pair) {
		return 0, 0
	}
	return start, start + len(value)
}

func isBasic(text []byte) bool {
	_, end := basic(text, 0)
	return end == len(text)
}

// curlPassword skips docker's -u 1000:1000 and node:node.
func curlPassword(text []byte, start int) (int, int) {
	user, password, _ := bytes.Cut(upTo(text[start:min(len(text), 1024)], " \t\r\n\"'`\\"), []byte(":"))
	if len(password) < minTracked || password[0] == '/' || !looksRandom(password) || isReference(password) {
		return 0, 0
	}
	return start + len(user) + 1, start + len(user) + 1 + len(password)
}

// signature matches what makes a signed URL work.
func signature(text []byte, start int) (int, int) {
	if n := signatureChars.span(text[start:]); n >= 20 {
		return start, start + n
	}
	return 0, 0
}

func privateKey(text []byte, start int) (int, int) {
	const dashes = "-----"
	const longestKey = 64 << 10
	text = text[:min(len(text), longestKey)]
	kind, _, closed := bytes.Cut(text[start:min(len(text), start+48)], []byte(dashes))
	if !closed || !bytes.Contains(kind, []byte("PRIVATE KEY")) {
		return 0, 0
	}
	body := start + len(kind) + len(dashes)
	if i := bytes.Index(text, []byte(privateKeyEnd+string(kind)+dashes)); i >= 0 {
		return 0, i + len(privateKeyEnd) + len(kind) + len(dashes)
	}
	if cut := bytes.TrimRight(privateKeyBodyChars.leading(text[body:]), "\\"); len(cut) >= 16 {
		return 0, body + len(cut)
	}
	return 0, 0
}

func urlPassword(text []byte, start int) (int, int) {
	authority := upTo(text[start:min(len(text), 1024)], "/?# \t\r\n\"'<>\\`")
	colon := bytes.IndexByte(authority, ':')
	at := bytes.LastIndexByte(authority, '@')
	if colon < 0 || at <= colon+1 || isReference(authority[colon+1:at]) {
		return 0, 0
	}
	return start + colon + 1, start + at
}

// findShape returns the secret whose prefix is at text[i], if there is one.
func findShape(text []byte, i int) (found span) {
	if text[i] != urlMarker[0] && !startsWord(text, i) {
		return found
	}
	for _, s := range shapesByStart[text[i]] {
		if text[i+1] != s.prefix[1] || !bytes.HasPrefix(text[i:], []byte(s.prefix)) {
			continue
		}
		if start, end := s.match(text[i:], len(s.prefix)); end > 0 {
			return span{i + start, i + end, s.label}
		}
	}
	return found
}

// startsWord also counts an escape such as \n or %20 as the end of a word.
func startsWord(text []byte, i int) bool {
	if i == 0 || !alphanumerics[text[i-1]] {
		return true
	}
	afterBackslashEscape := i >= 2 && text[i-2] == '\\'
	afterPercentEscape := i >= 3 && text[i-3] == '%'
	return afterBackslashEscape || afterPercentEscape
}
