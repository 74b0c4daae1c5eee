package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

const (
	// spansPerBatch and maxAttribute keep a batch under the 4 MB that collectors take by default.
	spansPerBatch = 512
	maxAttribute  = 1024

	spanKindClient = 3
	statusError    = 2
)

type object = map[string]any

// An OTLP writes calls as spans in OTLP/JSON, one export request a line, by
// OpenTelemetry's conventions for MCP. Arguments and results are left out.
type OTLP struct {
	out      io.Writer
	version  string
	services []string
	spans    map[string][]any
	count    int
	versions map[*tape.Session]string
	// Untimed counts the calls that were left out because a span needs a time.
	Untimed int
}

// NewOTLP returns a writer that names mcptape's version as its scope's.
func NewOTLP(out io.Writer, version string) *OTLP {
	return &OTLP{out: out, version: version, spans: map[string][]any{}, versions: map[*tape.Session]string{}}
}

// Write adds the span of a call.
func (o *OTLP) Write(call *tape.Call) error {
	if call.Time.Unix() <= 0 || call.Time.Year() > 2250 {
		o.Untimed++
		return nil
	}
	if call.Method == mcp.Initialize {
		o.versions[call.Session] = rawjson.GetString(call.Result, "protocolVersion")
	}
	service := "mcp-server"
	if header := call.Session.Header; header != nil && header.Name != "" {
		service = header.Name
	}
	if o.spans[service] == nil {
		o.services = append(o.services, service)
	}
	o.spans[service] = append(o.spans[service], o.span(call))
	if o.count++; o.count == spansPerBatch {
		return o.Flush()
	}
	return nil
}

// Flush writes the spans so far as one batch.
func (o *OTLP) Flush() error {
	var resources []any
	for _, service := range o.services {
		resources = append(resources, object{
			"resource":   object{"attributes": attributes("service.name", service)},
			"scopeSpans": []any{object{"scope": object{"name": "mcptape", "version": o.version}, "spans": o.spans[service]}},
		})
	}
	if o.services, o.spans, o.count = nil, map[string][]any{}, 0; resources == nil {
		return nil
	}
	return json.NewEncoder(o.out).Encode(object{"resourceSpans": resources})
}

func (o *OTLP) span(call *tape.Call) object {
	name := call.Label
	pairs := []string{
		"mcp.method.name", call.Method, "mcp.session.id", call.Session.ID, "jsonrpc.request.id", rawjson.ScalarText(rawjson.Decode(call.ID)),
		"mcp.protocol.version", cmp.Or(rawjson.String(mcp.Meta(call.Params, mcp.MetaVersion)), o.versions[call.Session]),
	}
	switch call.Method {
	case mcp.CallTool:
		pairs = append(pairs, "gen_ai.tool.name", call.Name, "gen_ai.operation.name", "execute_tool")
	case mcp.GetPrompt:
		pairs = append(pairs, "gen_ai.prompt.name", call.Name)
	default: // a URI would give spans too many names
		name, pairs = cmp.Or(call.Method, "unknown"), append(pairs, "mcp.resource.uri", call.Name)
	}
	if header := call.Session.Header; header != nil && header.Transport == "http" {
		pairs = append(pairs, "network.transport", "tcp", "network.protocol.name", "http")
	} else if header != nil {
		pairs = append(pairs, "network.transport", "pipe")
	}
	span := object{
		"name": bounded(name), "kind": spanKindClient, "traceId": digest(16, call.Session.ID), "spanId": spanID(call),
		"startTimeUnixNano": strconv.FormatInt(call.Time.UnixNano(), 10), "endTimeUnixNano": strconv.FormatInt(call.Time.Add(max(call.Latency, 0)).UnixNano(), 10),
	}
	if trace, parent, ok := traceParent(call.Params); ok {
		span["traceId"], span["parentSpanId"] = trace, parent
	}
	if kind := errorType(call); kind != "" {
		span["status"] = object{"code": statusError, "message": bounded(rawjson.GetString(call.Error, "message"))}
		if pairs = append(pairs, "error.type", kind); call.Status == tape.Failed {
			pairs = append(pairs, "rpc.response.status_code", kind)
		}
	}
	span["attributes"] = attributes(pairs...)
	return span
}

func errorType(call *tape.Call) string {
	if call.Status == tape.Failed {
		return strconv.Itoa(mcp.ErrorCode(call.Error))
	}
	return map[tape.Status]string{tape.ToolError: "tool_error", tape.Cancelled: "cancelled", tape.NoAnswer: "no_answer"}[call.Status]
}

// spanID depends on the call alone, so that sending a tape twice makes no new spans.
func spanID(call *tape.Call) string {
	return digest(8, call.Session.ID, call.Time.UnixNano(), call.From, string(call.ID))
}

func digest(size int, parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:size])
}

func traceParent(params []byte) (trace, parent string, ok bool) {
	fields := strings.Split(rawjson.String(mcp.Meta(params, "traceparent")), "-")
	isID := func(text string, length int) bool {
		return len(text) == length && strings.Trim(text, "0123456789abcdef") == "" && strings.Trim(text, "0") != ""
	}
	if len(fields) < 4 || !isID(fields[1], 32) || !isID(fields[2], 16) {
		return "", "", false
	}
	return fields[1], fields[2], true
}

func attributes(pairs ...string) (list []any) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			list = append(list, object{"key": pair[0], "value": object{"stringValue": bounded(pair[1])}})
		}
	}
	return list
}

func bounded(text string) string { return term.Head(text, maxAttribute) }
