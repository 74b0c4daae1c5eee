package compare_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

func TestAHiderHidesWhatItHasSeen(t *testing.T) {
	const result = `{"password":"hunter2"}`
	for name, show := range map[string]func(*compare.Hider){
		"a live line": func(h *compare.Hider) {
			h.See(tape.NewLine(nil, time.Time{}, tape.Server, []byte(`{"result":`+result+`}`)))
			h.See(&tape.Line{End: &tape.End{}})
		},
		"a text": func(h *compare.Hider) { h.SeeText("password=hunter2") },
		"a placeholder": func(h *compare.Hider) {
			h.SeeBehindPlaceholders([]byte(`["[redacted:password#2]"]`), []byte(`["hunter2"]`))
		},
		"recorded calls": func(h *compare.Hider) {
			recorded := testkit.Calls(t, testkit.ToolCall(1, "t", `{}`, result))[0]
			testkit.Must(t, h.SeeCalls(func(see func(*tape.Call)) error {
				see(recorded)
				return nil
			}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			hider := compare.NewHider(redact.Options{})
			testkit.Equal(t, hider.Text("it is hunter2"), "it is hunter2")
			show(hider)
			testkit.Equal(t, hider.Text("it is hunter2"), "it is [redacted:password]")
		})
	}
}

func TestDetailsAreHiddenUnderTheirKey(t *testing.T) {
	changes := []compare.Change{{Path: compare.Path{"result", "token"}, Old: compare.Absent, New: "abc"}}
	var out strings.Builder
	compare.PrintDetails(term.Screen{Writer: &out}, "", compare.Details(changes, compare.NewHider(redact.Options{}).Text))
	testkit.Equal(t, out.String(), ".result.token\n  + \"[redacted:token]\"\n")
}

func TestHiddenKeys(t *testing.T) {
	recorded := testkit.ToolCall(1, "t", `{"ssn":"[redacted:ssn]","note":"[redacted:note]"}`, `{"ssn":"[redacted:ssn#2]","note":"plain"}`)
	testkit.Equal(t, strings.Join(compare.HiddenKeys(testkit.Load(t, recorded).Sessions[0].Parts), " "), "ssn")
}

func TestALivePlaceholderShieldsNoSecret(t *testing.T) {
	hider := compare.NewHider(redact.Options{})
	hider.SeeBehindPlaceholders([]byte(`["[redacted:pin]"]`), []byte(`["[redacted:x] hunter2"]`))
	testkit.Lacks(t, hider.Text("it is [redacted:x] hunter2"), "hunter2")
}

func TestAReplacementKeepsPlaceholdersInListsAndJSONText(t *testing.T) {
	recorded := `{"result":{"l":["[redacted:a]",1],"t":"{\"k\":[\"[redacted:b]\"]}"}}`
	live := `{"result":{"l":[7,2,3],"t":"{\"n\": 1, \"k\":[\"x\"]}"}}`
	got, err := compare.NewHider(redact.Options{}).Replacement([]byte(recorded), []byte(live))
	testkit.Must(t, err)
	testkit.Equal(t, string(got), `{"result":{"l":["[redacted:a]",2,3],"t":"{\"n\": 1, \"k\":[\"[redacted:b]\"]}"}}`)
}
