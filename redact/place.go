package redact

// A place is where a value is in a tape line, as far as the protocol cares.
type place uint8

const (
	inPayload place = iota
	inLine
	inMessage
	inParams
	inTool
	inSchema
	inSchemaProperties
	structural // ids, methods, tool names and the like: hiding them breaks the tape
)

func placeOf(key []byte, parent place) place {
	switch parent {
	case inLine:
		switch string(key) {
		case "msg":
			return inMessage
		case "time", "session", "tape", "transport", "from", "status", "latency_ms",
			"text", "base64", "exit", "signal", "ignore", "normalize", "carry":
			return structural
		}
	case inMessage:
		switch string(key) {
		case "jsonrpc", "id", "method":
			return structural
		case "params":
			return inParams
		}
	case inParams, inTool:
		if string(key) == "name" || string(key) == "requestId" {
			return structural
		}
	case inSchemaProperties:
		return inSchema
	case inSchema:
		switch string(key) {
		case "properties", "$defs", "definitions", "patternProperties":
			return inSchemaProperties
		case "type", "required", "format", "$ref", "$schema", "x-mcp-header":
			return structural
		}
		return inSchema
	}
	switch string(key) {
	case "tools":
		return inTool
	case "inputSchema", "outputSchema", "requestedSchema":
		return inSchema
	case "progressToken", "io.modelcontextprotocol/subscriptionId", "mcp-method":
		return structural
	}
	return inPayload
}
