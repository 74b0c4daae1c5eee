package report_test

import (
	"io"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestUTF8WriterReplacesEachInvalidByte(t *testing.T) {
	for given, want := range map[string]string{
		`"café 日本"`:          `"café 日本"`,
		"\"cr\xe9\xe9 été\"": "\"cr\ufffd\ufffd été\"",
	} {
		var out strings.Builder
		n, err := io.WriteString(report.UTF8Writer(&out), given)
		testkit.Must(t, err)
		testkit.Equal(t, n, len(given))
		testkit.Equal(t, out.String(), want)
	}
}
