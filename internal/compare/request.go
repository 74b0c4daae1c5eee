package compare

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"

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
	// takesArguments means that the method has arguments, and that empty ones add nothing to the hash.
	takesArguments bool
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
	params := blankedParams(value["params"])
	// Arguments that are all ignored must equal none, so under rules each side has the object.
	takesArguments := call.Method == mcp.CallTool || call.Method == mcp.GetPrompt
	if takesArguments && !c.Rules.IsZero() && rawjson.IsObject(params) && rawjson.Get(params, "arguments") == nil {
		params = rawjson.Set(params, []byte("{}"), "arguments")
	}
	return Request{params: params, rules: c.Rules, ignored: newMask(ignored), takesArguments: takesArguments}, nil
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

// OpaqueChanges returns the cursors, task ids and states that both requests send back, but with different values.
func OpaqueChanges(old, fresh *tape.Call) []Change {
	var changes []Change
	for _, opaque := range mcp.OpaqueValues {
		was, now := rawjson.Get(old.Params, opaque.ParamKey), rawjson.Get(fresh.Params, opaque.ParamKey)
		if opaque.IsHandle() && was != nil && now != nil && rawjson.Hash(was) != rawjson.Hash(now) {
			path := Path{"params", opaque.ParamKey}
			changes = append(changes, Change{Path: path, Old: rawjson.Decode(was), New: rawjson.Decode(now)})
		}
	}
	return changes
}

// Hash returns the same number for two requests between which Comparer.Requests finds no
// change. The exception is a placeholder: it matches any value, which no hash can do.
func (r Request) Hash() uint64 {
	sum, _ := r.HashAndLayout()
	return sum
}

// HashAndLayout also returns a number that tells apart equal requests that lay out
// their JSON text, or order the sets of a schema, differently.
func (r Request) HashAndLayout() (sum, layout uint64) {
	h := &hasher{rules: r.rules, takesArguments: r.takesArguments}
	// Paths cost allocations, and only rules and schemas need them.
	if !r.rules.IsZero() || bytes.Contains(r.params, []byte("Schema")) {
		h.path = Path{"params"}
	}
	s := rawjson.Scan(r.params)
	sum = h.value(&s, r.ignored.child("params"))
	return sum, h.layout
}

// A hasher walks a value as a differ does, and so has the same idea of equality.
type hasher struct {
	rules          filter.Rules
	path           Path // nil if it is not needed
	layout         uint64
	takesArguments bool
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// ignoredValue is the hash of a value that the rules ignore. It adds nothing to its object or array.
const ignoredValue = 0

// value consumes a value, and returns its hash.
func (h *hasher) value(s *rawjson.Scanner, ignored *mask) uint64 {
	if ignored.isWhole() || isIgnoredKey(h.rules, h.path) {
		s.Value()
		return ignoredValue
	}
	switch s.Peek() {
	case '{':
		return mix('{', h.object(s, ignored))
	case '[':
		return mix('[', h.array(s, ignored))
	}
	raw := s.Value()
	if !rawjson.IsString(raw) {
		return rawjson.Hash(raw)
	}
	text := rawjson.Text(raw)
	inner := rawjson.Scan(text)
	if start := inner.Peek(); (start != '{' && start != '[') || !rawjson.IsDocument(text) {
		return maphash.Bytes(seed, text)
	}
	h.layout += maphash.Bytes(seed, text)
	return mix('"', h.value(&inner, ignored))
}

// child is value for a member or an element.
func (h *hasher) child(s *rawjson.Scanner, step any, ignored *mask) uint64 {
	if h.path == nil {
		return h.value(s, nil)
	}
	h.path = append(h.path, step)
	sum := h.value(s, ignored.child(step))
	h.path = h.path[:len(h.path)-1]
	return sum
}

func (h *hasher) object(s *rawjson.Scanner, ignored *mask) (sum uint64) {
	type member struct{ key, value uint64 }
	members := make([]member, 0, 8)
	s.Object(func(key []byte) {
		var step any
		if h.path != nil {
			step = string(key)
		}
		value := h.child(s, step, ignored)
		isEmptyArguments := h.takesArguments && len(h.path) == 1 && step == "arguments" && value == mix('{', 0)
		if value != ignoredValue && !isEmptyArguments {
			members = append(members, member{maphash.Bytes(seed, key), value})
		}
	})
	// Of duplicate keys the last counts, as it does when the differ decodes them.
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	for i, m := range members {
		if i+1 == len(members) || members[i+1].key != m.key {
			sum += mix(m.key, m.value)
		}
	}
	return sum
}

func (h *hasher) array(s *rawjson.Scanner, ignored *mask) (sum uint64) {
	if isSchemaSet(h.path) {
		members := s.Array(func() { sum += rawjson.Hash(s.Value()) })
		h.layout += rawjson.Hash(members)
		return sum
	}
	index := 0
	s.Array(func() {
		if value := h.child(s, index, ignored); value != ignoredValue {
			sum = mix(sum, value)
		}
		index++
	})
	return sum
}
