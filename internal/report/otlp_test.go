package report_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/testkit"
)

// exportTraces returns a transcript's batches of spans, as OpenTelemetry's own library reads them.
func exportTraces(t *testing.T, transcript string) []ptrace.Traces {
	t.Helper()
	var out bytes.Buffer
	otlp := report.NewOTLP(&out, "1.2.3")
	for _, call := range testkit.Calls(t, transcript) {
		testkit.Must(t, otlp.Write(call))
	}
	testkit.Must(t, otlp.Flush())
	var batches []ptrace.Traces
	for line := range bytes.Lines(out.Bytes()) {
		batch, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(line)
		testkit.Must(t, err)
		batches = append(batches, batch)
	}
	return batches
}

func lastSpan(t *testing.T, transcript string) ptrace.Span {
	t.Helper()
	spans := exportTraces(t, transcript)[0].ResourceSpans().At(0).ScopeSpans().At(0).Spans()
	return spans.At(spans.Len() - 1)
}

func TestOTLPSpan(t *testing.T) {
	const (
		common = " mcp.session.id=s jsonrpc.request.id=1"
		ping   = "mcp.method.name=ping" + common
		sum    = "mcp.method.name=tools/call" + common + " gen_ai.tool.name=sum gen_ai.operation.name=execute_tool"
	)
	tests := []struct{ name, transcript, span, status, attributes string }{
		{"a tool", timedCall(callSum, succeeded), "tools/call sum", "Unset", sum},
		{
			"a prompt", timedCall(`"method":"prompts/get","params":{"name":"hi"}`, succeeded),
			"prompts/get hi", "Unset", "mcp.method.name=prompts/get" + common + " gen_ai.prompt.name=hi",
		},
		{
			"a resource", timedCall(`"method":"resources/read","params":{"uri":"file:///a"}`, succeeded),
			"resources/read", "Unset", "mcp.method.name=resources/read" + common + " mcp.resource.uri=file:///a",
		},
		{
			"an error", timedCall(callSum, failed),
			"tools/call sum", "Error bad", sum + " error.type=-32602 rpc.response.status_code=-32602",
		},
		{
			"a tool error", timedCall(callSum, `"result":{"isError":true}`),
			"tools/call sum", "Error", sum + " error.type=tool_error",
		},
		{
			"no answer", `{"time":"2026-03-01T09:30:01Z","session":"s","from":"client","msg":{"id":1,"method":"ping"}}`,
			"ping", "Error", ping + " error.type=no_answer",
		},
		{
			"after a handshake over stdio",
			`{"session":"s","tape":1}` +
				timedCall(`"method":"initialize"`, `"result":{"protocolVersion":"2025-11-25"}`) +
				timedCall(`"method":"ping"`, succeeded),
			"ping", "Unset", ping + " mcp.protocol.version=2025-11-25 network.transport=pipe",
		},
		{
			"over HTTP", `{"session":"s","tape":1,"transport":"http"}` + timedCall(`"method":"ping"`, succeeded),
			"ping", "Unset", ping + " network.transport=tcp network.protocol.name=http",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			span := lastSpan(t, test.transcript)
			var attributes []string
			for key, value := range span.Attributes().All() {
				attributes = append(attributes, key+"="+value.Str())
			}
			testkit.Equal(t, span.Name(), test.span)
			testkit.Equal(t, strings.TrimSpace(span.Status().Code().String()+" "+span.Status().Message()), test.status)
			testkit.Equal(t, strings.Join(attributes, " "), test.attributes)
		})
	}
}

func TestOTLPTimesAndIDs(t *testing.T) {
	span := lastSpan(t, timedCall(callSum, succeeded))
	testkit.Equal(t, span.Kind(), ptrace.SpanKindClient)
	testkit.Equal(t, span.StartTimestamp(), 1772357401_000_000_000)
	testkit.Equal(t, span.EndTimestamp(), 1772357401_012_500_000)
	testkit.Equal(t, span.SpanID().IsEmpty(), false)
	testkit.Equal(t, lastSpan(t, timedCall(callSum, succeeded)).SpanID(), span.SpanID())
}

func TestOTLPTraceParent(t *testing.T) {
	const (
		trace  = "0123456789abcdef0123456789abcdef"
		parent = "00000000000000ab"
	)
	ownTrace := lastSpan(t, timedCall(callSum, succeeded)).TraceID().String()
	tests := []struct{ name, traceparent, trace, parent string }{
		{"valid", "00-" + trace + "-" + parent + "-01", trace, parent},
		{"no flags", "00-" + trace + "-" + parent, ownTrace, ""},
		{"a zero parent", "00-" + trace + "-0000000000000000-01", ownTrace, ""},
		{"upper case", "00-" + strings.ToUpper(trace) + "-" + parent + "-01", ownTrace, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			request := fmt.Sprintf(`"method":"ping","params":{"_meta":{"traceparent":%q}}`, test.traceparent)
			span := lastSpan(t, timedCall(request, succeeded))
			testkit.Equal(t, span.TraceID().String(), test.trace)
			testkit.Equal(t, span.ParentSpanID().String(), test.parent)
		})
	}
}

func TestOTLPMarksTextThatItShortens(t *testing.T) {
	span := lastSpan(t, timedCall(callSum, `"error":{"code":1,"message":"`+strings.Repeat("x", 2000)+`"}`))
	testkit.Equal(t, span.Status().Message(), strings.Repeat("x", 1021)+"…")
}

func TestOTLPBatches(t *testing.T) {
	call := timedCall(callSum, succeeded)
	tests := []struct{ name, transcript, want string }{
		{"nothing", "", "[]"},
		{"at most 512 spans", strings.Repeat(call, 513), "[[mcp-server:512] [mcp-server:1]]"},
		{
			"a resource for each server",
			`{"session":"s","tape":1,"name":"calc"}` + call + `{"session":"s","tape":1,"name":"fs"}` + call,
			"[[calc:1 fs:1]]",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got [][]string
			for _, batch := range exportTraces(t, test.transcript) {
				var services []string
				for _, resource := range batch.ResourceSpans().All() {
					name, _ := resource.Resource().Attributes().Get("service.name")
					scope := resource.ScopeSpans().At(0)
					services = append(services, fmt.Sprintf("%s:%d", name.Str(), scope.Spans().Len()))
					testkit.Equal(t, scope.Scope().Version(), "1.2.3")
				}
				got = append(got, services)
			}
			testkit.Equal(t, fmt.Sprint(got), test.want)
		})
	}
}

func TestOTLPSkipsACallWithoutATime(t *testing.T) {
	var out strings.Builder
	otlp := report.NewOTLP(&out, "1.2.3")
	testkit.Must(t, otlp.Write(testkit.Calls(t, `> {"id":1,"method":"ping"}`)[0]))
	testkit.Must(t, otlp.Flush())
	testkit.Equal(t, otlp.Untimed, 1)
	testkit.Equal(t, out.String(), "")
}
