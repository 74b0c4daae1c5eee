package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/peterbourgon/ff/v4"
)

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

func (f Flag) takesValue() bool { return f.Placeholder != "" }

// isNamed reports whether name, such as "--output" or "-o", is this flag.
func (f Flag) isNamed(name string) bool {
	return name == "--"+f.Long || (f.Short != "" && name == "-"+f.Short)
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
	value := initial
	f.Func(spec, usage, func(text string) (err error) {
		value, err = parse(text)
		return err
	})
	return &value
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
			name = strings.TrimSpace(name)
			if name != "" {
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
	return declare(f, spec, usage, initial, ParseDuration)
}

// ParseOffset reads a duration that may also be zero or negative.
func ParseOffset(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = parseSecondsDaysOrWeeks(text)
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration, such as 40d, 90m or -2h", text)
	}
	return d, nil
}

// ParseDuration reads a positive duration.
func ParseDuration(text string) (time.Duration, error) {
	d, err := ParseOffset(text)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a positive duration, such as 500ms, 30s or 7d", text)
	}
	return d, nil
}

// parseSecondsDaysOrWeeks reads what time.ParseDuration does not: 30, 7d and 2w.
func parseSecondsDaysOrWeeks(text string) (time.Duration, error) {
	number := text
	unit := time.Second
	if days, ok := strings.CutSuffix(text, "d"); ok {
		number = days
		unit = 24 * time.Hour
	} else if weeks, ok := strings.CutSuffix(text, "w"); ok {
		number = weeks
		unit = 7 * 24 * time.Hour
	}
	n, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, err
	}
	nanoseconds := n * float64(unit)
	if math.IsNaN(nanoseconds) || math.Abs(nanoseconds) >= math.MaxInt64 {
		return 0, strconv.ErrRange
	}
	return time.Duration(nanoseconds), nil
}

// Given reports whether a flag was on the command line.
func (f *Flags) Given(long string) bool {
	flag, ok := f.set.GetFlag(long)
	return ok && flag.IsSet()
}
