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

const everyTool = `[
	{"wait":700},
	{"method":"listTools"},
	{"method":"listPrompts"},
	{"method":"listResources"},
	{"tool":"echo","args":{"message":"hi"}},
	{"tool":"get-sum","args":{"a":2,"b":3}},
	{"tool":"get-tiny-image","args":{}},
	{"tool":"get-annotated-message","args":{"messageType":"error","includeImage":true}},
	{"tool":"get-resource-links","args":{"count":2}},
	{"tool":"get-resource-reference","args":{}},
	{"tool":"get-resource-reference","args":{"resourceType":"Blob","resourceId":2}},
	{"tool":"get-structured-content","args":{"location":"Chicago"}},
	{"tool":"get-roots-list","args":{}},
	{"tool":"trigger-long-running-operation","args":{"duration":0.1,"steps":2}},
	{"tool":"trigger-sampling-request","args":{"prompt":"hi"}},
	{"tool":"trigger-elicitation-request","args":{}},
	{"tool":"trigger-url-elicitation","args":{"url":"http://127.0.0.1/consent"}},
	{"tool":"toggle-simulated-logging","args":{}},
	{"tool":"toggle-simulated-logging","args":{}},
	{"tool":"toggle-subscriber-updates","args":{}},
	{"tool":"toggle-subscriber-updates","args":{}},
	{"method":"task","tool":"simulate-research-query","args":{"topic":"tapes"}},
	{"method":"readResource","args":{"uri":"demo://resource/dynamic/text/1"}},
	{"method":"readResource","args":{"uri":"demo://resource/dynamic/blob/2"}},
	{"method":"getPrompt","args":{"name":"resource-prompt","arguments":{"resourceType":"Text","resourceId":"3"}}}]`

const filesystemSteps = `[
	{"tool":"list_allowed_directories","args":{}},
	{"tool":"get_file_info","args":{"path":"DIR/docs/a.txt"}},
	{"tool":"read_text_file","args":{"path":"DIR/docs/a.txt"}},
	{"tool":"write_file","args":{"path":"DIR/docs/b.txt","content":"new"}},
	{"tool":"get_file_info","args":{"path":"DIR/docs/b.txt"}},
	{"tool":"search_files","args":{"path":"DIR/docs","pattern":"*.txt"}},
	{"tool":"directory_tree","args":{"path":"DIR/docs"}},
	{"tool":"read_text_file","args":{"path":"DIR/outside"}}]`

const memorySteps = `[
	{"tool":"create_entities","args":{"entities":[{"name":"tape","entityType":"thing","observations":["made 2026-03-01"]}]}},
	{"tool":"add_observations","args":{"observations":[{"entityName":"tape","contents":["long"]}]}},
	{"tool":"read_graph","args":{}}]`

// daysAgo makes Node's clock run three days late, for a tape that is days old.
const daysAgo = `const Real = Date, late = 3 * 864e5;
globalThis.Date = class extends Real {
	constructor(...args) { super(...(args.length ? args : [Real.now() - late])); }
	static now() { return Real.now() - late; }
};`

// A learnCase is a server, and a session to record with it.
type learnCase struct {
	server []string
	setup  string
	env    string
	record func(ws *workspace, recorder []string)
	// uncalled are the tools that the session leaves out.
	uncalled string
}

func TestLearnedTapesAreStableAndSharp(t *testing.T) {
	withMemoryFile := []string{"sh", "-c", `MEMORY_FILE_PATH=$PWD/memory.json exec "$@"`, "sh"}
	cases := map[string]learnCase{
		"everything": {
			server:   officialServer("everything"),
			setup:    "true",
			env:      "A=1",
			record:   scripted(everyTool),
			uncalled: "get-env, gzip-file-as-resource",
		},
		"filesystem": {
			server: officialServer("filesystem", "docs"),
			setup:  "rm -rf docs; mkdir docs; echo due 2027-03-01 > docs/a.txt",
			env:    "NO_ROOTS=1",
			record: scripted(filesystemSteps),
		},
		"memory": {
			server: append(withMemoryFile, officialServer("memory")...),
			setup:  "rm -f memory.json",
			env:    "A=1",
			record: scripted(memorySteps),
		},
		"tickets": {
			server:   []string{"node", peerFile("server.mjs")},
			setup:    "true",
			env:      "A=1",
			record:   recordTickets,
			uncalled: "greet",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ws := newWorkspace(t).with(c.env)
			recordDaysAgo(ws, c)
			ws.run(0, "mcptape", "lint", "tape.jsonl")
			report := ws.run(0, mcptape("check --learn tape.jsonl --setup", c.server, c.setup)...)
			t.Log(report)
			if c.uncalled != "" {
				ws.matches(report, "^tools that no tape calls: "+c.uncalled+"$")
			}

			moved := newWorkspace(t).with(c.env)
			moved.write("tape.jsonl", ws.read("tape.jsonl"))
			zones := []string{"UTC", "Asia/Kathmandu", "America/Los_Angeles", "Pacific/Auckland", "Europe/Berlin"}
			for run := range 10 {
				zoned := moved.with("TZ=" + zones[run%len(zones)])
				zoned.run(0, mcptape("check tape.jsonl --setup", c.server, c.setup)...)
			}
			mutateEachLeaf(ws)
		})
	}
}

// recordDaysAgo writes tape.jsonl as if it had been recorded three days ago.
func recordDaysAgo(ws *workspace, c learnCase) {
	ws.write("days-ago.cjs", daysAgo)
	ws.run(0, "sh", "-c", c.setup)
	late := ws.with("NODE_OPTIONS=--require=" + filepath.Join(ws.dir, "days-ago.cjs"))
	c.record(late, mcptape("record -o tape.jsonl", c.server))

	const layout = `{"time":"` + tape.TimeLayout + `"`
	times := regexp.MustCompile(`(?m)^\{"time":"[^"]+"`)
	ws.write("tape.jsonl", times.ReplaceAllStringFunc(ws.read("tape.jsonl"), func(start string) string {
		at, err := time.Parse(layout, start)
		ws.must(err)
		return at.AddDate(0, 0, -3).Format(layout)
	}))
}

// scripted is a client that takes the given steps. DIR in them is the workspace.
func scripted(steps string) func(*workspace, []string) {
	return func(ws *workspace, recorder []string) {
		client := tsClient("v1", strings.ReplaceAll(steps, "DIR", ws.dir))
		client(ws, recorder...)
	}
}

// recordTickets is a client that sends back the id it was given.
func recordTickets(ws *workspace, recorder []string) {
	client := tsClient("v2", `[
		{"tool":"create_ticket","args":{"title":"a"}},
		{"tool":"create_ticket","args":{"title":"b"}},
		{"tool":"get_ticket","args":{"id":"@0"}},
		{"tool":"get_ticket","args":{"id":"@1"}}]`)
	client(ws, recorder...)
}

// answerLeaves returns the paths of the values in each answer on tape.jsonl, and the most that one answer has.
func answerLeaves(ws *workspace) (leaves map[*tape.Call][]compare.Path, most int) {
	recorded, err := (&input.Input{}).Load(input.Source{Path: filepath.Join(ws.dir, "tape.jsonl")})
	ws.must(err)
	leaves = map[*tape.Call][]compare.Path{}
	for _, call := range recorded.Working()[0].Calls {
		isPoll := call.Method == "tasks/get" && rawjson.GetString(call.Result, "status") == "working"
		if call.From != tape.Client || isPoll {
			continue
		}
		compare.Leaves(rawjson.Decode(call.Answer.Msg), nil, func(path compare.Path, _ any) {
			if path[0] == "result" || path[0] == "error" {
				leaves[call] = append(leaves[call], slices.Clone(path))
			}
		})
		most = max(most, len(leaves[call]))
	}
	return leaves, most
}

// mutateEachLeaf runs check against a replay in which one value of each answer
// has been changed. It repeats that until every value has been changed once.
func mutateEachLeaf(ws *workspace) {
	leaves, most := answerLeaves(ws)
	var reported int
	var passed []string
	// Each poll of a working task would cost a second.
	withoutPolls := ws.run(0, "mcptape", "filter", `.method != "tasks/get" or .result.status != "working"`, "tape.jsonl")
	for turn := range most {
		mutant := withoutPolls
		for call, paths := range leaves {
			if turn < len(paths) {
				line := call.Answer.Line
				changed := line.WithMsg(rawjson.EditAt(call.Answer.Msg, paths[turn], mutate))
				mutant = strings.Replace(mutant, string(line.Raw), string(changed.Raw), 1)
			}
		}
		ws.write("mutant.jsonl", mutant)
		stdout, stderr, _ := ws.try("mcptape", "check", "--json", "tape.jsonl", "--", "mcptape", "replay", "mutant.jsonl")
		var report check.Report
		if json.Unmarshal([]byte(stdout), &report) != nil {
			ws.Fatalf("turn %d: %s", turn, stderr)
		}
		for call, paths := range leaves {
			if turn >= len(paths) {
				continue
			}
			failed := func(v *check.Verdict) bool { return v.Call == call.N && v.Outcome == check.Failed }
			if slices.ContainsFunc(report.Sessions[0].Calls, failed) {
				reported++
			} else {
				passed = append(passed, call.Label+" "+paths[turn].String())
			}
		}
	}
	ws.Logf("%d of %d mutations reported; not reported:\n%s",
		reported, reported+len(passed), strings.Join(passed, "\n"))
	// What the protocol lets vary, and the values that were learned whole.
	excused := regexp.MustCompile(`serverInfo|_meta|\.(taskId|createdAt|lastUpdatedAt)$|^tools/call create_ticket .*\.id$`)
	for _, leaf := range passed {
		if !excused.MatchString(leaf) {
			ws.Errorf("a change at %s was not reported", leaf)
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
