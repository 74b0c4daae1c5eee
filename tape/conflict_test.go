package tape_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestAMergeConflictIsNamedOnce(t *testing.T) {
	const (
		header   = `{"session":"a","tape":1}` + "\n"
		side     = `{"session":"a","from":"stderr","text":"hi"}` + "\n"
		conflict = "<<<<<<< HEAD\n" + side + "=======\n" + side + ">>>>>>> other\n"
	)
	for _, tt := range []struct {
		name, text string
		line       int
	}{
		{"two conflicts", header + conflict + conflict, 2},
		{"from the first line", conflict, 1},
		{"diff3", header + strings.Replace(conflict, "=======", "||||||| base\n"+side+"=======", 1), 2},
		{"CRLF", strings.ReplaceAll(header+conflict, "\n", "\r\n"), 2},
		{"longer markers", header + "<<<<<<<<<< a\n" + side + "==========\n>>>>>>>>>> b\n", 2},
		{"a middle marker that was left", header + side + "=======\n" + side, 3},
		{"a last marker that was left", header + side + ">>>>>>> other\n", 3},
	} {
		t.Run(tt.name, func(t *testing.T) {
			place := fmt.Sprintf("test:%d: unresolved merge conflict", tt.line)
			reader := readerOf(tt.text)
			reader.Strict = true
			_, err := readAll(reader)
			testkit.Equal(t, errors.Is(err, tape.ErrConflict), true)
			testkit.Equal(t, errorText(err), place+": keep one side and delete the markers")

			var warnings testkit.Buffer
			reader = readerOf(tt.text)
			reader.Warn = warnings.Warn
			lines, err := readAll(reader)
			testkit.Must(t, err)
			testkit.Equal(t, warnings.String(), place+", so both sides are read: keep one side and delete the markers\n")
			testkit.Equal(t, len(lines), strings.Count(tt.text, "\n")) // so that a filter passes the markers on
		})
	}
}

func TestAMergeConflictInAPrettyPrintedLine(t *testing.T) {
	reader := readerOf("{\n<<<<<<< HEAD\n  \"exit\": 0\n=======\n  \"exit\": 1\n>>>>>>> other\n}\n")
	reader.Strict = true
	_, err := readAll(reader)
	testkit.Matches(t, errorText(err), `^test:2: unresolved merge conflict`)
}

func TestAnUnderlinedTitleIsNoConflict(t *testing.T) {
	reader := readerOf("The bug\n=======\n" + `{"session":"a","tape":1}`)
	reader.Strict = true
	lines, err := readAll(reader)
	testkit.Must(t, err)
	testkit.Equal(t, len(lines), 1)
}
