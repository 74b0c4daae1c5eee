package lint

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
)

// An InputSchema says which arguments a tool takes.
type InputSchema struct {
	schema schema
	// IsPartial means that a server may reject what Check accepts, for a format or a pattern that it does not check.
	IsPartial bool
}

// NewInputSchema reads a tool's inputSchema.
func NewInputSchema(raw []byte) *InputSchema {
	s := &InputSchema{}
	decoded := rawjson.Decode(raw)
	s.dropUnchecked(decoded)
	s.schema.raw = rawjson.Encode(decoded)
	return s
}

// dropUnchecked removes the patterns that Go cannot read, such as zod's for an email, since one would spoil the whole schema.
func (s *InputSchema) dropUnchecked(node any) {
	switch node := node.(type) {
	case []any:
		for _, element := range node {
			s.dropUnchecked(element)
		}
	case map[string]any:
		pattern, _ := node["pattern"].(string)
		if _, err := regexp.Compile(pattern); err != nil {
			delete(node, "pattern")
			s.IsPartial = true
		}
		if _, hasFormat := node["format"].(string); hasFormat {
			s.IsPartial = true
		}
		for _, member := range node {
			s.dropUnchecked(member)
		}
	}
}

// Check returns why the schema rejects some arguments, or "". If the fault is
// in the value of one argument, it also returns the name of that.
func (s *InputSchema) Check(arguments []byte) (fault, argument string) {
	var value map[string]any
	if s.schema.unusable || json.Unmarshal(arguments, &value) != nil {
		return "", ""
	}
	rejection, err := s.schema.apply(value)
	if err != nil {
		s.schema.unusable = true
		s.IsPartial = true
	}
	// A redacted value may have been valid.
	if rejection == nil || subst.HasPlaceholder([]byte(rejection.Error())) {
		return "", ""
	}
	// The library names each schema on its way to the fault, from the outside in.
	for step := range strings.SplitSeq(rejection.Error(), ": ") {
		path := strings.Split(step, "/")
		if i := slices.Index(path, "properties"); strings.HasPrefix(step, "validating ") && i >= 0 && i+1 < len(path) {
			argument = path[i+1]
			break
		}
	}
	fault = innermostFault(rejection)
	if _, rest, hasPath := strings.Cut(fault, ": "); hasPath && strings.HasPrefix(fault, "/") {
		fault = rest
	}
	return fault, argument
}
