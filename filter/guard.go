package filter

import (
	"reflect"
	"strconv"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// guard rewrites the operations that can ask for gigabytes in one step, before
// any watcher could notice: repeating a string, and assigning to a far index.
func guard(node reflect.Value) {
	switch node.Kind() {
	case reflect.Pointer:
		if !node.IsNil() {
			guard(node.Elem())
			switch node := node.Interface().(type) {
			case *gojq.Query:
				guardOperator(node)
			case *gojq.Func:
				if node.Name == "setpath" && len(node.Args) == 2 {
					node.Args[0] = pipe(node.Args[0], callTo("_indexes"))
				}
			}
		}
	case reflect.Struct:
		for _, field := range node.Fields() {
			guard(field)
		}
	case reflect.Slice:
		for i := range node.Len() {
			guard(node.Index(i))
		}
	}
}

// guardOperator rewrites `a * b` as `_factors(a; b) | .[0] * .[1]`, and
// `p = v` as `getpath(path(p) | _indexes) = v`.
func guardOperator(q *gojq.Query) {
	switch q.Op {
	case gojq.OpMul:
		product, _ := gojq.Parse(".[0] * .[1]")
		q.Left = callTo("_factors", q.Left, q.Right)
		q.Op = gojq.OpPipe
		q.Right = product
	case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateAlt:
		q.Left = callTo("getpath", pipe(callTo("path", q.Left), callTo("_indexes")))
	}
}

func callTo(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: left, Op: gojq.OpPipe, Right: right}
}

// checkFactors is _factors in jq. It refuses to repeat a string past the memory limit.
func checkFactors(_ any, factors []any) any {
	for i, factor := range factors {
		text, isString := factor.(string)
		other := factors[1-i]
		if isString && float64(len(text))*magnitude(other) > memoryLimit {
			return errTooBig
		}
	}
	return []any{factors[0], factors[1]}
}

// checkIndexes is _indexes in jq. It refuses a path that would create a huge array.
func checkIndexes(path any, _ []any) any {
	steps, _ := path.([]any)
	for _, step := range steps {
		if magnitude(step) > maxIndex {
			return errTooBig
		}
	}
	return path
}

func magnitude(v any) float64 {
	if gojq.TypeOf(v) != "number" {
		return 0
	}
	n, _ := strconv.ParseFloat(string(rawjson.Encode(v)), 64)
	return n
}
