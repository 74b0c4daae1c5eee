package learn

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/compare"
)

func TestTheShortcutsMissNoToken(t *testing.T) {
	plain := regexp.MustCompile(strings.TrimPrefix(leadingShape().String(), "^") + `|\w+|(?s:.)`)
	samples := []string{
		"2026-03-01T09:30:00Z", "lun mar 02 2026 09:30:00 GMT+0100", "Monday, March 2, 2026 at 9:30 AM", "Mar 2 2026",
		"abcdefab-cdef-abcd-efab-cdefabcdefab", "12ms", "12abc", "1.5e3", "snake_case", "é😀", "\xff", "@[`{",
	}
	for _, separator := range []string{"", " ", "-", "\n"} {
		text := strings.Join(samples, separator)
		if got, want := tokenize(text).tokens, plain.FindAllString(text, -1); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOneChangedLineAmongOthers(t *testing.T) {
	change := compare.Change{Old: "head\nid ord-12345678\ntail\n", New: "head\nid ord-87654321\ntail\n"}
	if got := ChangedValues(change)[1:]; !slices.Equal(got, []string{"12345678"}) || !LooksVolatile(change) {
		t.Errorf("the changed values are %q, and LooksVolatile is %v", got, LooksVolatile(change))
	}
}
