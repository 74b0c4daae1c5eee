package tape_test

import (
	"bytes"
	"fmt"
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

func TestACallInABatchLoadsWithoutALongBatch(t *testing.T) {
	for _, tt := range []struct{ size, messagesRead int }{{3, 3}, {101, 1}} {
		var requests, answers []string
		for id := range tt.size {
			requests = append(requests, fmt.Sprintf(`{"id":%d,"method":"m%[1]d"}`, id))
			answers = append(answers, fmt.Sprintf(`{"id":%d,"result":%[1]d}`, id))
		}
		transcript := "> [" + strings.Join(requests, ",") + "]\n< [" + strings.Join(answers, ",") + "]"
		shelved := tape.Shelve(pair(t, transcript)[2], strings.NewReader(testkit.Tape(transcript)))
		loaded, err := shelved.Load()
		testkit.Must(t, err)
		testkit.Equal(t, loaded.Method+" "+string(loaded.Result), "m2 2")
		testkit.Equal(t, bytes.Count(loaded.Answer.Line.Msg, []byte("result")), tt.messagesRead)
	}
}

func TestAShelvedCallNoticesAChangedAnswer(t *testing.T) {
	const transcript = `> {"id":1,"method":"a"}` + "\n" + `< {"id":1,"result":"old"}`
	changed := strings.Replace(testkit.Tape(transcript), "old", "new", 1)
	shelved := tape.Shelve(pair(t, transcript)[0], strings.NewReader(changed))
	_, err := shelved.Load()
	testkit.Equal(t, errorText(err), "the tape was changed while it was in use")
}
