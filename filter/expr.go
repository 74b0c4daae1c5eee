// Package filter applies jq expressions to calls: to select them, to edit them,
// and as the ignore, normalize and carry rules of a comparison.
//
// An expression sees a call as [tape.Call.MarshalJSON] writes it. It sees no
// files and no environment, and is stopped if it takes too much time or memory.
package filter

import (
	"errors"
	"fmt"
	"sync"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// An Expr is a compiled jq expression. It is safe for concurrent use.
type Expr struct {
	source  string
	program *program
	reach   fieldSet
	// editedPlace is the assignedPath of the expression. It is a pointer, since an Expr must stay comparable.
	editedPlace *func() *Expr
}

// Compile compiles a jq expression.
func Compile(source string) (*Expr, error) { return compile(source, false) }

// CompilePath compiles an expression for [Expr.Paths].
func CompilePath(source string) (*Expr, error) { return compile(source, true) }

func compile(source string, asPath bool) (*Expr, error) {
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("bad expression `%s`: %w", source, err)
	}
	e := &Expr{source: source, reach: reach(query)}
	e.editedPlace = new(sync.OnceValue(func() *Expr { return assignedPath(source) }))
	if asPath {
		query = callTo("path", query)
	}
	e.program, err = compileProgram(query)
	if err != nil {
		return nil, fmt.Errorf("bad expression `%s`: %w", source, err)
	}
	return e, nil
}

func (e *Expr) String() string { return e.source }

// Match reports whether any output for call is neither false nor null.
func (e *Expr) Match(call *tape.Call) (bool, error) {
	outputs, err := e.Values(call)
	return anyTrue(outputs), err
}

// MatchJSON is Match for any JSON value.
func (e *Expr) MatchJSON(raw []byte) (bool, error) {
	outputs, err := e.run(rawjson.Decode(raw), len(raw))
	return anyTrue(outputs), err
}

func anyTrue(outputs []any) bool {
	for _, v := range outputs {
		if v != nil && v != false {
			return true
		}
	}
	return false
}

// Values returns the outputs for call. If the expression fails on the call as
// it is, it is tried again with the JSON inside strings decoded, so that .text.id works.
func (e *Expr) Values(call *tape.Call) ([]any, error) {
	outputs, _, err := e.plainFirst(valueOf(call, e.reach), sizeOf(call))
	return outputs, err
}

// Paths returns the paths into call that an expression from CompilePath names,
// as keys and indexes. They may lead into JSON text, and need not exist.
func (e *Expr) Paths(call *tape.Call) ([][]any, error) {
	return e.paths(newSubject(valueOf(call, allFields), sizeOf(call)))
}

func (e *Expr) paths(s subject) ([][]any, error) {
	outputs, _, err := e.openedFirst(s)
	var paths [][]any
	for _, output := range outputs {
		if path, ok := output.([]any); ok {
			paths = append(paths, resolveIndexes(path, s.opened))
		}
	}
	return paths, onlyLimitError(err)
}

// resolveIndexes turns jq's indexes, which may be negative or of any numeric type, into plain ints.
func resolveIndexes(path []any, value any) []any {
	resolved := make([]any, len(path))
	for i, step := range path {
		array, _ := value.([]any)
		object, _ := value.(map[string]any)
		if key, ok := step.(string); ok {
			resolved[i] = key
			value = object[key]
			continue
		}
		index, ok := rawjson.Int(rawjson.Encode(step))
		if !ok {
			continue
		}
		if index < 0 {
			index += len(array)
		}
		resolved[i] = index
		value = nil
		if index >= 0 && index < len(array) {
			value = array[index]
		}
	}
	return resolved
}

func (e *Expr) run(input any, size int) ([]any, error) {
	outputs, err := e.program.run(input, size)
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", e.source, err)
	}
	return outputs, nil
}

// plainFirst runs the expression on value. If that fails, it tries again with
// the JSON inside strings decoded, and reports that as opened.
func (e *Expr) plainFirst(value any, size int) (outputs []any, opened bool, err error) {
	outputs, err = e.run(value, size)
	if err == nil || errors.Is(err, ErrLimit) {
		return outputs, false, err
	}
	if inside, hasText := rawjson.Open(value); hasText {
		if outputs, openedErr := e.run(inside, size); openedErr == nil {
			return outputs, true, nil
		}
	}
	return nil, false, err
}

// A subject is a call that is decoded once for any number of rules.
type subject struct {
	plain map[string]any
	// opened is plain with the JSON inside strings decoded, and hasText says whether there was any.
	opened  any
	hasText bool
	size    int
}

func newSubject(value map[string]any, size int) subject {
	opened, hasText := rawjson.Open(value)
	return subject{plain: value, opened: opened, hasText: hasText, size: size}
}

// openedFirst is plainFirst in the other order. Rules use it, so that .. and walk reach into JSON text.
func (e *Expr) openedFirst(s subject) (outputs []any, opened bool, err error) {
	if s.hasText {
		outputs, err = e.run(s.opened, s.size)
		if err == nil || errors.Is(err, ErrLimit) {
			return outputs, true, err
		}
	}
	outputs, err = e.run(s.plain, s.size)
	return outputs, false, err
}

// onlyLimitError drops any error but ErrLimit. A rule is written for calls of one
// shape, and is expected to fail on the others.
func onlyLimitError(err error) error {
	if errors.Is(err, ErrLimit) {
		return err
	}
	return nil
}
