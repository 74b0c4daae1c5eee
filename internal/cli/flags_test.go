package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
)

func parseLine(args []string) (got string, server []string, err error) {
	f := newFlags("test")
	output := f.String("o,output FILE", "")
	verbose := f.Bool("verbose", "")
	jobs := f.Int("j,jobs N", "", 1, 1)
	positional, server, err := f.parse(args)
	return fmt.Sprint(*output, " ", *verbose, " ", *jobs, " ", positional, server), server, err
}

func TestFlagsGoAnywhere(t *testing.T) {
	for line, want := range map[string]string{
		"- --verbose t -o=f":      "f true 1 [- t] []",
		"a -o - -j4 -- x --jobs":  "- false 4 [a] [x --jobs]",
		"--output=a=b -- x -- -h": "a=b false 1 [] [x -- -h]",
	} {
		if got, _, err := parseLine(strings.Fields(line)); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

// valueOf returns the value that a flag has after line is parsed, or the error.
func valueOf(flag, line string) string {
	f := newFlags("test")
	on := f.Bool("on", "")
	name := f.String("name NAME", "")
	headers := f.Strings("header TEXT", "")
	keys := f.Names("key NAME", "")
	format := f.Choice("format", "", "json", "csv")
	jobs := f.Int("jobs N", "", 4, 1)
	wait := f.Duration("wait TIME", "", time.Minute)
	if _, _, err := f.parse(strings.Fields(line)); err != nil {
		return err.Error()
	}
	values := map[string]any{
		"on": *on, "name": *name, "header": *headers, "key": *keys, "format": *format, "jobs": *jobs, "wait": *wait,
	}
	return fmt.Sprint(values[flag])
}

func TestFlagValues(t *testing.T) {
	for _, test := range []struct{ flag, line, want string }{
		{"on", "", "false"},
		{"on", "--on", "true"},
		{"on", "--on=false", "false"},
		{"on", "--on=maybe", `--on: takes no value, but got "maybe"`},
		{"name", "--name a --name b", "b"},
		{"name", "--name=", "--name: the value is empty"},
		{"header", "--header a,b --header c", "[a,b c]"},
		{"key", "--key a,,b --key c", "[a b c]"},
		{"key", "--key=", "--key: the value is empty"},
		{"format", "", "json"},
		{"format", "--format csv", "csv"},
		{"format", "--format xml", `--format: "xml" is not one of json, csv`},
		{"jobs", "", "4"},
		{"jobs", "--jobs 1", "1"},
		{"jobs", "--jobs 0", `--jobs: "0" is not a whole number from 1 up`},
		{"jobs", "--jobs 1.5", `--jobs: "1.5" is not a whole number from 1 up`},
		{"wait", "", "1m0s"},
		{"wait", "--wait 500ms", "500ms"},
		{"wait", "--wait 1.5", "1.5s"},
		{"wait", "--wait 2d", "48h0m0s"},
		{"wait", "--wait 1w", "168h0m0s"},
	} {
		t.Run(test.line, func(t *testing.T) { testkit.Equal(t, valueOf(test.flag, test.line), test.want) })
	}
}

func TestBadDurations(t *testing.T) {
	for _, text := range []string{"0", "-1s", "-2d", "soon", "d", "NaN", "Inf", "1e9w"} {
		want := `--wait: "` + text + `" is not a positive duration, such as 500ms, 30s or 7d`
		testkit.Equal(t, valueOf("wait", "--wait "+text), want)
	}
}

func TestGiven(t *testing.T) {
	f := newFlags("test")
	f.Int("j,jobs N", "", 1, 1)
	f.Bool("json", "")
	_, _, err := f.parse([]string{"-j1"})
	testkit.Must(t, err)
	for name, want := range map[string]bool{"jobs": true, "json": false, "undeclared": false} {
		testkit.Equal(t, f.Given(name), want)
	}
}

func FuzzArguments(f *testing.F) {
	f.Add("a -o - -j4 --verbose=t -- x --jobs")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		_, server, err := parseLine(slices.Clone(args))
		if dashes := slices.Index(args, "--"); err == nil && dashes >= 0 && !slices.Equal(server, args[dashes+1:]) {
			t.Errorf("the server's command in %q became %q", args, server)
		}
	})
}
