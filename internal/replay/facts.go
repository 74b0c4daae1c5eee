package replay

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// facts are what the tape shows of its server, from which a missing handshake is made up.
type facts struct {
	legacy, modern bool     // the eras that it spoke
	versions       []string // of the modern era
	info           []byte
	features       map[string]bool // the first part of each method, such as "tools"
	subscribes     bool
	paramHeaders   mcp.ParamHeaders
}

// note adds what one call shows.
func (f *facts) note(call *tape.Call, modern bool) {
	if wasUnsupported(call) {
		return
	}
	if f.features == nil {
		f.features = map[string]bool{}
	}
	feature, _, _ := strings.Cut(call.Method, "/")
	f.features[feature] = true
	if f.info == nil && (modern || call.Method == mcp.Initialize) && !isCut(call.Answer) {
		f.info = bytes.Clone(mcp.ServerInfo(call.Method, call.Result))
	}
	switch call.Method {
	case mcp.Subscribe:
		f.subscribes = true
	case mcp.ListTools:
		f.paramHeaders.Learn(call.Result)
	}
	if modern {
		f.modern = true
		f.noteVersions(call)
	} else {
		f.legacy = true
	}
}

// wasUnsupported reports whether a call tried an era or a method that the server lacks.
func wasUnsupported(call *tape.Call) bool {
	if mcp.IsFailedProbe(call.Method, call.Status == tape.OK) {
		return true
	}
	if call.Status != tape.Failed {
		return false
	}
	return mcp.IsHandshake(call.Method) || mcp.ErrorCode(call.Error) == mcp.CodeMethodNotFound
}

func (f *facts) noteVersions(call *tape.Call) {
	f.addVersion(rawjson.String(mcp.Meta(call.Params, mcp.MetaVersion)))
	if call.Method == mcp.Discover {
		for _, version := range rawjson.Elements(rawjson.Get(call.Result, "supportedVersions")) {
			f.addVersion(rawjson.String(version))
		}
	}
}

func (f *facts) addVersion(version string) {
	if version >= mcp.FirstModernVersion && !slices.Contains(f.versions, version) {
		f.versions = append(f.versions, version)
	}
}

func (f *facts) serverInfo() []byte {
	if f.info == nil {
		return []byte(`{"name":"mcptape","version":"replay"}`)
	}
	return f.info
}

func (f *facts) capabilities() []byte {
	declared := map[string]any{}
	for _, feature := range []string{"tools", "prompts", "resources", "logging"} {
		if f.features[feature] {
			declared[feature] = map[string]any{}
		}
	}
	if f.features["completion"] {
		declared["completions"] = map[string]any{}
	}
	if f.subscribes {
		declared["resources"] = map[string]any{"subscribe": true}
	}
	return rawjson.Encode(declared)
}

func (f *facts) supported() []any {
	var versions []any
	for _, version := range f.versions {
		versions = append(versions, version)
	}
	return versions
}

func (f *facts) initializeResult(asked string) []byte {
	version := mcp.LastLegacyVersion
	if asked != "" && mcp.IsLegacyVersion(asked) {
		version = asked
	}
	const format = `{"protocolVersion":%q,"capabilities":%s,"serverInfo":%s}`
	return fmt.Appendf(nil, format, version, f.capabilities(), f.serverInfo())
}

func (f *facts) discoverResult() []byte {
	const format = `{"resultType":"complete","supportedVersions":%s,"capabilities":%s,` +
		`"ttlMs":0,"cacheScope":"private","_meta":{%q:%s}}`
	return fmt.Appendf(nil, format, rawjson.Encode(f.supported()), f.capabilities(), mcp.MetaServerInfo, f.serverInfo())
}
