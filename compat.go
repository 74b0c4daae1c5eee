package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptape/mcptape/internal/term"
)

// rewriteOlderSpellings takes the command lines of RelayOrb and mcp-blackbox. docs/migrating.md lists them.
func rewriteOlderSpellings(args []string) ([]string, error) {
	own, server := args, []string(nil)
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		own, server = args[:dashes], args[dashes:]
	}
	if len(args) == 1 && (args[0] == "--version" || args[0] == "-v" || args[0] == "-V") {
		return []string{"version"}, nil
	}
	own = slices.Clone(own)
	verb := verbOf(own)
	if verb == "" && server != nil && (len(own) == 0 || strings.HasPrefix(own[0], "-")) {
		verb = "record"
		own = slices.Insert(own, 0, verb)
	}
	replayMeansCheck := verb == "replay" && len(server) > 1
	if replayMeansCheck {
		at := slices.Index(own, verb)
		own = slices.Replace(own, at, at+1, "check", "--ignore-key=_meta")
	}
	if verb == "record" {
		own = rewriteUIPort(own)
	}
	for i := 0; i < len(own); i++ {
		switch name, value, joined := strings.Cut(own[i], "="); {
		case name == "--db":
			return nil, term.Hint(errors.New("there is no database: each recording is a file in a directory"),
				"--dir DIR, or $MCPTAPE_DIR, chooses that directory")
		case name == "--out":
			own[i] = "--output" + own[i][len(name):]
		case name == "--redact" && verb == "record":
			own[i] = "--key" + own[i][len(name):]
		case name == "--keep-large" && verb == "record":
			own = slices.Delete(own, i, i+1)
			i--
		case name == "--timeout" && replayMeansCheck && joined:
			own[i] = name + "=" + inMilliseconds(value)
		case name == "--timeout" && replayMeansCheck && i+1 < len(own):
			own[i+1] = inMilliseconds(own[i+1])
		}
	}
	return append(own, server...), nil
}

// rewriteUIPort turns --ui PORT and --ui=PORT into --ui --port=PORT.
func rewriteUIPort(args []string) (rewritten []string) {
	for i, arg := range args {
		value, joined := strings.CutPrefix(arg, "--ui=")
		isOnOrOff := value == "1" || value == "0" // as for any switch
		switch {
		case joined && isDigits(value) && !isOnOrOff:
			rewritten = append(rewritten, "--ui", "--port="+value)
		case i > 0 && args[i-1] == "--ui" && isDigits(arg):
			rewritten = append(rewritten, "--port="+arg)
		default:
			rewritten = append(rewritten, arg)
		}
	}
	return rewritten
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// verbOf returns the first word that is a command, and not the value of --name or the like.
func verbOf(args []string) string {
	for i, arg := range args {
		isValue := i > 0 && slices.Contains([]string{"--name", "--out", "-o", "--redact", "--dir"}, args[i-1])
		if !isValue && (arg == "help" || app.Find(arg) != nil) {
			return arg
		}
	}
	return ""
}

func inMilliseconds(value string) string {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		return value + "ms"
	}
	return value
}
