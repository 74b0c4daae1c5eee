package vary_test

import (
	"encoding/base64"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/vary"
)

var seeds = flag.Int("seeds", 4, "how many times each made-up server is learned")

var fixedTime = time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC)

func TestTimesAreHeldToTheClock(t *testing.T) {
	testBehaviours(t, 4, map[string]behaviour{
		"a time and its due date": {
			serve: func(s *server) {
				created := unless(s, "1970", s.now, time.Unix(0, 0)).UTC()
				due := s.now.UTC().AddDate(0, 0, unless(s, "a day late", 7, 8))
				s.answer("t", nil, object{"created": created.Format(time.RFC3339), "due": due.Format(time.DateOnly)})
			},
			rules: []string{`created: time now ±2m`, `due: time now\+7d`},
			bugs:  []string{"1970", "a day late"},
		},
		"a new row among old ones": {
			serve: func(s *server) {
				old := unless(s, "touched", fixedTime, s.now.UTC())
				s.answer("t", nil, []object{{"at": old.Unix()}, {"at": unless(s, "ms", s.now.Unix(), s.now.UnixMilli())}})
			},
			rules: []string{`^t .result.out\[\].at, nth 2: time now`},
			bugs:  []string{"touched", "ms"},
		},
		"a distance for each call": {
			serve: func(s *server) {
				for _, hours := range []time.Duration{1, 24, unless[time.Duration](s, "short", 48, 24)} {
					s.say("expires %s.", s.now.UTC().Add(hours*time.Hour).Format(time.RFC3339))
				}
			},
			rules: []string{`id 1: time now\+1h`, `id 3: time now\+2d`},
			bugs:  []string{"short"},
		},
		"two columns": {
			serve: func(s *server) {
				row := fmt.Sprintf("| %d | %d |\n", s.now.Unix(), s.now.Unix()+unless[int64](s, "short", 3600, 60))
				s.say("| from | to |\n%s", strings.Repeat(row, 5))
			},
			rules: []string{`nth 1-9/2: time now `, `nth 2-10/2: time now\+1h`},
			bugs:  []string{"short"},
		},
		"a Unix time with its unit": {
			serve: func(s *server) {
				seconds, millis := unless(s, "ms", s.now.Unix(), s.now.UnixMilli()), unless(s, "s", s.now.UnixMilli(), s.now.Unix())
				s.say("It is %d seconds, or %d ms, or %dms.", seconds, millis, unless(s, "old", s.now, fixedTime).UnixMilli())
			},
			rules: []string{`as unix$`, `as unix ms$`},
			bugs:  []string{"ms", "s", "old"},
		},
		"a fixed time in the local zone": {
			serve: func(s *server) {
				s.say("issued %s", unless(s, "late", fixedTime, fixedTime.Add(time.Hour)).In(s.now.Location()).Format(time.DateTime))
			},
			rules: []string{`: instant`},
			bugs:  []string{"late"},
		},
		"days as keys": {
			serve: func(s *server) {
				day := func(i int) string { return s.now.UTC().AddDate(0, 0, i).Format(time.DateOnly) }
				s.answer("t", nil, object{day(0): "sun", day(1): unless(s, "changed", "rain", "snow"), day(2): "sun"})
			},
			rules: []string{`out \| keys, nth 2: time now\+1d`},
			bugs:  []string{"changed"},
		},
		"a time in base64": {
			serve: func(s *server) {
				text := unless(s, "words", "made at ", "lost at ") + unless(s, "old", s.now, fixedTime).UTC().Format(time.RFC3339)
				s.answer("t", nil, base64.StdEncoding.EncodeToString([]byte(text)))
			},
			rules: []string{`out \| @base64d: time now`},
			bugs:  []string{"words", "old"},
		},
		"durations in a table whose padding follows them": {
			serve: func(s *server) {
				took := []string{time.Duration(s.IntN(3e9)).String(), time.Duration(s.IntN(3e5)).String()}
				width := max(len([]rune(took[0])), len([]rune(took[1])))
				s.say("| %-*s | step |\n|-%s-|------|\n| %*s | load |\n| %*s | %s |\nlimit: %s",
					width, "time", strings.Repeat("-", width), width, took[0], width, unless(s, "NaN", took[1], "NaN"),
					unless(s, "step", "save", "drop"), unless(s, "limit", "30s", "60s"))
			},
			rules: []string{`nth 1-2: duration`},
			bugs:  []string{"NaN", "step", "limit"},
		},
	})
}

func TestIDsKeepTheirShapeAndTheirIdentity(t *testing.T) {
	testBehaviours(t, 4, map[string]behaviour{
		"sent back, and echoed": {
			serve: func(s *server) {
				a, b := s.uuid(), s.uuid()
				b = unless(s, "reused", b, a)
				s.answer("create", nil, object{"id": a})
				s.answer("create", nil, object{"id": unless(s, "shape", b, b[:8])})
				s.answer("get", object{"id": a}, "see https://t.example/i/"+unless(s, "other", a, s.uuid())+"?tab=1")
			},
			rules: []string{`^create .result.out.id: id uuid4$`, `^get .result.out: id uuid4$`},
			bugs:  []string{"reused", "shape", "other"},
		},
		"tokens with dashes": {
			serve: func(s *server) {
				session, file := "sess_"+s.token(urlSafe, unless(s, "short", 21, 12)), s.token(urlSafe, 16)
				s.say("open /s/%s/f/%s.%s now", session, file, unless(s, "type", "png", "jpg"))
				s.answer("close", object{"session": session}, "closed")
			},
			rules: []string{`id sess_\[0-9A-Za-z_-\]\{21\}$`, `id \[0-9A-Za-z_-\]\{16\}$`},
			bugs:  []string{"short", "type"},
		},
		"as keys": {
			serve: func(s *server) {
				a, b := s.token(hexDigits, 12), s.token(hexDigits, 12)
				s.answer("t", nil, object{
					a: object{"state": "ok", "owner": s.uuid()},
					b: object{"state": unless(s, "state", "new", "old")},
				})
				s.answer("stop", object{"job": b}, "stopped")
			},
			rules: []string{`out \| keys: id \[0-9a-f\]\{12\}`, `out\[\].owner: id uuid4`},
			bugs:  []string{"state"},
		},
		"beside a steady one of the same shape": {
			serve: func(s *server) {
				s.say("commit %s, request req%s", unless(s, "commit", "req0a1b2c3d", "req99999999"), s.token(hexDigits, 8))
			},
			rules: []string{`nth 2: id req\[0-9a-f\]\{8\}`},
			bugs:  []string{"commit"},
		},
		"a port, an address and a process": {
			serve: func(s *server) {
				port := 32768 + s.IntN(28000)
				s.say("pid %d serves %d files on http://172.17.%d.%d:%d/",
					1000+s.run*7, unless(s, "count", 1200, 1201), s.IntN(250), s.IntN(250), port)
				s.answer("ping", object{"port": port}, fmt.Sprintf("<Socket at 0x7f%s>", s.token(hexDigits, 10)))
			},
			rules: []string{`id port$`, `id address$`, `id number$`, `id 0x\[0-9a-f\]`},
			bugs:  []string{"count"},
		},
		"a short number": {
			serve: func(s *server) {
				n := 10 + s.run
				s.answer("create", nil, object{"key": fmt.Sprint("T-", n), "id": n})
				s.answer("get", object{"id": n, "limit": 10}, object{"id": unless(s, "other", n, n+1)})
				s.answer("close", object{"key": fmt.Sprint("T-", n)}, "closed")
			},
			rules: []string{`^create .result.out.id: id number$`},
			bugs:  []string{"other"},
		},
		"in a cursor in base64": {
			serve: func(s *server) {
				page := unless(s, "page", 2, 1)
				cursor := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"query":%q,"page":%d}`, s.uuid(), page))
				s.answer("search", nil, object{"next": cursor})
				s.answer("more", object{"after": cursor}, "end")
			},
			rules: []string{`next \| @base64d \| .query: id uuid4`},
			bugs:  []string{"page"},
		},
		"a UUID of version 7": {
			serve: func(s *server) {
				id := s.uuid()
				id = id[:14] + unless(s, "version", "7", "4") + id[15:]
				s.answer("t", nil, unless(s, "zeros", id, "00000000-0000-0000-0000-000000000000"))
			},
			rules: []string{`id uuid7$`},
			bugs:  []string{"version", "zeros"},
		},
		"addresses of a network card": {
			serve: func(s *server) {
				hex := func(length int) string { return s.token(hexDigits, length) }
				mac := fmt.Sprintf("02:42:%s:%s:%s:%s", hex(2), hex(2), hex(2), hex(2))
				s.say("ether %s inet6 %s up", unless(s, "no mac", mac, "none"), unless(s, "v4", "fd00::a"+hex(3)+":b"+hex(3), "10.0.0.1"))
			},
			rules: []string{`id mac$`, `id ipv6$`},
			bugs:  []string{"no mac", "v4"},
		},
		"a short hash of a long one": {
			serve: func(s *server) {
				hash := s.token(hexDigits, 40)
				s.answer("commit", nil, object{"hash": hash})
				s.answer("show", object{"revision": hash[:8]}, "commit "+unless(s, "other", hash, s.token(hexDigits, 40)))
			},
			rules: []string{`^commit .result.out.hash: id \[0-9a-f\]\{40\}$`},
			bugs:  []string{"other"},
		},
		"after a lone surrogate": {
			serve: func(s *server) {
				s.say("X at %s by %s", s.now.UTC().Format(time.RFC3339), s.uuid())
				s.calls[0].Result = []byte(strings.Replace(string(s.calls[0].Result), "X", unless(s, "other", `\ud83d`, `\ud83e`), 1))
			},
			rules: []string{`time now`, `id uuid4`},
			bugs:  []string{"other"},
		},
	})
}

func TestRunsThatAgreeWithinASecondCountOnce(t *testing.T) {
	const quick, slow = 100 * time.Millisecond, 1100 * time.Millisecond
	tests := []struct {
		name string
		// values has a digit for the recording, and then one for each run. Equal digits stand for equal hashes.
		values              string
		gaps                []time.Duration
		isID, needsLaterRun bool
	}{
		{"too few seconds to tell", "12333", []time.Duration{slow, slow, quick, quick}, true, true},
		{"the recording shares its second", "112", []time.Duration{quick, slow}, true, true},
		{"a later run has a new value", "12334", []time.Duration{slow, slow, quick, slow}, true, false},
		{"many runs in each second", "1233344455", []time.Duration{slow, slow, quick, quick, slow, quick, quick, slow, quick}, true, false},
		{"a later run has the same value", "12333", []time.Duration{slow, slow, quick, slow}, false, false},
		{"a value comes back", "12332", []time.Duration{slow, slow, quick, quick}, false, false},
		{"all runs agree", "12222", []time.Duration{slow, slow, quick, quick}, false, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, 1, func(s *server) { s.say("commit %s", strings.Repeat(test.values[s.run:s.run+1]+"a", 20)) })
			w.gaps = test.gaps
			learned := vary.Learn(w.evidence(len(test.gaps)))
			testkit.Equal(t, strings.Contains(describe(learned.Rules), ": id "), test.isID)
			testkit.Equal(t, learned.NeedsLaterRun, test.needsLaterRun)
		})
	}
}

func TestOrderVariesAtTheSmallestLevel(t *testing.T) {
	join := strings.Join
	testBehaviours(t, 24, map[string]behaviour{
		"rows with ids and timings": {
			serve: func(s *server) {
				row := func(name string) object { return object{"name": name, "id": s.uuid(), "took_ms": s.IntN(4)} }
				s.answer("t", nil, object{
					"rows":  shuffled(s, row("a"), row("b"), row(unless(s, "member", "c", "d"))),
					"steps": unless(s, "steps", []int{1, 2, 3}, []int{2, 1, 3}),
				})
			},
			rules: []string{`out.rows: order$`},
			bugs:  []string{"member", "steps"},
		},
		"nothing but ids": {
			serve: func(s *server) {
				a, b, c := s.uuid(), s.uuid(), s.uuid()
				for _, id := range []string{a, b, c} {
					s.answer("create", nil, id)
				}
				s.answer("list", nil, shuffled(s, a, b, unless(s, "stranger", c, s.uuid())))
				s.answer("text", nil, join(shuffled(s, a, b, c), ", "))
			},
			rules: []string{`^list .result.out: order$`, `^text .result.out: order of items$`},
			bugs:  []string{"stranger"},
		},
		"one call asks for it sorted": {
			serve: func(s *server) {
				s.answer("t", nil, shuffled(s, "a", "b", "c", "d"))
				s.answer("t", nil, shuffled(s, "a", "b"))
				s.answer("t", object{"sort": true}, unless(s, "unsorted", []string{"a", "b", "c", "d"}, []string{"b", "a", "c", "d"}))
			},
			rules: []string{`id 1: order$`, `id 2: order$`},
			bugs:  []string{"unsorted"},
		},
		"a list in prose": {
			serve: func(s *server) {
				items := shuffled(s, "read a file", "write a file", unless(s, "member", "list", "drop"))
				s.say("You may %s, %s and %s.\nRanking: %s", items[0], items[1], items[2], unless(s, "ranking", "x, y, z", "y, x, z"))
			},
			rules: []string{`nth 1: order of items$`},
			bugs:  []string{"member", "ranking"},
		},
		"two sets of Python's in one line": {
			serve: func(s *server) {
				pairs := unless(s, "pairs", []string{"('a', 1)", "('b', 2)", "('c', 3)"}, []string{"('a', 2)", "('b', 1)", "('c', 3)"})
				s.say("Item(tags={%s}, pairs={%s})", join(shuffled(s, "'x'", "'y'", "'z'"), ", "), join(shuffled(s, pairs...), ", "))
			},
			rules: []string{`order of items$`},
			bugs:  []string{"pairs"},
		},
		"words": {
			serve: func(s *server) { s.say("[%s]", join(shuffled(s, "ab", "cd", unless(s, "member", "ef", "gh")), " ")) },
			rules: []string{`order of words$`},
			bugs:  []string{"member"},
		},
		"lines under two headings": {
			serve: func(s *server) {
				x, y := unless(s, "moved", "c", "f"), unless(s, "moved", "f", "c")
				s.say("Open\n%s\nClosed\n%s\nTotal 6", join(shuffled(s, "a", "b", x), "\n"), join(shuffled(s, "d", "e", y), "\n"))
			},
			rules: []string{`order of lines$`},
			bugs:  []string{"moved"},
		},
		"diffs of files, after a sentence": {
			serve: func(s *server) {
				x, y := unless(s, "moved", "+new()", "+func new"), unless(s, "moved", "+func new", "+new()")
				blocks := shuffled(s, "--- a.go\n@@\n"+x, "--- b.go\n@@\n"+y, "--- c.go\n@@\n"+unless(s, "swapped", "-x\n+y", "+y\n-x"))
				s.say("Make these changes:\n%s\nDone in %dms", join(blocks, "\n"), s.IntN(900))
			},
			rules: []string{`order of blocks that start with ---$`},
			bugs:  []string{"moved", "swapped"},
		},
		"blocks of two paragraphs": {
			serve: func(s *server) {
				x, y := unless(s, "moved", "+a()", "+b()"), unless(s, "moved", "+b()", "+a()")
				blocks := shuffled(s, "--- a.go\n package\n \n"+x, "--- b.go\n package\n \n"+y, "--- c.go\n package\n \n+c()")
				s.say("Make these changes:\n%s\n\n", join(blocks, "\n\n"))
			},
			rules: []string{`order of blocks that start with ---$`},
			bugs:  []string{"moved"},
		},
		"blocks, and the lines in them": {
			serve: func(s *server) {
				x, y := unless(s, "moved", "  c", "  f"), unless(s, "moved", "  f", "  c")
				a := "A\n" + join(shuffled(s, "  a", "  b", x), "\n")
				b := "B\n" + join(shuffled(s, "  d", "  e", y), "\n")
				s.say("%s\n", join(shuffled(s, a, b), "\n"))
			},
			rules: []string{`order of indented blocks$`, `order of lines$`},
			bugs:  []string{"moved"},
		},
		"numbered paragraphs": {
			serve: func(s *server) {
				var out strings.Builder
				for i, place := range shuffled(s, "a.go\nline 7", "b.go\nline 9", "c.go\nline "+unless(s, "line", "12", "13")) {
					fmt.Fprintf(&out, "Reference %d\nin %s\n\n", i+1, place)
				}
				s.say("Found these:\n%s", out.String())
			},
			rules: []string{`, renumbered$`},
			bugs:  []string{"line"},
		},
		"records between rules": {
			serve: func(s *server) {
				x, y := unless(s, "moved", "Oslo", "Rome"), unless(s, "moved", "Rome", "Oslo")
				s.say("%s", join(shuffled(s, "ann\n"+x, "bo\n"+y+"\nadmin", "cy\nLima"), "\n---\n"))
			},
			rules: []string{`order of blocks between ---$`},
			bugs:  []string{"moved"},
		},
		"records of two lines": {
			serve: func(s *server) {
				x, y := unless(s, "moved", "Oslo", "Rome"), unless(s, "moved", "Rome", "Oslo")
				s.say("People\n%s\n", join(shuffled(s, "ann\n"+x, "bo\n"+y, "cy\nLima"), "\n"))
			},
			rules: []string{`order of blocks of 2 lines$`},
			bugs:  []string{"moved"},
		},
		"sentences": {
			serve: func(s *server) {
				x, y := unless(s, "moved", "up", "down"), unless(s, "moved", "down", "up")
				s.say("%s", join(shuffled(s, "Mail is "+x+".", "Chat is "+y+".", "Search is slow!"), " "))
			},
			rules: []string{`order of sentences$`},
			bugs:  []string{"moved"},
		},
		"a query string": {
			serve: func(s *server) {
				x, y := unless(s, "moved", "en", "de"), unless(s, "moved", "de", "en")
				s.say("https://t.example/find?%s", join(shuffled(s, "from="+x, "to="+y, "q=cat"), "&"))
			},
			rules: []string{`order of items between &$`},
			bugs:  []string{"moved"},
		},
		"items after an equals sign": {
			serve: func(s *server) {
				s.say("granted scope=%s to ann", join(shuffled(s, "read", "list", unless(s, "member", "write", "admin")), ","))
			},
			rules: []string{`order of items between ,$`},
			bugs:  []string{"member"},
		},
		"ids before what they stand for": {
			serve: func(s *server) {
				a, b, c := s.uuid(), s.uuid(), s.uuid()
				s.answer("t", nil, object{
					"all":  shuffled(s, a, b, unless(s, "stranger", c, s.uuid())),
					"rows": []object{{"id": a, "name": "a"}, {"id": b, "name": "b"}, {"id": c, "name": "c"}},
				})
			},
			rules: []string{`out.all: order$`},
			bugs:  []string{"stranger"},
		},
		"printed JSON": {
			serve: func(s *server) {
				s.say("Result:\n[\n%s\n]", join(shuffled(s, `  "a"`, `  "b"`, unless(s, "member", `  "c"`, `  "d"`)), ",\n"))
			},
			rules: []string{`order of lines$`},
			bugs:  []string{"member"},
		},
	})
}

func TestWhatNoRuleDescribesIsState(t *testing.T) {
	for name, serve := range map[string]func(*server){
		"a count":           func(s *server) { s.answer("t", nil, object{"open": 3 + s.run}) },
		"a count in prose":  func(s *server) { s.say("%d rows, version v%d, %dKB", 3+s.run, s.run, 1000+s.run) },
		"a list that grows": func(s *server) { s.answer("t", nil, make([]int, 1+s.run)) },
		"a price":           func(s *server) { s.answer("t", nil, object{"price": s.Float64()}) },
		"a choice":          func(s *server) { s.say("it is %s", []string{"sunny", "rainy", "cloudy"}[s.run%3]) },
		"free memory":       func(s *server) { s.answer("t", nil, object{"free": 8_000_000_000 + s.IntN(1e9)}) },
		"a sliding window": func(s *server) {
			s.answer("t", nil, []string{fmt.Sprint("e", s.run), fmt.Sprint("e", s.run+1), fmt.Sprint("e", s.run+2)})
		},
		"an id that counts rows, beside their count": func(s *server) {
			s.answer("create", nil, object{"id": 1 + s.run})
			s.answer("count", nil, object{"total": 1 + s.run})
		},
	} {
		t.Run(name, func(t *testing.T) {
			learned := vary.Learn(newWorld(t, 1, serve).evidence(4))
			testkit.Equal(t, describe(learned.Rules), "")
			testkit.Equal(t, len(learned.State) > 0, true)
		})
	}
}

func TestWhatAllRunsAgreeOnIsARealChange(t *testing.T) {
	serve := func(s *server) {
		if s.run == 0 {
			s.answer("t", nil, object{"id": s.uuid(), "order": []int{1, 2, 3}, "due": s.now.Add(time.Hour).Unix()})
		} else {
			s.answer("t", nil, object{"id": "0a1b2c3d-0000-4000-a000-000000000000", "order": []int{3, 2, 1}, "due": s.now.Unix()})
		}
	}
	learned := vary.Learn(newWorld(t, 1, serve).evidence(4))
	testkit.Equal(t, describe(learned.Rules), "")
	testkit.Matches(t, strings.Join(learned.Notes, "\n"), `--update --learn`)
}
