package filter

import (
	"reflect"
	"slices"

	"github.com/itchyny/gojq"
)

// guard rewrites the operations that can ask for gigabytes in one step, before
// any watcher could notice, so that each first calls one of sizeChecks.
// Own are the expression's own functions that are in scope.
func guard(node reflect.Value, own []*gojq.FuncDef) {
	switch node.Kind() {
	case reflect.Pointer:
		if !node.IsNil() {
			guardNode(node, own)
		}
	case reflect.Struct:
		for _, field := range node.Fields() {
			guard(field, own)
		}
	case reflect.Slice:
		for i := range node.Len() {
			guard(node.Index(i), own)
		}
	}
}

func guardNode(pointer reflect.Value, own []*gojq.FuncDef) {
	switch node := pointer.Interface().(type) {
	case *gojq.FuncDef: // guarded by its query, which knows its scope
	case *gojq.Query:
		own = slices.Clip(own)
		for _, definition := range node.FuncDefs {
			own = append(own, definition)
			guard(reflect.ValueOf(definition.Body), own)
		}
		guard(pointer.Elem(), own)
		guardOperator(node)
	case *gojq.Term:
		guard(pointer.Elem(), own)
		if !callsOneOf(node, own) {
			guardTerm(node)
		}
	case *gojq.String:
		guard(pointer.Elem(), own)
		guardInterpolation(node)
	default:
		guard(pointer.Elem(), own)
	}
}

func callsOneOf(t *gojq.Term, functions []*gojq.FuncDef) bool {
	return t.Type == gojq.TermTypeFunc && slices.ContainsFunc(functions, func(f *gojq.FuncDef) bool {
		return f.Name == t.Func.Name && len(f.Args) == len(t.Func.Args)
	})
}

func guardOperator(q *gojq.Query) {
	definitions := q.FuncDefs
	switch q.Op {
	case gojq.OpMul:
		*q = *guardedOperation(q, "%factors")
	case gojq.OpDiv:
		*q = *guardedOperation(q, "%division")
	case gojq.OpUpdateMul:
		*q = *guardedUpdate(q, gojq.OpMul)
	case gojq.OpUpdateDiv:
		*q = *guardedUpdate(q, gojq.OpDiv)
	case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateAlt:
		q.Left = guardedPaths(q.Left)
	}
	q.FuncDefs = definitions
}

// guardedOperation rewrites `a * b` as `check(a; b) | .[0] * .[1]`.
func guardedOperation(q *gojq.Query, check string) *gojq.Query {
	operation := mustParse(".[0] " + q.Op.String() + " .[1]")
	return pipe(callTo(check, q.Left, q.Right), operation)
}

// guardedUpdate rewrites `p *= v` as `v as $operand | p |= . * $operand`, with that operation guarded.
func guardedUpdate(q *gojq.Query, op gojq.Operator) *gojq.Query {
	const operand = "$%operand"
	operation := &gojq.Query{Left: mustParse("."), Op: op, Right: callTo(operand)}
	guardOperator(operation)
	binding := pipe(q.Right, &gojq.Query{Left: guardedPaths(q.Left), Op: gojq.OpModify, Right: operation})
	binding.Patterns = []*gojq.Pattern{{Name: operand}}
	return binding
}

// guardedPaths rewrites the target of an assignment as `getpath(path(p) | %indexes)`.
func guardedPaths(paths *gojq.Query) *gojq.Query {
	return callTo("getpath", pipe(callTo("path", paths), callTo("%indexes")))
}

// inputChecks has the check for each built-in function whose output can be far larger than its input is in memory.
var inputChecks = map[string]string{
	"add":       "%fits",
	"flatten":   "%fits",
	"format":    "%fits",
	"tojson":    "%fits",
	"tostring":  "%fits",
	"explode":   "%characters",
	"transpose": "%rows",
}

func guardTerm(t *gojq.Term) {
	switch {
	case t.Type == gojq.TermTypeFormat && t.Str == nil:
		checkInputOf(t, "%fits")
	case t.Type == gojq.TermTypeFunc:
		guardArguments(t.Func)
		if check := inputChecks[t.Func.Name]; check != "" {
			checkInputOf(t, check)
		}
	}
}

// checkInputOf rewrites `f[0]` as `(check | f)[0]`.
func checkInputOf(t *gojq.Term, check string) {
	bare := *t
	bare.SuffixList = nil
	checked := pipe(callTo(check), &gojq.Query{Term: &bare})
	*t = gojq.Term{Type: gojq.TermTypeQuery, Query: checked, SuffixList: t.SuffixList}
}

func guardArguments(f *gojq.Func) {
	if len(f.Args) == 0 {
		return
	}
	first, last := f.Args[0], len(f.Args)-1
	switch f.Name {
	case "setpath":
		f.Args[0] = pipe(first, callTo("%indexes"))
	case "pick":
		f.Args[0] = guardedPaths(first)
	case "fromstream":
		f.Args[0] = pipe(first, callTo("%event"))
	case "join":
		f.Args[0] = callTo("%joiner", first)
	case "split":
		f.Args[0] = callTo("%splitter", first)
	case "add":
		collected := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeArray, Array: &gojq.Array{Query: first}}}
		f.Args[0] = pipe(collected, pipe(callTo("%fits"), mustParse(".[]")))
	case "INDEX":
		f.Args[last] = pipe(f.Args[last], callTo("%fits"))
	}
}

// guardInterpolation rewrites "\(v)" as "\(v | %fits)".
func guardInterpolation(s *gojq.String) {
	for _, part := range s.Queries {
		if part.Term.Query != nil {
			part.Term.Query = pipe(part.Term.Query, callTo("%fits"))
		}
	}
}

func callTo(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: left, Op: gojq.OpPipe, Right: right}
}

func mustParse(source string) *gojq.Query {
	query, err := gojq.Parse(source)
	if err != nil {
		panic(err)
	}
	return query
}
