package filter

import (
	"encoding/json"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// callFields are the fields of a call that an expression can see. A nil value
// is one that the call does not have.
var callFields = []struct {
	name  string
	value func(*tape.Call) any
}{
	{"n", func(c *tape.Call) any { return c.N }},
	{"session", func(c *tape.Call) any { return nonEmpty(c.Session.ID) }},
	{"server", func(c *tape.Call) any { return nonEmpty(c.Session.Name()) }},
	{"time", func(c *tape.Call) any {
		if c.Time.IsZero() {
			return nil
		}
		return c.Time.UTC().Format(tape.TimeLayout)
	}},
	{"from", func(c *tape.Call) any { return string(c.From) }},
	{"id", func(c *tape.Call) any { return decoded(c.ID) }},
	{"method", func(c *tape.Call) any { return nonEmpty(c.Method) }},
	{"name", func(c *tape.Call) any { return nonEmpty(c.Name) }},
	{"label", func(c *tape.Call) any { return nonEmpty(c.Label) }},
	{"status", func(c *tape.Call) any { return string(c.Status) }},
	{"latency_ms", func(c *tape.Call) any {
		if !c.Timed {
			return nil
		}
		return float64(c.Latency.Microseconds()) / 1000
	}},
	{"params", func(c *tape.Call) any { return decoded(c.Params) }},
	{"result", func(c *tape.Call) any { return decoded(c.Result) }},
	{"error", func(c *tape.Call) any { return decoded(c.Error) }},
}

func nonEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func decoded(raw json.RawMessage) any {
	if raw == nil {
		return nil
	}
	return rawjson.Decode(raw)
}

// A fieldSet has a bit for each of callFields.
type fieldSet uint16

const allFields = ^fieldSet(0)

func valueOf(call *tape.Call, fields fieldSet) map[string]any {
	object := map[string]any{}
	for i, field := range callFields {
		if fields&(1<<i) != 0 {
			if value := field.value(call); value != nil {
				object[field.name] = value
			}
		}
	}
	return object
}

func sizeOf(call *tape.Call) int { return len(call.Params) + len(call.Result) + len(call.Error) }
