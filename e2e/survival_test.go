//go:build e2e && linux

package e2e

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// echoServer answers each request, after noting it in a file.
var echoServer = []string{"sh", "-c", `while IFS= read -r line; do
	echo "$line" >> received
	id=${line#*:}
	echo "{\"id\":${id%%,*},\"result\":{}}"
done`}

// callUntilKilled makes calls through a recorder, kills it at a random
// moment after the first answer, and returns the answers that came.
func callUntilKilled(ws *workspace, file string, random *rand.Rand) []string {
	cmd := ws.command(mcptape("record -o "+file, echoServer)...)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	ws.must(cmd.Start())
	answers := bufio.NewReader(stdout)
	var received []string
	for {
		pad := strings.Repeat("x", random.IntN(3000))
		_, _ = fmt.Fprintf(stdin, `{"id":%d,"method":"m","params":{"pad":"%s"}}`+"\n", len(received), pad)
		answer, err := answers.ReadString('\n')
		if err != nil {
			break
		}
		received = append(received, answer)
		if len(received) == 1 {
			delay := time.Duration(random.IntN(20_000)) * time.Microsecond
			time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		}
	}
	_ = cmd.Wait()
	return received
}

func TestSIGKILLLosesNothing(t *testing.T) {
	ws := newWorkspace(t)
	random := rand.New(rand.NewPCG(1, 2))
	total := 0
	for kill := range 200 {
		ws.write("received", "")
		file := fmt.Sprint(kill, ".jsonl")
		ws.write(file, "")
		received := callUntilKilled(ws, file, random)
		recorded := ws.read(file)
		for _, msg := range slices.AppendSeq(received, strings.Lines(ws.read("received"))) {
			total++
			if strings.HasSuffix(msg, "\n") && !strings.Contains(recorded, `"msg":`+strings.TrimSpace(msg)+"}\n") {
				t.Fatalf("kill %d: %.60s was received, and is not on the tape", kill, msg)
			}
		}
		ws.run(0, "mcptape", "diff", file, file)
	}
	t.Logf("%d messages", total)
}

func TestTwentyRecordersAtOnce(t *testing.T) {
	ws := newWorkspace(t)
	var calls strings.Builder
	for id := range 50 {
		fmt.Fprintf(&calls, `{"id":%d,"method":"m","params":{"pad":"%s"}}`+"\n", id, strings.Repeat("x", 300*id))
	}
	for _, place := range []string{"--dir tapes", "-o one.jsonl"} {
		var group errgroup.Group
		for range 20 {
			cmd := ws.command(mcptape("record "+place, echoServer)...)
			cmd.Stdin = strings.NewReader(calls.String())
			group.Go(cmd.Run)
		}
		ws.must(group.Wait())
	}
	for _, tapes := range []string{"tapes/*", "one.jsonl"} {
		ws.matches(ws.run(0, "sh", "-c", "mcptape stats "+tapes+" 2>&1"), `\A.*\nm +1000 +0 +0 .*\n\z`)
	}
}

// A limit on file size fails writes as a full disk does, and needs no privilege.
func TestAFullDiskLosesNothing(t *testing.T) {
	ws := newWorkspace(t)
	full := func(args ...string) []string {
		return append([]string{"sh", "-c", `trap "" XFSZ; ulimit -f 2; exec "$@"`, "sh"}, args...)
	}
	client := goClient("", 0, `add_note={"title":"a"}`)
	recorder := full("mcptape", "record", "-o", "torn.jsonl", "--", "notes")
	ws.same("the traffic", client(ws, recorder...), client(ws, "notes"))
	ws.run(0, "mcptape", "diff", "torn.jsonl", "torn.jsonl")

	example, err := os.ReadFile(filepath.Join(repo, "examples", "notes", "notes.jsonl"))
	ws.must(err)
	for command, content := range map[string]string{
		"check --update file -- notes": strings.Replace(string(example), "there is no note", "no note", 1),
		"redact --in-place file":       strings.Replace(string(example), "oat milk", "PASSWORD=hunter2", 1),
		"wrap s --config file":         `{"mcpServers":{"s":{"command":"s"}}}` + strings.Repeat(" ", 980),
	} {
		ws.write("file", content)
		_, stderr, code := ws.try(full(append([]string{"mcptape"}, strings.Fields(command)...)...)...)
		ws.matches(fmt.Sprint(code, " ", stderr), `^2 mcptape: write file: file too large`)
		ws.same(command, ws.read("file"), content)
		ws.same("what is left over", ws.run(0, "find", ".", "-name", "*.tmp"), "")
	}
}

func TestInputPastTheLimitsIsRefused(t *testing.T) {
	ws := newWorkspace(t)
	const call = `{"from":"client","msg":{"id":1,"method":"m"}}` + "\n" +
		`{"from":"server","msg":{"id":1,"result":{"n":1}}}` + "\n"
	ws.write("other.jsonl", strings.Replace(call, `"n":1`, `"n":2`, 1))
	ws.write("deep.jsonl", `{"from":"client","msg":`+strings.Repeat("[", 5_000_000)+"\n")
	refusals := map[string]string{
		`tr '\0' x < /dev/zero | mcptape stats`: "longer than the limit of 128 MiB",
		`mcptape stats deep.jsonl`:              "nested more than 1000 deep",
		`yes '{' | mcptape stats`:               "nested more than 1000 deep",
		`gzip -1 < /dev/zero | mcptape stats`:   "longer than the limit",
		`yes '' | gzip | mcptape stats`:         "expands more than 500 times",
	}
	runaways := []string{
		"until(false; .)",
		"def f: f | 1; f",
		"[range(1e12)]",
		`.result = "x" * 1e12`,
		".result.a[1e9] = 1",
		`.result = reduce range(99) as $i ("x"; . + .)`,
		".result = reduce range(99) as $i (0; [., .])",
		"reduce range(99) as $i (0; [., .]) | tojson",
	}
	for i, rule := range runaways {
		ws.write(fmt.Sprint(i, ".jsonl"), fmt.Sprintf(`{"normalize":%q}`, rule)+"\n"+call)
		refusals[fmt.Sprintf("mcptape diff %d.jsonl other.jsonl", i)] = "the expression was stopped"
	}
	for command, want := range refusals {
		_, stderr, code := ws.try("timeout", "120", "sh", "-c", "ulimit -d 1000000; "+command) // 1 GB
		ws.matches(fmt.Sprint(command, ": ", code, " ", stderr), ": 2 mcptape: .*"+want)
	}

	const hugeLine = `ulimit -d 1000000; mcptape record -o over.jsonl -- head -c 200000000 /dev/zero | wc -c`
	passed := ws.run(0, "sh", "-c", hugeLine)
	ws.matches(passed+ws.read("over.jsonl"), `^200000000$`, `"omitted":"a line of 200000000 bytes`)
}
