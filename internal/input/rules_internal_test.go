package input

import (
	"fmt"
	"io"
	"testing"

	"github.com/mcptape/mcptape/tape"
)

func TestIsPlainNotTape(t *testing.T) {
	withCause := fmt.Errorf("%w: it has the wrong encoding", tape.ErrNotTape)
	tests := []struct {
		name string
		err  error
		want bool
	}{
		{"prose", &tape.Error{File: "rules.jsonl", Err: tape.ErrNotTape}, true},
		{"with a cause", &tape.Error{File: "rules.jsonl", Err: withCause}, false},
		{"bare messages", &tape.Error{File: "rules.jsonl", Err: tape.ErrBareMessages}, false},
		{"another error", io.ErrUnexpectedEOF, false},
	}
	for _, test := range tests {
		if got := isPlainNotTape(test.err); got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}
