package vary

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// A path leads from a call to the values of a rule. It passes through JSON text as if that were opened up.
// Each step is spelled as in jq: `.key`, `["other key"]`, or one of the constants.
type path []string

const (
	everyMember = "[]"
	everyKey    = " | keys"
	inBase64    = " | @base64d"
)

var (
	plainKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })
	pathStep = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?: \| keys| \| @base64d|(?: \| )?(?:\.[A-Za-z_]\w*|\.?\[("(?:[^"\\]|\\.)*")?\]))`)
	})
)

func keyStep(key string) string {
	if plainKey().MatchString(key) {
		return "." + key
	}
	return "[" + string(rawjson.Quote(key)) + "]"
}

func (p path) with(step string) path { return append(slices.Clip(p), step) }

func (p path) String() string {
	var out strings.Builder
	for i, step := range p {
		if i > 0 && p[i-1] == inBase64 && !strings.HasPrefix(step, " | ") {
			step = " | ." + strings.TrimPrefix(step, ".")
		}
		out.WriteString(step)
	}
	return out.String()
}

func parsePath(text string) (path, error) {
	var steps path
	for rest := text; rest != "" || steps == nil; {
		match := pathStep().FindStringSubmatch(rest)
		if match == nil || (match[1] != "" && rawjson.Check([]byte(match[1])) != nil) {
			return nil, fmt.Errorf("path: %q is not made of keys and [], like .result.rows[].id; nth picks among the values", text)
		}
		rest = rest[len(match[0]):]
		step := match[0]
		switch {
		case match[1] != "":
			steps = append(steps, keyStep(rawjson.String([]byte(match[1]))))
		case strings.HasSuffix(step, everyMember):
			steps = append(steps, everyMember)
		case step == everyKey || step == inBase64:
			steps = append(steps, step)
		default:
			steps = append(steps, strings.TrimPrefix(step, " | "))
		}
	}
	if !slices.Contains([]string{".result", ".error", ".params"}, steps[0]) {
		return nil, fmt.Errorf("path: %q must start with .result, .error or .params", text)
	}
	return steps, nil
}
