package rawjson_test

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestDottedPaths(t *testing.T) {
	for text, want := range map[string]string{
		"a, .b[0].c,": "[[a] [b 0 c]] true",
		".a, .b":      "[] false",
		"f(a)":        "[] false",
	} {
		testkit.Equal(t, fmt.Sprint(rawjson.DottedPaths(text)), want)
	}
}
