package lint_test

import (
	"testing"

	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestAnInputSchemaNamesTheArgumentThatItRejects(t *testing.T) {
	schema := lint.NewInputSchema([]byte(`{"required":["n"],"$defs":{"n":{"maximum":3}},
		"properties":{"n":{"$ref":"#/$defs/n"},"to":{"anyOf":[{"pattern":"(?=a)"}]}}}`))
	testkit.Equal(t, schema.IsPartial, true)
	for arguments, want := range map[string]string{`{"n":1}`: `^ $`, `{"n":4}`: `^n maximum`, `{}`: `^ required`} {
		fault, argument := schema.Check([]byte(arguments))
		testkit.Matches(t, argument+" "+fault, want)
	}
}
