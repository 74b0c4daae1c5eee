package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// facts are what the tape shows of its server, from which a missing handshake is made up.
type facts struct {
	legacy, modern bool
	versions       []string // of the modern era
	info           []byte
	features       map[string]bool // "tools", "prompts" and so on
	subscribes     bool
	params         mcp.ParamHeaders
}

func (f *facts) note(call *tape.Call, modern bool) {
	if call.Status == tape.Failed && (mcp.IsHandshake(call.Method) || mcp.ErrorCode(call.Error) == mcp.CodeMethodNotFound) {
		return
	}
	if mcp.IsFailedProbe(call.Method, call.Status == tape.OK) {
		return
	}
	if f.features == nil {
		f.features = map[string]bool{}
	}
	feature, _, _ := strings.Cut(call.Method, "/")
	f.features[feature] = true
	f.subscribes = f.subscribes || call.Method == mcp.Subscribe
	f.legacy, f.modern = f.legacy || !modern, f.modern || modern
	if f.info == nil && (modern || call.Method == mcp.Initialize) {
		f.info = bytes.Clone(mcp.ServerInfo(call.Method, call.Result))
	}
	if call.Method == mcp.ListTools {
		f.params.Learn(call.Result)
	}
	if !modern {
		return
	}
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
	for feature, capability := range map[string]string{"tools": "tools", "prompts": "prompts", "resources": "resources", "completion": "completions", "logging": "logging"} {
		if f.features[feature] {
			declared[capability] = map[string]any{}
		}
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
	if !mcp.IsLegacyVersion(asked) {
		asked = ""
	}
	return fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":%s,"serverInfo":%s}`, cmp.Or(asked, mcp.LastLegacyVersion), f.capabilities(), f.serverInfo())
}

func (f *facts) discoverResult() []byte {
	return fmt.Appendf(nil, `{"resultType":"complete","supportedVersions":%s,"capabilities":%s,"ttlMs":0,"cacheScope":"private","_meta":{%q:%s}}`,
		rawjson.Encode(f.supported()), f.capabilities(), mcp.MetaServerInfo, f.serverInfo())
}
