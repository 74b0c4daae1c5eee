package tape_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestOnlyPlainFilesAreReadAgainByPosition(t *testing.T) {
	for _, tt := range []struct {
		variant    string
		byPosition bool
	}{
		{"plain", true},
		{"CRLF", true},
		{"Markdown", true},
		{"BOM", false},
		{"UTF-16", false},
		{"gzip", false},
		{"jq .", false},
	} {
		t.Run(tt.variant, func(t *testing.T) {
			text := variants()[tt.variant]
			file := []byte(text)
			line := linesOf(t, text)[2]
			mark := tape.Mark(tape.Part{Line: line}, bytes.NewReader(file))
			part, err := mark.Load()
			testkit.Must(t, err)
			testkit.Equal(t, string(part.Msg), string(line.Msg))
			testkit.Equal(t, part.Line.Number, line.Number)

			// Only a bookmark that reads the file notices a change in it.
			clear(file)
			_, err = mark.Load()
			if tt.byPosition {
				testkit.Equal(t, errorText(err), "the tape was changed while it was in use")
			} else {
				testkit.Must(t, err)
			}
		})
	}
}

func TestABookmarkFindsOneMessageOfABatch(t *testing.T) {
	var pairer tape.Pairer
	parts := pairer.Add(linesOf(t, testkit.Tape(`> [{"id":1,"method":"a"},{"method":"b"}]`))[0])
	part, err := tape.Mark(parts[1], nil).Load()
	testkit.Must(t, err)
	testkit.Equal(t, string(part.Msg), `{"method":"b"}`)
	testkit.Equal(t, part.Role, tape.Notification)
}

func TestAShelvedCallLoadsAsItWas(t *testing.T) {
	for _, tt := range pairings {
		t.Run(tt.name, func(t *testing.T) {
			file := strings.NewReader(testkit.Tape(tt.transcript))
			for _, call := range pair(t, tt.transcript) {
				shelved := tape.Shelve(call, file)
				loaded, err := shelved.Load()
				testkit.Must(t, err)
				got, _ := loaded.MarshalJSON()
				want, _ := call.MarshalJSON()
				testkit.Equal(t, string(got), string(want))
				testkit.Equal(t, loaded.Parent, call.Parent)
			}
		})
	}
}
