package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The properties are seeded, so that a failure repeats; -rapid.seed and -rapid.checks try others.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "40")
	_ = flag.Set("rapid.nofailfile", "true")
}

func TestAnyBytesPassThroughRecord(t *testing.T) {
	ws := newWorkspace(t)
	piece := rapid.OneOf(
		rapid.SliceOf(rapid.Byte()),
		rapid.Just([]byte("\n")),
		rapid.Just([]byte(`{"id":1,"method":"m","params":{"password":"hunter2"}}`)),
		rapid.Just(bytes.Repeat([]byte("["), 70_000)),
	)
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(piece).Draw(t, "pieces")
		var readers []io.Reader
		for _, p := range pieces {
			readers = append(readers, bytes.NewReader(p))
		}
		cmd := ws.command("mcptape", "record", "--timeout", "1ms", "--", "cat")
		cmd.Stdin = io.MultiReader(readers...)
		if got, err := cmd.Output(); err != nil || !bytes.Equal(got, bytes.Join(pieces, nil)) {
			t.Fatalf("got %.200q, %v", got, err)
		}
		if _, stderr, code := ws.try("mcptape", "export", "latest"); code != 0 || stderr != "" {
			t.Fatalf("the tape does not load: %s", stderr)
		}
	})
}

// anyTape has calls that repeat, overlap, fail, report progress and ask the client.
func anyTape(t *rapid.T) string {
	value := rapid.SampledFrom([]string{
		`1.10`, `9007199254740993`, `"<&>"`, `"{\"a\":[1]}"`, `[]`, `null`, `"[redacted:x]"`,
	})
	outcome := rapid.SampledFrom([]string{
		`"id":%s,"result":{"v":%s}`,
		`"id":%s,"error":{"code":1,"message":"no","data":%s}`,
	})
	const call = `"id":%d,"method":"tools/call","params":{"name":"t%d","arguments":{"v":%s},` +
		`"_meta":{"progressToken":%[1]d}}`
	var lines, waiting []string
	add := func(from, format string, args ...any) {
		fields := fmt.Sprintf(format, args...)
		lines = append(lines, fmt.Sprintf(`{"from":%q,"msg":{"jsonrpc":"2.0",%s}}`, from, fields))
	}
	for id := range rapid.IntRange(1, 12).Draw(t, "calls") {
		add("client", call, id, rapid.IntRange(0, 2).Draw(t, "tool"), value.Draw(t, "argument"))
		if len(waiting) == 0 && rapid.Bool().Draw(t, "asks") {
			add("server", `"method":"notifications/progress","params":{"progressToken":%d,"progress":1}`, id)
			add("server", `"id":%d,"method":"elicitation/create","params":{"message":%s}`, id, value.Draw(t, "question"))
			add("client", `"id":%d,"result":{"action":"accept"}`, id)
		} else if len(waiting) < 3 && rapid.Bool().Draw(t, "overlaps") {
			waiting = append(waiting, strconv.Itoa(id))
			continue
		}
		for _, id := range rapid.Permutation(append(waiting, strconv.Itoa(id))).Draw(t, "order") {
			add("server", outcome.Draw(t, "outcome"), id, value.Draw(t, "answer"))
		}
		waiting = nil
	}
	for _, id := range waiting {
		add("server", `"id":%s,"result":{}`, id)
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestATapeAgreesWithItself(t *testing.T) {
	ws := newWorkspace(t)
	rapid.Check(t, func(t *rapid.T) {
		ws.write("tape.jsonl", anyTape(t))
		for _, line := range []string{
			"diff tape.jsonl tape.jsonl",
			"check tape.jsonl -- mcptape replay --strict tape.jsonl",
			"export --stable tape.jsonl -o stable.jsonl",
			"diff tape.jsonl stable.jsonl",
			"check stable.jsonl -- mcptape replay --strict tape.jsonl",
		} {
			stdout, stderr, code := ws.try(strings.Fields("mcptape " + line)...)
			if code != 0 {
				t.Fatalf("%s: exit %d\n%s%s\n%s", line, code, stdout, stderr, ws.read("tape.jsonl"))
			}
		}
	})
}
