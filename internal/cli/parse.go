package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/term"
)

var errHelp = errors.New("help was asked for")

func isHelpFlag(arg string) bool { return arg == "-h" || arg == "--help" || arg == "-help" }

// parse splits args into flags, arguments and a server's command. ff gets only
// the flags, each as "--name value": it stops at the first argument, drops a
// lone "-", and lets a switch swallow the word after it.
func (f *Flags) parse(args []string) (positional, server []string, err error) {
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		server = args[dashes+1:]
		args = args[:dashes]
	}
	var flags []string
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			positional = append(positional, arg)
			continue
		}
		if isHelpFlag(arg) {
			return nil, nil, errHelp
		}
		flag, value, hasValue, err := f.lookUp(arg)
		if err != nil {
			return nil, nil, err
		}
		switch {
		case hasValue:
		case !flag.takesValue():
			value = "true"
		case len(args) == 0 || strings.HasPrefix(args[0], "--"):
			return nil, nil, fmt.Errorf("%s needs a value: --%s %s", arg, flag.Long, flag.Placeholder)
		default:
			value = args[0]
			args = args[1:]
		}
		flags = append(flags, "--"+flag.Long, value)
	}
	err = f.set.Parse(flags)
	if f.err != nil {
		err = f.err // the same error, without the words that ff adds
	}
	return positional, server, err
}

// lookUp returns the flag that arg names, and the value if arg has one, as in --jobs=4 or -j4.
func (f *Flags) lookUp(arg string) (_ Flag, value string, hasValue bool, err error) {
	name, value, hasValue := strings.Cut(arg, "=")
	for _, flag := range f.list {
		if flag.isNamed(name) {
			return flag, value, hasValue, nil
		}
		isShortNumberFlag := flag.Short != "" && flag.Placeholder == "N"
		if isShortNumberFlag && strings.TrimRight(arg, "0123456789") == "-"+flag.Short {
			return flag, arg[2:], true, nil
		}
	}
	return Flag{}, "", false, f.unknownFlag(name)
}

func (f *Flags) unknownFlag(name string) error {
	var names []string
	for _, flag := range f.list {
		names = append(names, "--"+flag.Long)
	}
	err := fmt.Errorf("%s has no flag %s", f.set.GetName(), name)
	if near := Nearest(name, names); near != "" {
		return term.Hint(err, "did you mean %s?", near)
	}
	return term.Hint(err, "%s help %s lists its flags", Program, f.set.GetName())
}
