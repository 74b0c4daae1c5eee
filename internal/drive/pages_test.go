package drive_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestOnlyLiveCursorsAreSentForAList(t *testing.T) {
	const (
		first = `> {"id":1,"method":"resources/list"}
			< {"id":1,"result":{"resources":[{"uri":"r0"}],"nextCursor":"old"}}
			`
		second = `> {"id":2,"method":"resources/list","params":{"cursor":"old"}}
			< {"id":2,"result":{"resources":[{"uri":"r1"}]}}
			`
	)
	for _, test := range []struct {
		name, transcript string
		livePages, read  int
		cursors          string
	}{
		{"fewer pages", first + second, 1, 1, ``},
		{"more pages", first + second, 4, 4, `"cursor":"1" "cursor":"2" "cursor":"3"`},
		{"a page that was asked for twice", first + second + second, 1, 1, ``},
		{"a client that did not read on", first, 4, 1, ``},
	} {
		t.Run(test.name, func(t *testing.T) {
			remote := testkit.ServeResults(t, func(m mcp.Message) string {
				page, _ := rawjson.Int(rawjson.Text(rawjson.Get(m.Params, "cursor")))
				if page+1 == test.livePages {
					return fmt.Sprintf(`{"resources":[{"uri":"r%d"}]}`, page)
				}
				return fmt.Sprintf(`{"resources":[{"uri":"r%d"}],"nextCursor":"%d"}`, page, page+1)
			})
			player, _ := newPlayer(client.Target{Remote: remote})
			outcome, sent := play(t, player, test.transcript)
			cursors := regexp.MustCompile(`"cursor":"\w+"`).FindAllString(sent, -1)
			testkit.Equal(t, strings.Join(cursors, " "), test.cursors)
			testkit.Equal(t, len(outcome.Results), 1)
			testkit.Equal(t, len(compare.Items(outcome.Results[0].Live)), test.read)
		})
	}
}
