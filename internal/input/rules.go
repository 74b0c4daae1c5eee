package input

import (
	"errors"
	"fmt"

	"github.com/mcptape/mcptape/tape"
)

// ReadRules gives add each rule line of a file, which may be a whole tape.
func ReadRules(path string, add func(tape.Rule) error) error {
	f, err := (&Input{Strict: true}).Open(Source{Name: path, Path: path})
	if err != nil {
		return err
	}
	defer f.Close()
	found := false
	err = f.Lines(func(line *tape.Line) error {
		if line.Rule == nil {
			return nil
		}
		found = true
		if err := add(*line.Rule); err != nil {
			return &tape.Error{File: path, Line: line.Number, Err: err}
		}
		return nil
	})
	if !found && (err == nil || isPlainNotTape(err)) {
		return fmt.Errorf(`%s has no rule; a rule is a line such as {"ignore":".result.time"}`, path)
	}
	return err
}

// isPlainNotTape reports whether err says only that a file is not a tape. An error that
// also says why, such as a wrong encoding, helps the user more than "has no rule".
func isPlainNotTape(err error) bool {
	fileErr, ok := errors.AsType[*tape.Error](err)
	return ok && fileErr.Err == tape.ErrNotTape //nolint:errorlint // a wrapped ErrNotTape must not match
}
