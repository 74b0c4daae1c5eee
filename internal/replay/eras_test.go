package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestLegacyHandshake(t *testing.T) {
	const (
		shop    = `{"protocolVersion":"2025-06-18","serverInfo":{"name":"shop"}}`
		madeUp  = `{"protocolVersion":%q,"capabilities":%s,"serverInfo":{"name":"mcptape","version":"replay"}}`
		refusal = "\n" + `< {"id":1,"error":{"code":-32603,"message":"no licence"}}` + "\n"
	)
	call := recorded(tool("a", `{}`), `1`)
	hello := initialize("2025-06-18", `{}`)
	everyFeature := call + recorded(request("prompts/list", `{}`), `{}`) +
		recorded(request("completion/complete", `{}`), `{}`) + recorded(request("logging/setLevel", `{}`), `{}`) +
		recorded(request("resources/subscribe", `{"uri":"a"}`), `{}`)
	tests := []struct{ name, tape, send, want string }{
		{"as recorded, for any client", recorded(hello, shop), initialize("2025-11-25", `{"roots":{}}`), shop},
		{
			"an older client gets its own version", recorded(hello, shop), initialize("2024-11-05", `{}`),
			`{"protocolVersion":"2024-11-05","serverInfo":{"name":"shop"}}`,
		},
		{
			"unless the server insisted on its own", recorded(initialize("2025-11-25", `{}`), shop),
			initialize("2024-11-05", `{}`), shop,
		},
		{"made up", call, hello, fmt.Sprintf(madeUp, "2025-06-18", `{"tools":{}}`)},
		{"made up for an unknown version", call, initialize("1999", `{}`), fmt.Sprintf(madeUp, "2025-11-25", `{"tools":{}}`)},
		{
			"made up with the capabilities that the calls show", everyFeature, hello,
			fmt.Sprintf(madeUp, "2025-06-18",
				`{"completions":{},"logging":{},"prompts":{},"resources":{"subscribe":true},"tools":{}}`),
		},
		{"a refusal, if that is all there is", "> " + hello + refusal, hello, `-32603 no licence`},
		{
			"no refusal, if the server worked later", "> " + hello + refusal + call, hello,
			fmt.Sprintf(madeUp, "2025-06-18", `{"tools":{}}`),
		},
		{"ping is made up", call, request("ping", `{}`), `{}`},
		{"ping as recorded", recorded(request("ping", `{}`), `{"up":true}`), request("ping", `{}`), `{"up":true}`},
		{"a modern client's probe fails", call, request("server/discover", `{`+modernMeta+`}`), `-32601 Method not found`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, test.tape, replay.Options{Strict: true})
			testkit.Equal(t, c.outline(test.send), test.want)
			testkit.Equal(t, c.server.Misses(), 0)
		})
	}
}

func TestModernHandshake(t *testing.T) {
	const unsupported = `-32022 mcptape: the tape speaks protocol version 2026-07-28`
	discover := request("server/discover", `{`+modernMeta+`}`)
	laterList := strings.Replace(modernList, "2026-07-28", "2027-01-01", 1)
	bothVersions := recorded(discover, `{"supportedVersions":["2026-07-28","2027-01-01"]}`) + modernTape
	tests := []struct{ name, tape, send, want string }{
		{"as recorded", bothVersions, discover, `{"supportedVersions":["2026-07-28","2027-01-01"]}`},
		{
			"made up", recorded(modernList, `{"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop"}}}`), discover,
			`{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":0,` +
				`"cacheScope":"private","_meta":{"io.modelcontextprotocol/serverInfo":{"name":"shop"}}}`,
		},
		{"a version that the server listed", bothVersions, laterList, `{"tools":[]}`},
		{"another version", modernTape, laterList, unsupported},
		{"a legacy client", modernTape, initialize("2025-11-25", `{}`), unsupported},
		{"no _meta", modernTape, legacyList, `-32602 mcptape: params._meta lacks "io.modelcontextprotocol/protocolVersion"`},
		{"a legacy method", modernTape, request("ping", `{`+modernMeta+`}`), `-32601 Method not found`},
		{
			"a recorded refusal of a version is not an answer",
			"> " + laterList + "\n" + `< {"id":1,"error":{"code":-32022,"message":"too new"}}` + "\n" + modernTape,
			modernList, `{"tools":[]}`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, test.tape, replay.Options{Strict: true})
			testkit.Equal(t, c.outline(test.send), test.want)
			testkit.Equal(t, c.server.Misses(), 0)
		})
	}
}

func TestATapeOfBothErasAnswersEachInItsOwn(t *testing.T) {
	transcript := header + recorded(legacyList, `"legacy"`) + header + recorded(modernList, `"modern"`)
	connect(t, transcript, replay.Options{Strict: true}).expect(step{modernList, `"modern"`}, step{legacyList, `"legacy"`})
}
