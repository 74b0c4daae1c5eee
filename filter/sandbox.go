package filter

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/internal/rawjson"
)

const (
	timeLimit   = 2 * time.Second // and a second more for each megabyte of input
	memoryLimit = 192 << 20
	maxIndex    = 1 << 20
)

// ErrLimit is wrapped by the error of an expression that took too much time or memory.
var ErrLimit = errors.New("the expression was stopped")

var (
	errTooSlow = fmt.Errorf("%w: it ran past its time limit", ErrLimit)
	errTooBig  = fmt.Errorf("%w: it builds too large a value", ErrLimit)
)

// OnRunaway is called, if set, when an expression is past a limit inside one
// built-in function, where it cannot be interrupted. It should end the process.
var OnRunaway func(error)

// A program is compiled jq that may come from a stranger's tape. It runs without
// files or environment, and within limits of time and memory.
type program struct{ code *gojq.Code }

// compileProgram compiles query, and changes it.
func compileProgram(query *gojq.Query) (*program, error) {
	guard(reflect.ValueOf(query))
	code, err := gojq.Compile(query,
		gojq.WithFunction("_factors", 2, 2, checkFactors),
		gojq.WithFunction("_indexes", 0, 0, checkIndexes))
	return &program{code}, err
}

// run returns the outputs for an input of about size bytes.
func (p *program) run(input any, size int) ([]any, error) {
	w := startWatching(timeLimit + time.Duration(size)*time.Microsecond)
	defer w.stop()

	var outputs []any
	budget := memoryLimit + 32*size
	results := p.code.RunWithContext(w.ctx, input)
	for {
		v, more := results.Next()
		err, failed := v.(error)
		switch {
		case !more:
			return outputs, nil
		case w.ctx.Err() != nil:
			return nil, context.Cause(w.ctx)
		case failed:
			return nil, err
		case !fits(v, &budget, 0):
			return nil, errTooBig
		}
		outputs = append(outputs, v)
	}
}

// fits subtracts the encoded size of v from budget, and reports whether the budget
// covers it. jq values share memory, so a small value can encode to terabytes.
func fits(v any, budget *int, depth int) bool {
	*budget -= 16
	switch v := v.(type) {
	case string:
		*budget -= len(v)
	case []any:
		for _, element := range v {
			if !fits(element, budget, depth+1) {
				return false
			}
		}
	case map[string]any:
		for key, member := range v {
			*budget -= len(key)
			if !fits(member, budget, depth+1) {
				return false
			}
		}
	}
	return *budget >= 0 && depth <= 2*rawjson.MaxDepth
}
