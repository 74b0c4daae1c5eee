package input_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

const oldestTape = "tapes/20260301T093001.000000Z-fs-aaaa1111.jsonl"

// inputWithTapes returns an input whose directory has two whole tapes named fs, and two newer empty ones.
func inputWithTapes(t *testing.T) *input.Input {
	t.Chdir(t.TempDir())
	writeFile(t, oldestTape, `{"tape":1}`)
	writeFile(t, "tapes/20260301T093002.000000Z-fs-bbbb2222.jsonl", `{"tape":1}`)
	writeFile(t, "tapes/20260301T093003.000000Z-fs-cccc3333.jsonl", "")
	writeFile(t, "tapes/20260301T093004.000000Z-git-dddd4444.jsonl", "")
	return &input.Input{Dir: func() (tape.Dir, error) { return "tapes", nil }}
}

func TestResolveListsTheDirectoryOnce(t *testing.T) {
	in := inputWithTapes(t)
	listings := 0
	in.Dir = func() (tape.Dir, error) {
		listings++
		return "tapes", nil
	}
	sources, err := in.Resolve([]string{"aaaa", "fs", "fs~1", "latest", "bbbb2222"})
	testkit.Must(t, err)
	testkit.Equal(t, len(sources), 5)
	testkit.Equal(t, listings, 1)
}

func TestResolveWarnsOfEmptyAndCutTapes(t *testing.T) {
	in := inputWithTapes(t)
	writeFile(t, "empty.jsonl", "")
	testkit.Must(t, os.WriteFile("stub.jsonl", []byte(`{"time":"2026`), 0o600))
	for ref, want := range map[string]string{
		"aaaa":        "",
		"fs":          "fs is bbbb2222; the newer tape cccc3333 is empty or cut",
		"latest~1":    "latest~1 is aaaa1111; 2 newer tapes are empty or cut, such as dddd4444",
		"empty.jsonl": "empty.jsonl: the tape is empty",
		"stub.jsonl":  "stub.jsonl: the tape is cut short",
	} {
		warnings := ""
		in.Warn = func(err error) { warnings += err.Error() }
		testkit.Equal(t, in.IsTape(ref), true)
		_, err := in.Resolve([]string{ref})
		testkit.Must(t, err)
		testkit.Equal(t, warnings, want)
	}
}

func TestAFolderDoesNotHideThatItsNamesakeIsEmpty(t *testing.T) {
	in := inputWithTapes(t)
	writeFile(t, "git/main.go", "")
	_, err := in.Resolve([]string{"git"})
	testkit.Matches(t, fmt.Sprint(err), "only empty or cut ones, such as dddd4444")
}

func TestFindAll(t *testing.T) {
	listing, err := inputWithTapes(t).List()
	testkit.Must(t, err)
	namesake := writeFile(t, filepath.Base(oldestTape), `{"tape":1}`)
	writeFile(t, "bbbb", "a file that has nothing to do with the tape")
	for _, test := range []struct{ ref, want, wantErr string }{
		{ref: "fs", want: "cccc3333 bbbb2222 aaaa1111"},
		{ref: "fs~1", want: "aaaa1111"},
		{ref: "bbbb", want: "bbbb2222"},
		{ref: "./" + oldestTape, want: "aaaa1111"},
		{ref: namesake.Path, wantErr: "no such tape in tapes; that file is somewhere else"},
		{ref: "nope", wantErr: "nope: no such tape"},
	} {
		match, err := listing.FindAll(test.ref)
		if test.wantErr != "" {
			testkit.Matches(t, fmt.Sprint(err), test.wantErr)
			continue
		}
		testkit.Must(t, err)
		var ids []string
		for _, entry := range listing.Among(match.Entries) {
			ids = append(ids, entry.ID)
		}
		testkit.Equal(t, strings.Join(ids, " "), test.want)
	}
}
