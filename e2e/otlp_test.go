//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

func TestOTLPParsesAsOpenTelemetryDoes(t *testing.T) {
	ws := newWorkspace(t)
	const trace, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	const traced = `{"method":"tools/call","params":{"name":"delete_note","arguments":{"id":1},` +
		`"_meta":{"traceparent":"00-` + trace + "-" + parent + `-01"}}}`
	ws.write("calls.jsonl", traced+"\n"+strings.Repeat(`{"method":"ping"}`+"\n", 1000))
	ws.run(0, "mcptape", "record", "--script", "calls.jsonl", "--", "notes")
	var spans []ptrace.Span
	for line := range strings.Lines(ws.run(0, "mcptape", "export", "notes", "--format", "otlp")) {
		batch, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces([]byte(line))
		ws.must(err)
		if batch.SpanCount() > 512 {
			t.Errorf("a batch of %d spans", batch.SpanCount())
		}
		resource := batch.ResourceSpans().At(0)
		ws.same("the resource", fmt.Sprint(resource.Resource().Attributes().AsRaw()), "map[service.name:notes]")
		for _, span := range resource.ScopeSpans().At(0).Spans().All() {
			spans = append(spans, span)
		}
	}
	ids := map[string]bool{}
	for _, span := range spans {
		ids[span.SpanID().String()] = true
		if span.EndTimestamp() <= span.StartTimestamp() || span.TraceID().IsEmpty() {
			t.Fatalf("%s lacks a duration or a trace", span.Name())
		}
	}
	ws.same("distinct spans", fmt.Sprint(len(ids)), "1002")
	call := spans[1]
	got := fmt.Sprintln(call.Name(), call.Kind(), call.TraceID(), call.ParentSpanID(), call.Status().Code())
	ws.same("the call", got, "tools/call delete_note Client "+trace+" "+parent+" Error\n")
	const attributes = `^map\[error.type:tool_error gen_ai.operation.name:execute_tool ` +
		`gen_ai.tool.name:delete_note jsonrpc.request.id:1 mcp.method.name:tools/call ` +
		`mcp.protocol.version:2025-11-25 mcp.session.id:\w{8} network.transport:pipe\]$`
	ws.matches(fmt.Sprint(call.Attributes().AsRaw()), attributes)
}
