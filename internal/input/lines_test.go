package input_test

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func rawLinesOf(parts ...tape.Part) string {
	var lines []string
	for line := range input.LinesOf(parts) {
		lines = append(lines, string(line.Bytes()))
	}
	return strings.Join(lines, "\n")
}

func TestAPieceOfABatchHasOnlyItsOwnLabels(t *testing.T) {
	parts := testkit.Load(t, `
		{"from":"client","label":"a, b","msg":[{"id":1,"method":"a"},{"id":2,"method":"b"}]}
		{"from":"server","label":"a, b","msg":[{"id":1,"result":{}},{"id":2,"result":{}}]}`).Sessions[0].Parts
	testkit.Equal(t, rawLinesOf(parts[1], parts[3]),
		`{"from":"client","label":"b","msg":[{"id":2,"method":"b"}]}`+"\n"+
			`{"from":"server","label":"b","msg":[{"id":2,"result":{}}]}`)
}

func TestALongArrayOfDataStaysWhole(t *testing.T) {
	line := `{"from":"server","msg":[` + strings.Repeat("0, ", 1000) + `0]}`
	parts := testkit.Load(t, line).Sessions[0].Parts
	testkit.Equal(t, len(parts), 11)
	testkit.Equal(t, rawLinesOf(parts...), line)
}
