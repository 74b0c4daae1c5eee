package record

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestSinks(t *testing.T) {
	const gzipped = "\x1f\x8b..."
	tests := []struct {
		name               string
		sink               Sink
		before, after      string
		inDir, wantWarning string
	}{
		{name: "a file is added to", before: "old\n", after: "old\nnew\n", wantWarning: "^adding a session to"},
		{name: "a writer comes before the file", sink: Sink{Out: io.Discard}, before: "old\n", after: "old\n", wantWarning: "^$"},
		{name: "nothing is saved", sink: Sink{Discard: true}, before: "old\n", after: "old\n", wantWarning: "^$"},
		{
			name: "a gzipped file is left alone", before: gzipped, after: gzipped,
			inDir: "new\n", wantWarning: "is gzipped or in UTF-16.*; recording to .* instead",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var copied, warnings testkit.Buffer
			dir := tape.Dir(t.TempDir())
			sink := test.sink
			sink.Path = filepath.Join(t.TempDir(), "tape.jsonl")
			sink.Dir = func() (tape.Dir, error) { return dir, nil }
			sink.Copy = &copied
			sink.Warnf = func(format string, args ...any) { _, _ = fmt.Fprintf(&warnings, format, args...) }
			testkit.Must(t, os.WriteFile(sink.Path, []byte(test.before), 0o600))

			testkit.Must(t, sink.Open())
			_, err := io.WriteString(&sink, "new\n")
			testkit.Must(t, err)
			sink.Close()

			testkit.Equal(t, contentOfAll(t, sink.Path), test.after)
			testkit.Equal(t, contentOfAll(t, filepath.Join(string(dir), "*")), test.inDir)
			testkit.Equal(t, copied.String(), "new\n")
			testkit.Matches(t, warnings.String(), test.wantWarning)
		})
	}
}

func contentOfAll(t *testing.T, glob string) (all string) {
	t.Helper()
	paths, err := filepath.Glob(glob)
	testkit.Must(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		testkit.Must(t, err)
		all += string(content)
	}
	return all
}
