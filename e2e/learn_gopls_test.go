//go:build e2e

package e2e

// gopls prints the files of a rename in map order. Its answers have no clock, and faketime does not reach a Go
// program, so "40 days later" shows only that --clock does no harm. The bugs are in the module that it reads.
var goplsServer = realServer{
	name: "gopls",
	files: `
-- .config/go/telemetry/mode --
off
-- go.mod --
module example.com/shop

go 1.24
-- price.go --
package shop

// Price is in cents.
func Price(items int) int { return 250 * items }
-- setup.sh --
set -- cart.go order.go refund.go
for line in 'cart = Price(2)' 'order = Price(3)' 'refund = -Price(1)'; do
	printf 'package shop\n\nvar %s\n' "$line" > $1
	shift
done
`,
	command: []string{toolFile("gopls"), "mcp"},
	env:     []string{"GOPROXY=off", "GOTOOLCHAIN=local", "NO_ROOTS=1"},
	client: tsClient("v1", `[
		{"method":"listTools"},
		{"tool":"go_workspace","args":{}},
		{"tool":"go_rename_symbol","args":{"file":"$PWD/price.go","symbol":"Price","new_name":"Cost"}},
		{"tool":"go_symbol_references","args":{"file":"$PWD/price.go","symbol":"Price"}},
		{"tool":"go_package_api","args":{"packagePaths":["example.com/shop"]}},
		{"tool":"go_diagnostics","args":{}}]`),
	bugs: []bug{{
		name: "a line in a shuffled block changes",
		file: "setup.sh",
		from: "Price(3)",
		to:   "Price(4)",
		at:   "tools/call go_rename_symbol",
	}, {
		name: "a shuffled block is gone",
		file: "setup.sh",
		from: "-Price(1)",
		to:   "-250",
		at:   "tools/call go_rename_symbol",
	}, {
		name: "two lines swap blocks",
		file: "setup.sh",
		from: "cart.go order.go",
		to:   "order.go cart.go",
		at:   "tools/call go_rename_symbol",
	}},
}
