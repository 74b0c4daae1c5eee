package viewer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestComparison(t *testing.T) {
	add := testkit.ToolCall(1, "add", `{"n":1}`, `{"sum":1}`)
	for _, test := range []struct {
		name, b string
		count   int
		want    string
	}{
		{"the same", add, 0, "1/1 2/1 \n"},
		{"another result", testkit.ToolCall(1, "add", `{"n":1}`, `{"sum":2}`), 1,
			"1/1 2/1 different_result\n.result.sum [- 1 + 2]\n"},
		{"other arguments", testkit.ToolCall(1, "add", `{"n":2}`, `{"sum":1}`), 1,
			"1/1 2/1 different_arguments\n.params.arguments.n [- 1 + 2]\n"},
		{"one more call", testkit.ToolCall(2, "open", `{}`, `{}`) + add, 1, "- 2/1 only_in_b\n1/1 2/2 \n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var comparison comparisonJSON
			serveTapes(t, add, test.b).decode("api/comparison?a=1&b=2", &comparison)
			var got string
			for _, pair := range comparison.Pairs {
				got += fmt.Sprintln(keyOrDash(pair.A), keyOrDash(pair.B), pair.Kind)
				for _, change := range pair.Changes {
					got += fmt.Sprintln(change.Path, change.Lines)
				}
			}
			testkit.Equal(t, got, test.want)
			testkit.Equal(t, comparison.Count, test.count)
		})
	}
}

func TestComparisonSaysWhatARuleLetThrough(t *testing.T) {
	a := testkit.ToolCall(1, "add", `{}`, `{"sum":1}`)
	b := `{"ignore":"sum"}` + "\n" + testkit.ToolCall(1, "add", `{}`, `{"sum":2}`)
	var comparison comparisonJSON
	serveTapes(t, a, b).decode("api/comparison?a=1&b=2", &comparison)
	testkit.Equal(t, comparison.Count, 0)
	testkit.Matches(t, strings.Join(comparison.Notes, "\n"), `^let through: ignore sum .*only b has: 1 change .*\.result\.sum$`)
}

func keyOrDash(r *rowJSON) string {
	if r == nil {
		return "-"
	}
	return r.Key
}

func TestComparisonHidesSecrets(t *testing.T) {
	// Only its variable's name shows that the first is a secret, and only its key that the second is.
	fromEnv := "plum" + strings.Repeat("-tree", 4)
	underKey := "plum" + strings.Repeat("-cake", 4)
	t.Setenv("NOTES_API_TOKEN", fromEnv)
	call := func(arguments, result string) string { return testkit.ToolCall(1, "add", arguments, result) }
	text := func(value string) string { return fmt.Sprintf(`{"text":%q}`, value) }
	failure := func(value string) string { return `{"isError":true,"content":[` + text(value) + `]}` }
	plain := call(`{}`, `{}`)
	inArguments := call(text(fromEnv), `{}`)
	padding := strings.Repeat(" ", 180)
	read := `> {"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"notes://` + fromEnv + `"}}`

	for _, test := range []struct{ name, a, b string }{
		{"in a changed result", plain, call(`{}`, text(fromEnv))},
		{"in changed arguments", inArguments, plain},
		{"in the gist of identical tapes", inArguments, inArguments},
		{"in a call that one tape lacks", plain, plain + testkit.ToolCall(2, "open", text(fromEnv), `{}`)},
		{"in a label", read, read},
		{"in an error", plain, call(`{}`, failure("bad "+fromEnv))},
		{"where the gist is cut", plain, call(text(padding+fromEnv), `{}`)},
		{"where an error is cut", plain, call(`{}`, failure(padding+"it is bad "+fromEnv))},
		{"under a secret key", plain, call(`{"password":"`+underKey+`"}`, `{}`)},
		{"before its key is seen", call(text(underKey), `{}`), call(`{}`, `{"password":"`+underKey+`"}`)},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := serveTapes(t, test.a, test.b)
			comparison := s.get("api/comparison?a=1&b=2")
			testkit.Matches(t, comparison, `^200 `, `\[redacted`)
			testkit.Lacks(t, comparison, "plum")
			testkit.Matches(t, s.get("api/tape"), "plum")
		})
	}

	t.Run("but the calls show the tape as it is", func(t *testing.T) {
		s := serveTapes(t, inArguments, plain)
		testkit.Lacks(t, s.get("api/comparison?a=1&b=2"), "plum")
		testkit.Equal(t, s.page("").Rows[0].Gist, text(fromEnv))
		testkit.Matches(t, s.get("api/detail?key=1/1"), fromEnv)
	})
}
