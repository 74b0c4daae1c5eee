package tape_test

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestPrettyPrintedLines(t *testing.T) {
	for _, tt := range []struct{ name, text, want string }{
		{
			"brackets and spaces in a string",
			"{\n\t\"from\" : \"stderr\",\n\t\"text\": \"} ] \\\" { \\\\\"\n}",
			`{"from":"stderr","text":"} ] \" { \\"}`,
		},
		{
			"scalars keep their bytes",
			"{\n \"from\": \"client\",\n \"msg\": [ 1.10, -2E+3, true, null, \"\\u00e9\xff\" ]\n}",
			`{"from":"client","msg":[1.10,-2E+3,true,null,"\u00e9` + "\xff" + `"]}`,
		},
		{
			"two objects share a line",
			"[{\n \"exit\": 1\n}, {\n \"exit\": 2\n}]",
			`{"exit":1}` + "\n" + `{"exit":2}`,
		},
		{
			"a bad token damages only its own document",
			"{\n \"from\": oops here,\n \"text\": \"a\"\n}\n{\n \"exit\": 0\n}",
			`damaged: {"from":oops here,"text":"a"}` + "\n" + `{"exit":0}`,
		},
		{
			"a string that was wrapped",
			"{\n \"from\": \"stderr\",\n \"text\": \"one\ntwo\"\n}",
			`damaged: {"from":"stderr","text":"onetwo"}`,
		},
		{
			"two numbers without a comma",
			"{\n \"from\": \"client\",\n \"msg\": [1 2,\n 3\n 4]\n}",
			`damaged: {"from":"client","msg":[1 2,3 4]}`,
		},
		{
			"cut short by a whole line",
			"{\n \"from\": \"cli\n{\"exit\":0}",
			`damaged: {"from":"cli` + "\n" + `{"exit":0}`,
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			testkit.Equal(t, rawOf(linesOf(t, tt.text)), tt.want+"\n")
		})
	}
}

func TestADocumentHasTheNumberOfItsFirstLine(t *testing.T) {
	lines := linesOf(t, "\n{\n \"exit\": 1\n}\n{\n \"exit\": 2\n}\n")
	testkit.Equal(t, lines[0].Number, 2)
	testkit.Equal(t, lines[1].Number, 5)
}

func TestManyShortLinesKeepTheirNumbersAndPlaces(t *testing.T) {
	text := repeated(20_000, `{"exit":#}`+"\n")
	lines := linesOf(t, text)
	testkit.Equal(t, len(lines), 20_000)
	for _, line := range lines {
		loaded, err := tape.Mark(tape.Part{Line: line}, strings.NewReader(text)).Load()
		testkit.Must(t, err)
		testkit.Equal(t, loaded.Line.Number, 2*line.End.Code-1)
	}
}

func TestManyLinesThatLostTheirLineEnds(t *testing.T) {
	const whole, torn = `{"session":"a","exit":0}`, `{"session":"b","text":"cu`
	lines := linesOf(t, whole+whole+torn+whole+whole+whole)
	testkit.Equal(t, rawOf(lines), repeated(2, whole)+"damaged: "+torn+"\n"+repeated(3, whole))
}
