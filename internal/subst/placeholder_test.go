package subst

import (
	"fmt"
	"testing"
)

func TestHiddenValues(t *testing.T) {
	for _, test := range []struct{ pattern, text, want string }{
		{"[redacted:a]", "two\nlines", `["two\nlines"]`},
		{"[redacted:a]:[redacted:b#2]!", "me:x:y!", `["me" "x:y"]`},
		{"key [redacted:private-key].", "key a\nb.", `["a\nb"]`},
		{"key [redacted:a].", "key a\nb.", `[]`},
		{"key [redacted:a].", "key .", `[]`},
		{"key [redacted:a].", "lock a.", `[]`},
		{"key [redacted:a] b…[2 more chars]", "key x bcd", `["x"]`},
		{"key [redacted:a] b…[2 more chars]", "key x bcde", `[]`},
		{"[redacted:no label]", "[redacted:no label]", `[]`},
	} {
		if got := fmt.Sprintf("%q", HiddenValues(test.pattern, test.text)); got != test.want {
			t.Errorf("%q in %q: got %s, want %s", test.pattern, test.text, got, test.want)
		}
	}
}

func TestALabelMakesAWholePlaceholder(t *testing.T) {
	for name, want := range map[string]string{"--api-key": "api-key", `a"b#é]`: "a_b___", "": "value"} {
		if got := Label(name); got != want || !IsPlaceholder(Placeholder(got)) || BaseLabel(got+"#2") != got {
			t.Errorf("%q has the label %q, want %q", name, got, want)
		}
	}
}
