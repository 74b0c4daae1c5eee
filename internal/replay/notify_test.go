package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestLogLevels(t *testing.T) {
	logs := notification("message", `{"level":"debug"}`) + notification("message", `{"level":"error"}`)
	modernCall := func(level string) string {
		params := `{"name":"a",` + modernMeta + `}`
		if level != "" {
			params = string(rawjson.Set([]byte(params), rawjson.Quote(level), "_meta", mcp.MetaLogLevel))
		}
		return request("tools/call", params)
	}
	legacy := recorded(tool("a", `{}`), `{}`, logs)
	modern := recorded(modernCall("debug"), `{}`, logs)
	tests := []struct{ name, tape, setLevel, send, want string }{
		{"legacy: all by default", legacy, "", tool("a", `{}`), "debug error"},
		{"legacy: from the level that was set", legacy, "warning", tool("a", `{}`), "error"},
		{"modern: none by default", modern, "", modernCall(""), ""},
		{"modern: all that are asked for", modern, "", modernCall("debug"), "debug error"},
		{"modern: from the request's level", modern, "", modernCall("error"), "error"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, test.tape, replay.Options{Strict: true})
			if test.setLevel != "" {
				c.expect(step{request("logging/setLevel", `{"level":"`+test.setLevel+`"}`), `{}`})
			}
			c.send(test.send)
			var levels []string
			for _, msg := range c.received {
				if m := mcp.Parse([]byte(msg)); m.Method == mcp.Log {
					levels = append(levels, rawjson.GetString(m.Params, "level"))
				}
			}
			testkit.Equal(t, strings.Join(levels, " "), test.want)
			testkit.Equal(t, c.server.Misses(), 0)
		})
	}
}

func TestLegacySubscriptions(t *testing.T) {
	subscribe := request("resources/subscribe", `{"uri":"note://a"}`)
	unsubscribe := request("resources/unsubscribe", `{"uri":"note://a"}`)
	edit := tool("edit", `{}`)
	transcript := recorded(subscribe, `{}`) +
		recorded(edit, `"edited"`) + notification("resources/updated", `{"uri":"note://a/title"}`) +
		recorded(unsubscribe, `{}`)
	connect(t, transcript, replay.Options{Strict: true}).expect(
		step{edit, `"edited"`},
		step{subscribe, `{}`},
		step{edit, `"edited", notifications/resources/updated`},
		step{unsubscribe, `{}`},
		step{edit, `"edited"`},
	)
}

func TestModernSubscriptions(t *testing.T) {
	const (
		everything = `{"toolsListChanged":true,"resourceSubscriptions":["note://a"]}`
		tools      = "notifications/tools/list_changed"
		updated    = "notifications/resources/updated"
	)
	listen := func(id, filter string) string {
		const format = `{"id":%q,"method":"subscriptions/listen","params":{"notifications":%s,%s}}`
		return fmt.Sprintf(format, id, filter, modernMeta)
	}
	on := func(id string) string { return fmt.Sprintf(`"_meta":{%q:%q}`, mcp.MetaSubscription, id) }
	edit := request("tools/call", `{"name":"edit",`+modernMeta+`}`)
	// The change of tools was recorded on two subscriptions.
	transcript := "> " + listen("x", everything) + "\n" +
		notification("subscriptions/acknowledged", `{"notifications":`+everything+`,"recorded":true,`+on("x")+`}`) +
		"> " + listen("y", everything) + "\n" +
		recorded(edit, `"edited"`) +
		notification("tools/list_changed", `{`+on("x")+`}`) +
		notification("tools/list_changed", `{`+on("y")+`}`) +
		notification("resources/updated", `{"uri":"note://a",`+on("x")+`}`)
	tests := []struct{ name, filter, ack, want string }{
		{"as recorded", everything, `"recorded":true`, `"edited", ` + tools + ", " + updated},
		{"only tools", `{"toolsListChanged":true}`, `"notifications":\{"toolsListChanged":true\}`, `"edited", ` + tools},
		{"only a resource", `{"resourceSubscriptions":["note://a"]}`, `\["note://a"\]`, `"edited", ` + updated},
		{"another resource", `{"resourceSubscriptions":["note://b"]}`, `\["note://b"\]`, `"edited"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, transcript, replay.Options{Strict: true})
			c.expect(step{edit, `"edited"`})

			testkit.Matches(t, c.send(listen("live", test.filter)), `acknowledged`, test.ack, `subscriptionId":"live"`)
			c.expect(step{edit, test.want})
			for _, change := range c.received[1:] {
				testkit.Matches(t, change, `subscriptionId":"live"`)
			}

			c.send(`{"method":"notifications/cancelled","params":{"requestId":"live"}}`)
			c.expect(step{edit, `"edited"`})
		})
	}
}
