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
var echoServer = []string{"sh", "-c", `while IFS= read -r line; do echo "$line" >> received; id=${line#*:}; echo "{\"id\":${id%%,*},\"result\":{}}"; done`}

func TestSIGKILLLosesNothing(t *testing.T) {
	d := newDesk(t)
	random, total := rand.New(rand.NewPCG(1, 2)), 0
	for kill := range 200 {
		d.write("received", "")
		file := fmt.Sprint(kill, ".jsonl")
		d.write(file, "")
		cmd := d.command(mcptape("record -o "+file, echoServer)...)
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		d.must(cmd.Start())
		var received []string
		for answers := bufio.NewReader(stdout); ; {
			_, _ = fmt.Fprintf(stdin, `{"id":%d,"method":"m","params":{"pad":"%s"}}`+"\n", len(received), strings.Repeat("x", random.IntN(3000)))
			answer, err := answers.ReadString('\n')
			if err != nil {
				break
			}
			if received = append(received, answer); len(received) == 1 {
				time.AfterFunc(time.Duration(random.IntN(20_000))*time.Microsecond, func() { _ = cmd.Process.Kill() })
			}
		}
		_ = cmd.Wait()
		recorded := d.read(file)
		for _, msg := range slices.AppendSeq(received, strings.Lines(d.read("received"))) {
			if total++; strings.HasSuffix(msg, "\n") && !strings.Contains(recorded, `"msg":`+strings.TrimSpace(msg)+"}\n") {
				t.Fatalf("kill %d: %.60s was received, and is not on the tape", kill, msg)
			}
		}
		d.run(0, "mcptape", "diff", file, file)
	}
	t.Logf("%d messages", total)
}

func TestTwentyRecordersAtOnce(t *testing.T) {
	d := newDesk(t)
	var calls strings.Builder
	for id := range 50 {
		fmt.Fprintf(&calls, `{"id":%d,"method":"m","params":{"pad":"%s"}}`+"\n", id, strings.Repeat("x", 300*id))
	}
	for _, place := range []string{"--dir tapes", "-o one.jsonl"} {
		var group errgroup.Group
		for range 20 {
			cmd := d.command(mcptape("record "+place, echoServer)...)
			cmd.Stdin = strings.NewReader(calls.String())
			group.Go(cmd.Run)
		}
		d.must(group.Wait())
	}
	for _, tapes := range []string{"tapes/*", "one.jsonl"} {
		d.matches(d.run(0, "sh", "-c", "mcptape stats "+tapes+" 2>&1"), `\A.*\nm +1000 +0 +0 .*\n\z`)
	}
}

// A limit on file size fails writes as a full disk does, and needs no privilege.
func TestAFullDiskLosesNothing(t *testing.T) {
	d := newDesk(t)
	full := func(args ...string) []string {
		return append([]string{"sh", "-c", `trap "" XFSZ; ulimit -f 2; exec "$@"`, "sh"}, args...)
	}
	client := goClient("", 0, `add_note={"title":"a"}`)
	d.same("the traffic", client(d, full("mcptape", "record", "-o", "torn.jsonl", "--", "notes")...), client(d, "notes"))
	d.run(0, "mcptape", "diff", "torn.jsonl", "torn.jsonl")

	example, err := os.ReadFile(filepath.Join(repo, "examples", "notes", "notes.jsonl"))
	d.must(err)
	for command, content := range map[string]string{
		"check --update file -- notes": strings.Replace(string(example), "there is no note", "no note", 1),
		"redact --in-place file":       strings.Replace(string(example), "oat milk", "PASSWORD=hunter2", 1),
		"wrap s --config file":         `{"mcpServers":{"s":{"command":"s"}}}` + strings.Repeat(" ", 980),
	} {
		d.write("file", content)
		_, stderr, code := d.try(full(append([]string{"mcptape"}, strings.Fields(command)...)...)...)
		d.matches(fmt.Sprint(code, " ", stderr), `^2 mcptape: write file: file too large`)
		d.same(command, d.read("file"), content)
		d.same("what is left over", d.run(0, "find", ".", "-name", "*.tmp"), "")
	}
}

func TestInputPastTheLimitsIsRefused(t *testing.T) {
	d := newDesk(t)
	const call = `{"from":"client","msg":{"id":1,"method":"m"}}` + "\n" + `{"from":"server","msg":{"id":1,"result":{"n":1}}}` + "\n"
	d.write("other.jsonl", strings.Replace(call, `"n":1`, `"n":2`, 1))
	d.write("deep.jsonl", `{"from":"client","msg":`+strings.Repeat("[", 5_000_000)+"\n")
	refusals := map[string]string{
		`tr '\0' x < /dev/zero | mcptape stats`: "longer than the limit of 128 MiB",
		`mcptape stats deep.jsonl`:              "nested more than 1000 deep",
		`yes '{' | mcptape stats`:               "nested more than 1000 deep",
		`gzip -1 < /dev/zero | mcptape stats`:   "longer than the limit",
		`yes '' | gzip | mcptape stats`:         "expands more than 500 times",
	}
	for i, rule := range []string{"until(false; .)", "def f: f | 1; f", "[range(1e12)]", `.result = "x" * 1e12`, ".result.a[1e9] = 1", `.result = reduce range(99) as $i ("x"; . + .)`, ".result = reduce range(99) as $i (0; [., .])", "reduce range(99) as $i (0; [., .]) | tojson"} {
		d.write(fmt.Sprint(i, ".jsonl"), fmt.Sprintf(`{"normalize":%q}`, rule)+"\n"+call)
		refusals[fmt.Sprintf("mcptape diff %d.jsonl other.jsonl", i)] = "the expression was stopped"
	}
	for command, want := range refusals {
		_, stderr, code := d.try("timeout", "120", "sh", "-c", "ulimit -d 1000000; "+command) // 1 GB
		d.matches(fmt.Sprint(command, ": ", code, " ", stderr), ": 2 mcptape: .*"+want)
	}

	passed := d.run(0, "sh", "-c", `ulimit -d 1000000; mcptape record -o over.jsonl -- head -c 200000000 /dev/zero | wc -c`)
	d.matches(passed+d.read("over.jsonl"), `^200000000$`, `"omitted":"a line of 200000000 bytes`)
}
