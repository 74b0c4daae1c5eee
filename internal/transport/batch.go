package transport

import (
	"errors"
	"strings"
)

// batchCommandLine quotes for cmd.exe, whose rules are not those of other programs.
func batchCommandLine(path string, args []string) (string, error) {
	line := `"` + path + `"`
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", errors.New("an argument of a batch file cannot hold a line break")
		}
		line += " " + quoteForBatch(arg)
	}
	return line, nil
}

func quoteForBatch(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\"%&|<>^()!,;=") {
		return arg
	}
	quoted, backslashes := `"`, 0
	for _, r := range arg {
		switch r {
		case '"':
			quoted += strings.Repeat(`\`, backslashes) + `""`
		case '%':
			// An empty slice of a variable keeps %NAME% from being expanded.
			quoted += `%%cd:~,%`
		default:
			quoted += string(r)
		}
		if r == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	return quoted + strings.Repeat(`\`, backslashes) + `"`
}
