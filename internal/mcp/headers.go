package mcp

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// The headers of Streamable HTTP.
const (
	HeaderSession     = "Mcp-Session-Id"
	HeaderVersion     = "Mcp-Protocol-Version"
	HeaderMethod      = "Mcp-Method"
	HeaderName        = "Mcp-Name"
	HeaderParamPrefix = "Mcp-Param-"
)

const base64Open, base64Close = "=?base64?", "?="

// ParamHeaders knows, by tool, which arguments a modern request repeats in headers.
type ParamHeaders map[string][]paramHeader

type paramHeader struct {
	name string
	path []string
}

// Learn reads the x-mcp-header annotations in a tools/list result.
func (p *ParamHeaders) Learn(result []byte) {
	if *p == nil {
		*p = ParamHeaders{}
	}
	for _, tool := range rawjson.Elements(rawjson.Get(result, "tools")) {
		(*p)[rawjson.GetString(tool, "name")] = annotated(rawjson.Get(tool, "inputSchema"), []string{"arguments"})
	}
}

func annotated(schema []byte, path []string) (found []paramHeader) {
	for key, property := range rawjson.Members(rawjson.Get(schema, "properties")) {
		path := append(path[:len(path):len(path)], key)
		if name := rawjson.GetString(property, "x-mcp-header"); httpguts.ValidHeaderFieldName(name) {
			found = append(found, paramHeader{http.CanonicalHeaderKey(HeaderParamPrefix + name), path})
		}
		found = append(found, annotated(property, path)...)
	}
	return found
}

type mirrored struct {
	header, value string
	present       bool
}

// mirror lists what the headers of a modern message must say about its body.
func (p ParamHeaders) mirror(m Message) []mirrored {
	list := []mirrored{{HeaderMethod, m.Method, true}}
	if version := rawjson.String(Meta(m.Params, MetaVersion)); version != "" {
		list = append(list, mirrored{HeaderVersion, version, true})
	}
	if m.Method == CallTool || m.Method == GetPrompt || m.Method == ReadResource {
		list = append(list, mirrored{HeaderName, m.Name, true})
	}
	if m.Method != CallTool {
		return list
	}
	for _, param := range p[m.Name] {
		value := rawjson.Get(m.Params, param.path...)
		text := string(value)
		if n, isInt := rawjson.Int(value); isInt {
			text = strconv.Itoa(n)
		} else if rawjson.IsString(value) {
			text = rawjson.String(value)
		}
		list = append(list, mirrored{param.name, text, value != nil && string(value) != "null"})
	}
	return list
}

// Set sets the headers that the modern era requires for m.
func (p ParamHeaders) Set(header http.Header, m Message) {
	for _, want := range p.mirror(m) {
		if want.present {
			header.Set(want.header, EncodeHeader(want.value))
		}
	}
}

// Check returns an error if the headers disagree with m. It never quotes an argument.
func (p ParamHeaders) Check(header http.Header, m Message) error {
	for _, want := range p.mirror(m) {
		values := header.Values(want.header)
		switch {
		case len(values) == 0 && want.present:
			return fmt.Errorf("the %s header is missing", want.header)
		case len(values) == 0:
		case !want.present || len(values) > 1 || !headerSays(values[0], want.value):
			return fmt.Errorf("the %s header does not match the request's body", want.header)
		}
	}
	return nil
}

func cutBase64(value string) (encoded string, ok bool) {
	rest, ok := strings.CutPrefix(value, base64Open)
	if !ok {
		return "", false
	}
	return strings.CutSuffix(rest, base64Close)
}

func isPlain(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return (r < ' ' && r != '\t') || r > '~' })
}

// EncodeHeader returns a value as a header such as Mcp-Name carries it.
func EncodeHeader(value string) string {
	if _, looksEncoded := cutBase64(value); looksEncoded || !isPlain(value) || value != strings.TrimSpace(value) {
		return base64Open + base64.StdEncoding.EncodeToString([]byte(value)) + base64Close
	}
	return value
}

func headerSays(header, value string) bool {
	if encoded, ok := cutBase64(header); ok {
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		return err == nil && string(decoded) == value
	}
	return isPlain(header) && header == value
}
