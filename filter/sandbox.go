package filter

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/itchyny/gojq"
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
	guard(reflect.ValueOf(query), nil)
	query.FuncDefs = append(mustParse(dateFunctions).FuncDefs, query.FuncDefs...)
	code, err := gojq.Compile(query, append(sizeChecks(), gojq.WithFunction("_seconds", 0, 0, unixSeconds))...)
	return &program{code}, err
}

// dateFunctions accept a fraction of a second, which .time has and jq's own functions refuse.
// The first definition falls back on jq's own fromdateiso8601.
const dateFunctions = `
	def fromdate: _seconds // fromdateiso8601;
	def fromdateiso8601: fromdate;
	.`

// unixSeconds returns the seconds since 1970 of an RFC 3339 time, or nil for any other value.
func unixSeconds(v any, _ []any) any {
	text, _ := v.(string)
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil
	}
	return float64(at.Unix()) + float64(at.Nanosecond())/1e9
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
		case failed && !errorFits(err):
			return nil, errTooBig
		case failed:
			return nil, err
		case !fits(v, &budget, 0):
			return nil, errTooBig
		}
		outputs = append(outputs, v)
	}
}
