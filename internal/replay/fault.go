package replay

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

type faultKind string

const (
	faultError     faultKind = "error"
	faultToolError faultKind = "tool-error"
	faultDelay     faultKind = "delay"
	faultHang      faultKind = "hang"
	faultCrash     faultKind = "crash"
	faultStatus    faultKind = "status"
)

const faultHint = `a fault is written 'KIND[,times=N] if EXPR', as in 'error=down,times=1 if .name == "pay"'`

// A Fault makes some calls go wrong. It counts them, so the servers of one test share it.
type Fault struct {
	text    string
	kind    faultKind
	message string
	delay   time.Duration
	status  int
	times   int // 0 for no limit
	when    *filter.Expr

	mu     sync.Mutex
	struck int
	missed error // why it did not strike a call that it may have been meant for
}

// ParseFault reads 'KIND[,times=N] if EXPR'.
func ParseFault(text string, parseDuration func(string) (time.Duration, error)) (*Fault, error) {
	f := &Fault{text: text}
	effect, err := f.parseCondition(text)
	if err == nil {
		err = f.parseEffect(effect, parseDuration)
	}
	if err != nil {
		return nil, term.Hint(err, faultHint)
	}
	return f, nil
}

// parseCondition returns the text before the condition. A message may have the word "if" too, and so may an expression.
func (f *Fault) parseCondition(text string) (effect string, err error) {
	const separator = " if "
	for at := range text {
		condition, isSeparator := strings.CutPrefix(text[at:], separator)
		if !isSeparator || strings.TrimSpace(condition) == "" {
			continue
		}
		f.when, err = filter.Compile(condition)
		if err == nil {
			return strings.TrimSpace(text[:at]), nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("%q has no condition", text))
}

func (f *Fault) parseEffect(effect string, parseDuration func(string) (time.Duration, error)) (err error) {
	if at := strings.LastIndex(effect, ","); at >= 0 {
		count, isTimes := strings.CutPrefix(strings.TrimSpace(effect[at+1:]), "times=")
		if isTimes {
			effect = strings.TrimSpace(effect[:at])
			f.times, err = strconv.Atoi(count)
		}
		if isTimes && (err != nil || f.times < 1) {
			return fmt.Errorf("times takes a whole number from 1 up, not %q", count)
		}
	}
	kind, value, hasValue := strings.Cut(effect, "=")
	f.kind = faultKind(kind)
	switch f.kind {
	case faultError, faultToolError:
		f.message = value
		if value == "" {
			return fmt.Errorf("%s needs a message, as in %[1]s=down", kind)
		}
	case faultDelay:
		f.delay, err = parseDuration(value)
	case faultStatus:
		f.status, err = strconv.Atoi(value)
		if err != nil || f.status < 400 || f.status > 599 {
			return fmt.Errorf("status takes an HTTP status from 400 to 599, not %q", value)
		}
	case faultHang, faultCrash:
		if hasValue {
			return fmt.Errorf("%s takes no value", kind)
		}
	default:
		return fmt.Errorf("%q is not one of error, tool-error, delay, hang, crash, status", kind)
	}
	return err
}

func (f *Fault) String() string { return f.text }

// NeedsHTTP reports whether the fault has no meaning over stdio.
func (f *Fault) NeedsHTTP() bool { return f.kind == faultStatus }

// Struck returns how many calls the fault has struck.
func (f *Fault) Struck() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.struck
}

// WhyIdle says why a fault may never have struck.
func (f *Fault) WhyIdle() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.missed == nil {
		return "no call matched it"
	}
	return f.missed.Error()
}

// strikes reports whether the fault applies to a call, and then counts that.
// An expression is written for calls of one shape, so where it fails it does not match.
func (f *Fault) strikes(call *tape.Call, overHTTP bool) bool {
	matches, err := f.when.Match(call)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case err != nil && call.Method == mcp.CallTool:
		f.missed = cmp.Or(f.missed, fmt.Errorf("no call matched it, and on %s it failed: %w", call.Label, err))
	case !matches, f.times > 0 && f.struck == f.times:
	case f.NeedsHTTP() && !overHTTP:
		f.missed = errors.New("the calls that matched it went over stdio, which has no status")
	case f.kind == faultToolError && call.Method != mcp.CallTool:
		f.missed = errors.New("the calls that matched it were not tool calls")
	default:
		f.struck++
		return true
	}
	return false
}
