package lint

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcptape/mcptape/internal/rawjson"
)

const validationTimeout = 2 * time.Second

// A schema is compiled when a call first needs it.
type schema struct {
	raw      []byte
	resolved *jsonschema.Resolved
	unusable bool
}

// innermostFault drops the "validating X: " that the library adds for each enclosing schema.
func innermostFault(fault error) string {
	text := fault.Error()
	text = text[max(0, strings.LastIndex(text, "validating ")):]
	return strings.TrimPrefix(strings.TrimPrefix(text, "validating "), "root: ")
}

// apply returns how value breaks the schema as fault, or else why the schema cannot be applied as err.
func (s *schema) apply(value any) (fault, err error) {
	if s.resolved == nil {
		s.resolved, err = compileSchema(s.raw)
		if err != nil {
			return nil, err
		}
	}
	result := make(chan error, 1)
	go func() { result <- s.resolved.Validate(value) }()
	select {
	case fault = <-result:
		return fault, nil
	case <-time.After(validationTimeout):
		return nil, errors.New("the schema takes too long to apply")
	}
}

// compileSchema gives the library no loader, so it refuses any $ref to another document.
func compileSchema(raw []byte) (*jsonschema.Resolved, error) {
	const (
		draft7    = "http://json-schema.org/draft-07/schema#"
		draft2020 = "https://json-schema.org/draft/2020-12/schema"
	)
	var parsed jsonschema.Schema
	if err := json.Unmarshal(raw, &parsed); err != nil {
		return nil, err
	}
	switch {
	case strings.Contains(parsed.Schema, "draft-07"):
		parsed.Schema = draft7
	case parsed.Schema == "" || strings.Contains(parsed.Schema, "2020-12"):
		parsed.Schema = draft2020
	default:
		return nil, fmt.Errorf("the dialect %s is not supported", parsed.Schema)
	}
	root := rawjson.Decode(raw)
	if err := checkRefs(root, root, true); err != nil {
		return nil, err
	}
	return parsed.Resolve(nil)
}
