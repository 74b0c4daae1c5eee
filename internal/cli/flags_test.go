package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func parseLine(args []string) (got string, server []string, err error) {
	f := newFlags("test")
	output, verbose, jobs := f.String("o,output FILE", ""), f.Bool("verbose", ""), f.Int("j,jobs N", "", 1, 1)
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
