package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestComplete(t *testing.T) {
	tapes := func(*Command, []string) ([]string, bool) {
		return []string{"notes", "fs@1", "notes", "", "two words", "$(date)", "a\tb"}, true
	}
	// Each line ends where the cursor is.
	for line, want := range map[string]string{
		"":                 `["record\twrite a tape" "show\tprint a tape"]`,
		"sh":               `["show\tprint a tape"]`,
		"help r":           `["record\twrite a tape"]`,
		"show ":            `["fs@1" "notes" ":files"]`,
		"cat --json n":     `["notes" ":files"]`,
		"show --j":         `["--json\tprint JSON"]`,
		"show --format t":  `["table" "text" "timeline"]`,
		"show --format ti": `["timeline"]`,
		"show -o ":         `[":files"]`,
		"show --name ":     `[]`,
		"record -- ":       `[":files"]`,
		"unknown ":         `[":files"]`,
	} {
		t.Run(line, func(t *testing.T) {
			testkit.Equal(t, fmt.Sprintf("%q", testApp().Complete(strings.Split(line, " "), tapes)), want)
		})
	}
}
