package filter

import (
	"encoding/json"
	"slices"

	"github.com/itchyny/gojq"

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

// reach returns the fields of its input that q may look at. Decoding a payload
// costs far more than running an expression, and most expressions need none.
func reach(q *gojq.Query) fieldSet {
	switch {
	case q == nil:
		return 0
	case len(q.FuncDefs) > 0 || len(q.Patterns) > 0:
		return allFields
	case q.Term != nil:
		return termReach(q.Term)
	case q.Op == gojq.OpPipe:
		return reach(q.Left) // the right side sees only what the left gives it
	case slices.Contains(readingOperators, q.Op):
		return reach(q.Left) | reach(q.Right)
	}
	return allFields
}

var readingOperators = []gojq.Operator{
	gojq.OpComma, gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpDiv, gojq.OpMod, gojq.OpAnd, gojq.OpOr, gojq.OpAlt,
	gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe,
}

func termReach(t *gojq.Term) (fields fieldSet) {
	for _, suffix := range t.SuffixList {
		if index := suffix.Index; index != nil {
			fields |= reach(index.Start) | reach(index.End) | stringReach(index.Str)
		}
	}
	switch t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return fields
	case gojq.TermTypeString:
		return fields | stringReach(t.Str)
	case gojq.TermTypeQuery:
		return fields | reach(t.Query)
	case gojq.TermTypeArray:
		return fields | reach(t.Array.Query)
	case gojq.TermTypeIndex:
		for i, field := range callFields {
			if field.name == t.Index.Name {
				return fields | 1<<i
			}
		}
	}
	return allFields
}

func stringReach(s *gojq.String) (fields fieldSet) {
	if s != nil {
		for _, q := range s.Queries {
			fields |= reach(q)
		}
	}
	return fields
}
