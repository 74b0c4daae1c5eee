package rawjson

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPartialReadsTheSameWhereverItIsCut(t *testing.T) {
	word := rapid.SampledFrom([]string{
		"a", "é", "}", "]", "u", `\"`, `\\`, `\n`, `\u00e9`, `\ud83d`, `\ude00`, strings.Repeat("long ", 9),
	})
	rapid.Check(t, func(t *rapid.T) {
		first := `"` + strings.Join(rapid.SliceOf(word).Draw(t, "first"), "") + `"`
		second := `"` + strings.Join(rapid.SliceOf(word).Draw(t, "second"), "") + `"`
		data := []byte(`{` + first + `:[[1],` + second + `]}`)

		var partial Partial
		texts := map[int][]byte{}
		for size := 0; size < len(data); {
			size = min(len(data), size+rapid.IntRange(1, 70).Draw(t, "step"))
			partial.Advance(data[:size], func(p Piece) { texts[p.Quote] = p.AppendText(texts[p.Quote], data[:size]) })
			if partial.Closed() != (size == len(data)) {
				t.Fatalf("Closed is %v after %s", partial.Closed(), data[:size])
			}
		}
		got := []string{string(texts[1]), string(texts[len(data)-len(second)-2])}
		if want := []string{String([]byte(first)), String([]byte(second))}; !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestPartialSurvivesInvalidJSON(t *testing.T) {
	word := rapid.SampledFrom([]string{"{", "}", `"`, `\`, `\u`, "d83d", "x", "\x00", strings.Repeat(" ", 31)})
	rapid.Check(t, func(t *rapid.T) {
		var partial Partial
		var data, text []byte
		for _, more := range rapid.SliceOf(word).Draw(t, "words") {
			data = slices.Clip(append(data, more...))
			partial.Advance(data, func(p Piece) { text = p.AppendText(text, data) })
		}
		if len(text) > len(data) {
			t.Fatalf("%q has the longer text %q", data, text)
		}
	})
}
