package compare

import (
	"bytes"
	"hash/maphash"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A Request is the canonical form of a request's params. It is the one
// definition of "the same request": replay and diff look requests up by its
// Hash, and Comparer.Requests reports where two of them differ.
type Request struct {
	params  []byte
	rules   filter.Rules
	ignored *mask // relative to the call, so its first step is "params"
}

// NewRequest returns the canonical form of params under no rules. It has no
// _meta, and empty params or arguments are the same as none.
func NewRequest(params []byte) Request {
	if params == nil || string(params) == "null" {
		return Request{params: []byte("{}")}
	}
	var noise []string
	s := rawjson.Scan(params)
	s.Object(func(key []byte) {
		value := s.Value()
		if string(key) == "_meta" || (string(key) == "arguments" && isEmptyObject(value)) {
			noise = append(noise, string(key))
		}
	})
	if noise != nil {
		params = rawjson.Delete(params, noise...)
	}
	return Request{params: params}
}

func isEmptyObject(value []byte) bool {
	return rawjson.IsObject(value) && len(bytes.TrimSpace(value[1:])) == len("}")
}

// Request returns the canonical form of a call's params under the comparer's
// rules. The protocol's opaque values are blanked, since they differ between runs.
func (c *Comparer) Request(call *tape.Call) (Request, error) {
	value, ignored, err := c.Rules.View(call)
	if err != nil {
		return Request{}, err
	}
	return Request{params: blankedParams(value["params"]), rules: c.Rules, ignored: newMask(ignored)}, nil
}

func blankedParams(decoded any) []byte {
	params := NewRequest(rawjson.Encode(decoded)).params
	for _, opaque := range mcp.OpaqueValues {
		if value := rawjson.Get(params, opaque.ParamKey); value != nil && string(value) != "null" {
			params = rawjson.Set(params, rawjson.Quote(opaqueText), opaque.ParamKey)
		}
	}
	return params
}

// OpaqueChanges returns the opaque values that both requests have, but with different values.
func OpaqueChanges(old, fresh *tape.Call) []Change {
	var changes []Change
	for _, opaque := range mcp.OpaqueValues {
		was, now := rawjson.Get(old.Params, opaque.ParamKey), rawjson.Get(fresh.Params, opaque.ParamKey)
		if was != nil && now != nil && rawjson.Hash(was) != rawjson.Hash(now) {
			changes = append(changes, Change{Path{"params", opaque.ParamKey}, rawjson.Decode(was), rawjson.Decode(now)})
		}
	}
	return changes
}

// Hash returns the same number for two requests between which Comparer.Requests finds no
// change. The exception is a placeholder: it matches any value, which no hash can do.
func (r Request) Hash() uint64 {
	h := hasher{rules: r.rules}
	// Paths cost allocations, and only rules and schemas need them.
	if !r.rules.IsZero() || bytes.Contains(r.params, []byte("Schema")) {
		h.path = Path{"params"}
	}
	s := rawjson.Scan(r.params)
	sum, _ := h.value(&s, r.ignored.child("params"))
	return sum
}

// Spelling tells apart requests with one Hash that write their JSON text differently.
func (r Request) Spelling() uint64 { return rawjson.Hash(r.params) }

// A hasher walks a value as a differ does, and so has the same idea of equality.
type hasher struct {
	rules filter.Rules
	path  Path // nil if it is not needed
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// value consumes a value and returns its hash, unless it is ignored.
func (h hasher) value(s *rawjson.Scanner, ignored *mask) (sum uint64, counts bool) {
	if ignored.isWhole() || isIgnoredKey(h.rules, h.path) {
		s.Value()
		return 0, false
	}
	switch s.Peek() {
	case '{':
		return mix('{', h.object(s, ignored)), true
	case '[':
		return mix('[', h.array(s, ignored)), true
	}
	raw := s.Value()
	if !rawjson.IsString(raw) {
		return rawjson.Hash(raw), true
	}
	text := rawjson.Text(raw)
	if inner := rawjson.Scan(text); (inner.Peek() == '{' || inner.Peek() == '[') && rawjson.IsDocument(text) {
		return h.jsonText(text, ignored), true
	}
	return mix('"', maphash.Bytes(seed, text)), true
}

func (h hasher) jsonText(text []byte, ignored *mask) uint64 {
	s := rawjson.Scan(text)
	sum, _ := h.value(&s, ignored)
	return mix('"', sum)
}

func (h hasher) object(s *rawjson.Scanner, ignored *mask) (sum uint64) {
	s.Object(func(key []byte) {
		member, memberIgnored := h, ignored
		if h.path != nil {
			member.path = append(member.path, string(key))
			memberIgnored = ignored.child(string(key))
		}
		if value, counts := member.value(s, memberIgnored); counts {
			sum += mix(maphash.Bytes(seed, key), value)
		}
	})
	return sum
}

func (h hasher) array(s *rawjson.Scanner, ignored *mask) (sum uint64) {
	if isSchemaSet(h.path) {
		s.Array(func() { sum += rawjson.Hash(s.Value()) })
		return sum
	}
	index := 0
	s.Array(func() {
		element := h
		if h.path != nil {
			element.path = append(element.path, index)
		}
		if value, counts := element.value(s, ignored.child(index)); counts {
			sum = mix(sum, value)
		}
		index++
	})
	return sum
}
