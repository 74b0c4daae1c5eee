package input_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestAFloodOfDamageGivesAFewWarningsAndACount(t *testing.T) {
	const count = "stdin: 95 more lines are damaged or cut short, 100 in all"
	for _, tt := range []struct {
		name, line string
		lines      int
		last       string
	}{
		{"prose", "hello %d", 100, count},
		{"torn sessions", `{"session":"%d","from":"cli`, 100, count},
		{"one more is simply named", "hello %d", 6, "stdin:7: damaged line: not a tape line"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			transcript := `{"tape":1}` + "\n"
			for i := range tt.lines {
				transcript += fmt.Sprintf(tt.line+"\n", i)
			}
			var out testkit.Buffer
			in := testkit.Input(t, transcript)
			in.Warn = out.Warn
			testkit.Must(t, in.Read(testkit.Stdin, input.Handler{}))

			warnings := strings.Split(strings.TrimSpace(out.String()), "\n")
			testkit.Equal(t, len(warnings), 6)
			testkit.Matches(t, warnings[0], `\Astdin:2: `)
			testkit.Equal(t, warnings[5], tt.last)
		})
	}
}
