//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const everyTool = `[{"wait":700}, {"method":"listTools"}, {"method":"listPrompts"}, {"method":"listResources"},
	{"tool":"echo","args":{"message":"hi"}}, {"tool":"get-sum","args":{"a":2,"b":3}}, {"tool":"get-tiny-image","args":{}},
	{"tool":"get-annotated-message","args":{"messageType":"error","includeImage":true}}, {"tool":"get-resource-links","args":{"count":2}},
	{"tool":"get-resource-reference","args":{}}, {"tool":"get-resource-reference","args":{"resourceType":"Blob","resourceId":2}},
	{"tool":"get-structured-content","args":{"location":"Chicago"}}, {"tool":"get-roots-list","args":{}},
	{"tool":"trigger-long-running-operation","args":{"duration":0.1,"steps":2}}, {"tool":"trigger-sampling-request","args":{"prompt":"hi"}},
	{"tool":"trigger-elicitation-request","args":{}}, {"tool":"trigger-url-elicitation","args":{"url":"http://127.0.0.1/consent"}},
	{"tool":"toggle-simulated-logging","args":{}}, {"tool":"toggle-simulated-logging","args":{}},
	{"tool":"toggle-subscriber-updates","args":{}}, {"tool":"toggle-subscriber-updates","args":{}},
	{"method":"task","tool":"simulate-research-query","args":{"topic":"tapes"}},
	{"method":"readResource","args":{"uri":"demo://resource/dynamic/text/1"}}, {"method":"readResource","args":{"uri":"demo://resource/dynamic/blob/2"}},
	{"method":"getPrompt","args":{"name":"resource-prompt","arguments":{"resourceType":"Text","resourceId":"3"}}}]`

// daysAgo makes Node's clock run three days late, for a tape that is days old.
const daysAgo = `const Real = Date, late = 3 * 864e5;
globalThis.Date = class extends Real {
	constructor(...args) { super(...(args.length ? args : [Real.now() - late])); }
	static now() { return Real.now() - late; }
};`

func TestLearnedTapesAreStableAndSharp(t *testing.T) {
	scripted := func(steps string) func(*desk, []string) {
		return func(d *desk, record []string) { tsClient("v1", strings.ReplaceAll(steps, "DIR", d.dir))(d, record...) }
	}
	for name, c := range map[string]struct {
		server []string
		setup  string
		env    string
		record func(*desk, []string)
		// uncalled are the tools that the session leaves out.
		uncalled string
	}{
		"everything": {officialServer("everything"), "true", "A=1", scripted(everyTool), "get-env, gzip-file-as-resource"},
		"filesystem": {officialServer("filesystem", "docs"), "rm -rf docs; mkdir docs; echo due 2027-03-01 > docs/a.txt", "NO_ROOTS=1", scripted(`[
			{"tool":"list_allowed_directories","args":{}}, {"tool":"get_file_info","args":{"path":"DIR/docs/a.txt"}}, {"tool":"read_text_file","args":{"path":"DIR/docs/a.txt"}},
			{"tool":"write_file","args":{"path":"DIR/docs/b.txt","content":"new"}}, {"tool":"get_file_info","args":{"path":"DIR/docs/b.txt"}},
			{"tool":"search_files","args":{"path":"DIR/docs","pattern":"*.txt"}}, {"tool":"directory_tree","args":{"path":"DIR/docs"}}, {"tool":"read_text_file","args":{"path":"DIR/outside"}}]`), ""},
		"memory": {append([]string{"sh", "-c", `MEMORY_FILE_PATH=$PWD/memory.json exec "$@"`, "sh"}, officialServer("memory")...), "rm -f memory.json", "A=1", scripted(`[
			{"tool":"create_entities","args":{"entities":[{"name":"tape","entityType":"thing","observations":["made 2026-03-01"]}]}},
			{"tool":"add_observations","args":{"observations":[{"entityName":"tape","contents":["long"]}]}}, {"tool":"read_graph","args":{}}]`), ""},
		"tickets": {[]string{"node", peerFile("server.mjs")}, "true", "A=1", recordTickets, "greet"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t).with(c.env)
			d.write("days-ago.cjs", daysAgo)
			d.run(0, "sh", "-c", c.setup)
			c.record(d.with("NODE_OPTIONS=--require="+filepath.Join(d.dir, "days-ago.cjs")), mcptape("record -o tape.jsonl", c.server))
			d.write("tape.jsonl", regexp.MustCompile(`(?m)^\{"time":"[^"]+"`).ReplaceAllStringFunc(d.read("tape.jsonl"), func(start string) string {
				at, err := time.Parse(`{"time":"`+tape.TimeLayout+`"`, start)
				d.must(err)
				return at.AddDate(0, 0, -3).Format(`{"time":"` + tape.TimeLayout + `"`)
			}))
			d.run(0, "mcptape", "lint", "tape.jsonl")
			report := d.run(0, mcptape("check --learn tape.jsonl --setup", c.server, c.setup)...)
			if t.Log(report); c.uncalled != "" {
				d.matches(report, "^tools that no tape calls: "+c.uncalled+"$")
			}

			moved := newDesk(t).with(c.env)
			moved.write("tape.jsonl", d.read("tape.jsonl"))
			zones := []string{"UTC", "Asia/Kathmandu", "America/Los_Angeles", "Pacific/Auckland", "Europe/Berlin"}
			for run := range 10 {
				moved.with("TZ="+zones[run%len(zones)]).run(0, mcptape("check tape.jsonl --setup", c.server, c.setup)...)
			}
			mutateEachLeaf(d)
		})
	}
}

// recordTickets is a client that sends back the id it was given.
func recordTickets(d *desk, record []string) {
	d.run(0, append([]string{"node", peerFile("client.mjs"), "v2", `[{"tool":"create_ticket","args":{"title":"a"}}, {"tool":"create_ticket","args":{"title":"b"}},
		{"tool":"get_ticket","args":{"id":"@0"}}, {"tool":"get_ticket","args":{"id":"@1"}}]`}, record...)...)
}

// mutateEachLeaf has check face a server that answers as recorded but for one leaf of each answer, until all have had their turn.
func mutateEachLeaf(d *desk) {
	recorded, err := (&input.Input{}).Load(input.Source{Path: filepath.Join(d.dir, "tape.jsonl")})
	d.must(err)
	leaves, most := map[*tape.Call][]compare.Path{}, 0
	for _, call := range recorded.Working()[0].Calls {
		if call.From == tape.Client && (call.Method != "tasks/get" || rawjson.GetString(call.Result, "status") != "working") {
			compare.Leaves(rawjson.Decode(call.Answer.Msg), nil, func(path compare.Path, _ any) {
				if path[0] == "result" || path[0] == "error" {
					leaves[call] = append(leaves[call], slices.Clone(path))
				}
			})
			most = max(most, len(leaves[call]))
		}
	}
	var reported int
	var passed []string
	// Each poll of a working task would cost a second.
	withoutPolls := d.run(0, "mcptape", "filter", `.method != "tasks/get" or .result.status != "working"`, "tape.jsonl")
	for turn := range most {
		mutant := withoutPolls
		for call, paths := range leaves {
			if turn < len(paths) {
				mutant = strings.Replace(mutant, string(call.Answer.Line.Raw), string(call.Answer.Line.WithMsg(rawjson.EditAt(call.Answer.Msg, paths[turn], mutate)).Raw), 1)
			}
		}
		d.write("mutant.jsonl", mutant)
		stdout, stderr, _ := d.try("mcptape", "check", "--json", "tape.jsonl", "--", "mcptape", "replay", "mutant.jsonl")
		var report check.Report
		if json.Unmarshal([]byte(stdout), &report) != nil {
			d.Fatalf("turn %d: %s", turn, stderr)
		}
		for call, paths := range leaves {
			if turn >= len(paths) {
				continue
			}
			if slices.ContainsFunc(report.Sessions[0].Calls, func(v *check.Verdict) bool { return v.Call == call.N && v.Outcome == check.Failed }) {
				reported++
			} else {
				passed = append(passed, call.Label+" "+paths[turn].String())
			}
		}
	}
	d.Logf("%d of %d mutations reported; not reported:\n%s", reported, reported+len(passed), strings.Join(passed, "\n"))
	// What the protocol lets vary, and the values that were learned whole.
	excused := regexp.MustCompile(`serverInfo|_meta|\.(taskId|createdAt|lastUpdatedAt)$|^tools/call create_ticket .*\.id$`)
	for _, leaf := range passed {
		if !excused.MatchString(leaf) {
			d.Errorf("a change at %s was not reported", leaf)
		}
	}
}

// mutate changes a value outside any span that could have been learned.
func mutate(raw []byte) []byte {
	text := rawjson.String(raw)
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil && len(text) > 40 {
		return rawjson.Quote(base64.StdEncoding.EncodeToString(append(plain, " changed"...)))
	}
	switch {
	case rawjson.IsString(raw):
		return rawjson.Quote(text + " changed")
	case rawjson.IsNumber(raw):
		number, _ := strconv.ParseFloat(string(raw), 64)
		return rawjson.Encode(2*number + 1)
	}
	return []byte(strconv.FormatBool(string(raw) != "true"))
}
