package rawjson

import (
	"math/rand/v2"
	"testing"
)

// The vector code must agree with the portable code wherever in a block an escape or a fault falls.
func TestVectorAgreesWithPortable(t *testing.T) {
	pieces := []string{
		"a", "plain text ", "0123456789abcdefghijklmnopqrstu",
		`\n`, `\t`, `\r`, `\"`, `\\`, `\/`, `\u00e9`, `\ud83d\ude00`, "é", "\xff", "n",
	}
	faults := []string{"", "", "", `"`, "\n", "\x00", `\x`, `\u12`, `\`}
	random := rand.New(rand.NewPCG(1, 2))
	defer func(had bool) { hasVector = had }(hasVector)
	available := hasVector
	for range 200_000 {
		text := []byte(`"`)
		for _, ending := range []string{faults[random.IntN(len(faults))], `"`} {
			for range random.IntN(20) {
				text = append(text, pieces[random.IntN(len(pieces))]...)
			}
			text = append(text, ending...)
		}
		var results [2]string
		place := random.Int()
		for i, vector := range []bool{false, available} {
			hasVector = vector
			if err := Check(text); err != nil {
				results[i] = err.Error()
			} else {
				at := place % (len(Text(text)) + 1)
				edited := Apply(text, Requote(nil, text, 0, []Edit{{at, at, "here"}}))
				results[i] = string(Unquote([]byte("text: "), text)) + string(edited)
			}
		}
		if results[0] != results[1] {
			t.Fatalf("%q: portable %q, vector %q", text, results[0], results[1])
		}
	}
}
