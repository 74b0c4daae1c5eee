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
	"github.com/mcptape/mcptape/tape"
)

const (
	// otlpBatchSize and otlpMaxText keep a batch under the 4 MB that collectors take by default.
	otlpBatchSize = 512
	otlpMaxText   = 1024

	spanKindClient  = 3
	spanStatusError = 2
)

type otlpObject = map[string]any

// An OTLP writes calls as spans in OTLP/JSON, one export request a line, by
// OpenTelemetry's conventions for MCP. Arguments and results are left out.
type OTLP struct {
	out              io.Writer
	version          string
	protocolVersions map[*tape.Session]string

	// The current batch.
	services []string         // in order of first use
	spans    map[string][]any // by service
	count    int

	// Untimed counts the calls that were left out because a span needs a time.
	Untimed int
}

// NewOTLP returns a writer that reports version as the version of its instrumentation scope.
func NewOTLP(out io.Writer, version string) *OTLP {
	return &OTLP{
		out:              out,
		version:          version,
		protocolVersions: map[*tape.Session]string{},
		spans:            map[string][]any{},
	}
}

// Write adds the span of a call.
func (o *OTLP) Write(call *tape.Call) error {
	fitsUnixNano := call.Time.Unix() > 0 && call.Time.Year() <= 2250
	if !fitsUnixNano {
		o.Untimed++
		return nil
	}
	if call.Method == mcp.Initialize {
		o.protocolVersions[call.Session] = rawjson.GetString(call.Result, "protocolVersion")
	}
	service := "mcp-server"
	if header := call.Session.Header; header != nil && header.Name != "" {
		service = header.Name
	}
	if o.spans[service] == nil {
		o.services = append(o.services, service)
	}
	o.spans[service] = append(o.spans[service], o.span(call))
	o.count++
	if o.count == otlpBatchSize {
		return o.Flush()
	}
	return nil
}

// Flush writes the spans so far as one batch.
func (o *OTLP) Flush() error {
	if o.count == 0 {
		return nil
	}
	scope := otlpObject{"name": "mcptape", "version": o.version}
	var resources []any
	for _, service := range o.services {
		resources = append(resources, otlpObject{
			"resource":   otlpObject{"attributes": otlpAttributes("service.name", service)},
			"scopeSpans": []any{otlpObject{"scope": scope, "spans": o.spans[service]}},
		})
	}
	o.services = nil
	o.spans = map[string][]any{}
	o.count = 0
	return json.NewEncoder(o.out).Encode(otlpObject{"resourceSpans": resources})
}

func (o *OTLP) span(call *tape.Call) otlpObject {
	end := call.Time.Add(max(call.Latency, 0))
	span := otlpObject{
		"name":              otlpText(spanName(call)),
		"kind":              spanKindClient,
		"traceId":           otlpID(16, call.Session.ID),
		"spanId":            spanID(call),
		"startTimeUnixNano": strconv.FormatInt(call.Time.UnixNano(), 10),
		"endTimeUnixNano":   strconv.FormatInt(end.UnixNano(), 10),
		"attributes":        o.spanAttributes(call),
	}
	if trace, parent, ok := traceParent(call.Params); ok {
		span["traceId"] = trace
		span["parentSpanId"] = parent
	}
	if spanErrorType(call) != "" {
		message := rawjson.GetString(call.Error, "message")
		span["status"] = otlpObject{"code": spanStatusError, "message": otlpText(message)}
	}
	return span
}

// spanName includes the name of a tool or prompt. A resource's URI would give spans too many names.
func spanName(call *tape.Call) string {
	if call.Method == mcp.CallTool || call.Method == mcp.GetPrompt {
		return call.Label
	}
	return cmp.Or(call.Method, "unknown")
}

func (o *OTLP) spanAttributes(call *tape.Call) []any {
	requestVersion := rawjson.String(mcp.Meta(call.Params, mcp.MetaVersion))
	pairs := []string{
		"mcp.method.name", call.Method,
		"mcp.session.id", call.Session.ID,
		"jsonrpc.request.id", rawjson.ScalarText(rawjson.Decode(call.ID)),
		"mcp.protocol.version", cmp.Or(requestVersion, o.protocolVersions[call.Session]),
	}
	switch call.Method {
	case mcp.CallTool:
		pairs = append(pairs, "gen_ai.tool.name", call.Name, "gen_ai.operation.name", "execute_tool")
	case mcp.GetPrompt:
		pairs = append(pairs, "gen_ai.prompt.name", call.Name)
	default:
		pairs = append(pairs, "mcp.resource.uri", call.Name)
	}
	if header := call.Session.Header; header != nil {
		if header.Transport == "http" {
			pairs = append(pairs, "network.transport", "tcp", "network.protocol.name", "http")
		} else {
			pairs = append(pairs, "network.transport", "pipe")
		}
	}
	if errorType := spanErrorType(call); errorType != "" {
		pairs = append(pairs, "error.type", errorType)
		if call.Status == tape.Failed {
			pairs = append(pairs, "rpc.response.status_code", errorType)
		}
	}
	return otlpAttributes(pairs...)
}

// spanErrorType returns the error.type of a call, or "" if it did not fail.
func spanErrorType(call *tape.Call) string {
	switch call.Status {
	case tape.Failed:
		return strconv.Itoa(mcp.ErrorCode(call.Error))
	case tape.ToolError:
		return "tool_error"
	case tape.Cancelled:
		return "cancelled"
	case tape.NoAnswer:
		return "no_answer"
	}
	return ""
}

// spanID depends on the call alone, so that sending a tape twice makes no new spans.
func spanID(call *tape.Call) string {
	return otlpID(8, call.Session.ID, call.Time.UnixNano(), call.From, string(call.ID))
}

// otlpID hashes parts to an id of size bytes.
func otlpID(size int, parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:size])
}

// traceParent parses the W3C traceparent in _meta: version-trace-parent-flags.
func traceParent(params []byte) (trace, parent string, ok bool) {
	fields := strings.Split(rawjson.String(mcp.Meta(params, "traceparent")), "-")
	if len(fields) < 4 || !isTraceParentID(fields[1], 32) || !isTraceParentID(fields[2], 16) {
		return "", "", false
	}
	return fields[1], fields[2], true
}

func isTraceParentID(text string, length int) bool {
	isHex := strings.Trim(text, "0123456789abcdef") == ""
	isZero := strings.Trim(text, "0") == ""
	return len(text) == length && isHex && !isZero
}

// otlpAttributes takes keys and values in turn. It skips empty values.
func otlpAttributes(pairs ...string) (list []any) {
	for pair := range slices.Chunk(pairs, 2) {
		key, value := pair[0], pair[1]
		if value != "" {
			list = append(list, otlpObject{"key": key, "value": otlpObject{"stringValue": otlpText(value)}})
		}
	}
	return list
}

func otlpText(text string) string { return shorten(text, otlpMaxText) }
