package tape_test

import (
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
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
