package check_test

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestInputRequestsUnderFreshKeys(t *testing.T) {
	const asks = `{"resultType":"input_required","inputRequests":{%q:{"params":{"message":%q}},%q:{"params":{"message":%q}}}}`
	recorded := testkit.ToolCall(1, "greet", `{}`, fmt.Sprintf(asks, "k1", "Name?", "k2", "Town?")) + `
		> {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"greet","inputResponses":{"k1":"Ada","k2":"Bath"}}}
		< {"jsonrpc":"2.0","id":2,"result":{"name":"Ada"}}`
	server := func(question string) client.Target {
		return client.Target{Remote: testkit.ServeResults(t, func(request mcp.Message) string {
			if name := rawjson.Get(request.Params, "inputResponses", "n"); name != nil {
				return fmt.Sprintf(`{"name":%s}`, name)
			}
			return fmt.Sprintf(asks, "t", "Town?", "n", question)
		})}
	}
	testkit.Matches(t, runCheck(t, server("Name?"), recorded, check.Job{}).printed, `2 passed, 0 failed`)

	changed := server("First name?")
	testkit.Matches(t, runCheck(t, changed, recorded, check.Job{}).printed, `inputRequests\.k1\.params\.message`, `1 passed, 1 failed`)

	updated := runCheck(t, changed, recorded, check.Job{Update: true}).rewritten
	testkit.Matches(t, updated, `"k1":\{"params":\{"message":"First name\?"`)
	testkit.Matches(t, runCheck(t, changed, updated, check.Job{}).printed, `2 passed, 0 failed`)
}
