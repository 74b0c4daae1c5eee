package filter_test

import (
	"fmt"
	"log"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/tape"
)

// exampleCall returns a call of the tool "list_files".
func exampleCall() *tape.Call {
	const request = `{"id":1,"method":"tools/call","params":{"name":"list_files"}}`
	const answer = `{"id":1,"result":{"files":["b.go","a.go"],"took":1.50}}`
	session := &tape.Session{}
	var pairer tape.Pairer
	pairer.Add(tape.NewLine(session, time.Time{}, tape.Client, []byte(request)))
	return pairer.Add(tape.NewLine(session, time.Time{}, tape.Server, []byte(answer)))[0].Call
}

func ExampleExpr_Match() {
	expr, err := filter.Compile(`.name == "list_files" and .status == "ok"`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(expr.Match(exampleCall()))
	// Output: true <nil>
}

func ExampleExpr_Values() {
	expr, err := filter.Compile(`.result.files[]`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(expr.Values(exampleCall()))
	// Output: [b.go a.go] <nil>
}

// What the expression does not change keeps its bytes, such as 1.50.
func ExampleExpr_Edit() {
	expr, err := filter.Compile(`.result.files += ["c.go"]`)
	if err != nil {
		log.Fatal(err)
	}
	_, answer, err := expr.Edit(exampleCall())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", answer)
	// Output: {"id":1,"result":{"files":["b.go","a.go","c.go"],"took":1.50}}
}

func ExampleRules() {
	var rules filter.Rules
	for _, rule := range []tape.Rule{{Normalize: `.result.files |= sort`}, {Ignore: `.result.took`}} {
		var err error
		rules, err = rules.With(rule)
		if err != nil {
			log.Fatal(err)
		}
	}
	value, ignored, err := rules.View(exampleCall())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(value["result"])
	fmt.Println(ignored)
	// Output:
	// map[files:[a.go b.go] took:1.50]
	// [[result took]]
}
