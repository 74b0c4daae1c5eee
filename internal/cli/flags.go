package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/peterbourgon/ff/v4"

	"github.com/mcptape/mcptape/internal/term"
)

var errHelp = errors.New("help was asked for")

// Flags declares the flags of one command. Each is given by a spec such as
// "json", "dir DIR" or "o,output FILE": a flag without a placeholder takes no value.
type Flags struct {
	set  *ff.FlagSet
	list []Flag
	err  error // from the first value that was refused
}

// A Flag describes one flag, for help and completion.
type Flag struct {
	Short, Long, Placeholder, Usage string
}

func newFlags(command string) *Flags { return &Flags{set: ff.NewFlagSet(command)} }

// Func declares a flag that calls set with each of its values.
func (f *Flags) Func(spec, usage string, set func(string) error) {
	names, placeholder, _ := strings.Cut(spec, " ")
	flag := Flag{Long: names, Placeholder: placeholder, Usage: usage}
	if short, long, ok := strings.Cut(names, ","); ok {
		flag.Short, flag.Long = short, long
	}
	f.list = append(f.list, flag)
	f.set.FuncLong(flag.Long, func(value string) error {
		if err := set(value); err != nil {
			f.err = fmt.Errorf("--%s: %w", flag.Long, err)
		}
		return f.err
	}, usage)
}

func declare[T any](f *Flags, spec, usage string, initial T, parse func(string) (T, error)) *T {
	f.Func(spec, usage, func(text string) (err error) {
		initial, err = parse(text)
		return err
	})
	return &initial
}

// Value declares a flag whose value parse reads.
func Value[T any](f *Flags, spec, usage string, parse func(string) (T, error)) *T {
	var zero T
	return declare(f, spec, usage, zero, parse)
}

// List declares a flag that may be repeated.
func List[T any](f *Flags, spec, usage string, parse func(string) (T, error)) *[]T {
	var list []T
	f.Func(spec, usage, func(text string) error {
		item, err := parse(text)
		list = append(list, item)
		return err
	})
	return &list
}

// Bool declares a switch.
func (f *Flags) Bool(spec, usage string) *bool {
	return Value(f, spec, usage, func(text string) (bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return false, fmt.Errorf("takes no value, but got %q", text)
		}
		return on, nil
	})
}

func nonEmpty(text string) (string, error) {
	if text == "" {
		return "", errors.New("the value is empty")
	}
	return text, nil
}

// String declares a flag with a text value, which must not be empty.
func (f *Flags) String(spec, usage string) *string { return Value(f, spec, usage, nonEmpty) }

// Strings declares a text flag that may be repeated.
func (f *Flags) Strings(spec, usage string) *[]string { return List(f, spec, usage, nonEmpty) }

// Names declares a flag that may be repeated, or given a list with commas.
func (f *Flags) Names(spec, usage string) *[]string {
	var names []string
	f.Func(spec, usage, func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
		_, err := nonEmpty(text)
		return err
	})
	return &names
}

// Choice declares a flag that takes one of choices, and defaults to the first.
func (f *Flags) Choice(name, usage string, choices ...string) *string {
	return declare(f, name+" "+strings.Join(choices, "|"), usage, choices[0], func(text string) (string, error) {
		return text, OneOf(text, choices)
	})
}

// OneOf returns an error that lists choices, unless text is one of them.
func OneOf(text string, choices []string) error {
	if slices.Contains(choices, text) {
		return nil
	}
	return fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", "))
}

// Int declares a flag with a whole number of at least minimum.
func (f *Flags) Int(spec, usage string, initial, minimum int) *int {
	return declare(f, spec, usage, initial, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < minimum {
			return 0, fmt.Errorf("%q is not a whole number from %d up", text, minimum)
		}
		return n, nil
	})
}

// Duration declares a flag such as 500ms, 2m or 30d. A bare number is seconds.
func (f *Flags) Duration(spec, usage string, initial time.Duration) *time.Duration {
	return declare(f, spec, usage, initial, parseDuration)
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	for suffix, unit := range map[string]time.Duration{"": time.Second, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour} {
		number, hasSuffix := strings.CutSuffix(text, suffix)
		if n, numberErr := strconv.ParseFloat(number, 64); hasSuffix && numberErr == nil && math.Abs(n)*float64(unit) < math.MaxInt64 {
			d, err = time.Duration(n*float64(unit)), nil
		}
	}
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a positive duration, such as 500ms, 30s or 7d", text)
	}
	return d, nil
}

// Given reports whether a flag was on the command line.
func (f *Flags) Given(long string) bool {
	flag, ok := f.set.GetFlag(long)
	return ok && flag.IsSet()
}

// parse splits args into flags, arguments and a server's command. ff gets only
// the flags, each as "--name value": it stops at the first argument, drops a
// lone "-", and lets a switch swallow the word after it.
func (f *Flags) parse(args []string) (positional, server []string, err error) {
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		args, server = args[:dashes], args[dashes+1:]
	}
	var flags []string
	for len(args) > 0 {
		arg := args[0]
		if args = args[1:]; len(arg) < 2 || arg[0] != '-' {
			positional = append(positional, arg)
			continue
		}
		if isHelpFlag(arg) {
			return nil, nil, errHelp
		}
		flag, value, hasValue, err := f.lookUp(arg)
		switch {
		case err != nil:
			return nil, nil, err
		case hasValue:
		case flag.Placeholder == "":
			value = "true"
		case len(args) == 0 || strings.HasPrefix(args[0], "--"):
			return nil, nil, fmt.Errorf("%s needs a value: --%s %s", arg, flag.Long, flag.Placeholder)
		default:
			value, args = args[0], args[1:]
		}
		flags = append(flags, "--"+flag.Long, value)
	}
	if err = f.set.Parse(flags); f.err != nil {
		err = f.err
	}
	return positional, server, err
}

func (f *Flags) lookUp(arg string) (_ Flag, value string, hasValue bool, err error) {
	name, value, hasValue := strings.Cut(arg, "=")
	var names []string
	for _, flag := range f.list {
		switch {
		case name == "--"+flag.Long, flag.Short != "" && name == "-"+flag.Short:
			return flag, value, hasValue, nil
		case flag.Short != "" && flag.Placeholder == "N" && strings.TrimRight(arg, "0123456789") == "-"+flag.Short:
			return flag, arg[2:], true, nil
		}
		names = append(names, "--"+flag.Long)
	}
	err = fmt.Errorf("%s has no flag %s", f.set.GetName(), name)
	if near := Nearest(name, names); near != "" {
		return Flag{}, "", false, term.Hint(err, "did you mean %s?", near)
	}
	return Flag{}, "", false, term.Hint(err, "%s help %s lists its flags", Program, f.set.GetName())
}

func isHelpFlag(arg string) bool { return arg == "-h" || arg == "--help" || arg == "-help" }

// Nearest returns the candidate that typed is most likely a slip for, or "".
func Nearest(typed string, candidates []string) (nearest string) {
	best := min(3, (len(strings.TrimLeft(typed, "-"))+2)/2)
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(strings.ToLower(typed), candidate)
		if len(typed) >= 3 && strings.HasPrefix(candidate, typed) {
			distance = 1
		}
		if distance < best {
			nearest, best = candidate, distance
		}
	}
	return nearest
}
