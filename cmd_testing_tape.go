package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/agent"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// recordVariable gives --record to all the tests of a runner.
const recordVariable = "MCPTAPE_RECORD"

var recordChoices = []string{"once", "new", "all"}

// A testTape is the file that test reads and writes.
type testTape struct {
	env    *cli.Env
	dir    func() (tape.Dir, error)
	source input.Source
	// read is the tape as it was read, or nil.
	read *input.Tape
}

// prepare reads the tape, and decides whether to record.
func (t *testTape) prepare(options *agent.Options, recording string) error {
	if err := cli.OneOf(recording, recordChoices); err != nil {
		return fmt.Errorf("$%s: %w", recordVariable, err)
	}
	options.Name = t.env.Args[0]
	if err := t.load(options.Name, recording); err != nil {
		return err
	}
	options.Old = t.read
	switch {
	case t.read == nil && recording == "once" && isCI():
		return term.Hint(fmt.Errorf("%s has not been recorded, and with $CI set no real server starts", options.Name),
			"run the test outside CI and commit the tape, or give --record all")
	case t.read == nil || recording == "all":
		options.Mode = agent.Recording
	case recording == "new":
		options.Mode = agent.Extending
	default:
		options.Mode = agent.Replaying
		return nil
	}
	if options.Mode == agent.Recording && len(options.Replay.Faults) > 0 {
		return term.Hint(fmt.Errorf("a fault needs a tape to replay, but %s is to be recorded", options.Name),
			"record it without --fault first")
	}
	if fsutil.IsStream(t.source.Path) {
		return fmt.Errorf("%s is not a file that can be written", options.Name)
	}
	if options.Mode == agent.Extending && !report.IsStable(t.read.Lines) {
		if err := t.stabilize(options); err != nil {
			return err
		}
	}
	return checkReplaceable(t.source.Path)
}

func isCI() bool {
	return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(os.Getenv("CI")))
}

// load reads the tape, unless it is missing or empty. One in the tape directory can be replayed by its name.
func (t *testTape) load(ref, recording string) (err error) {
	in := &input.Input{Dir: t.dir, Strict: recording != "all", Warn: t.env.Warn}
	t.source = input.Source{Name: ref, Path: ref}
	isName := !fsutil.Exists(ref) && !strings.ContainsAny(ref, `./\`) && in.IsTape(ref)
	switch {
	case ref == input.Stdin:
		return errors.New("test needs a file for its tape, since stdin is the command's")
	case isName && recording != "once":
		return term.Hint(fmt.Errorf("%s is in the tape directory, where tapes are not rewritten", ref),
			"mcptape export %s --stable -o FILE makes a file of it", ref)
	case isName || input.IsFolder(ref):
		t.source, err = oneTape(in, []string{ref})
	case !fsutil.Exists(ref) || (!fsutil.IsStream(ref) && tape.Entry{Path: ref}.Empty()):
		return nil
	}
	if err != nil {
		return err
	}
	t.read, err = in.Load(t.source)
	if recording == "all" && !input.IsNotTape(err) {
		return nil // only its rules are wanted, as far as they can be read
	}
	return err
}

// stabilize makes the old tape one that stable lines can be added to.
func (t *testTape) stabilize(options *agent.Options) error {
	lines, err := agent.Stabilize(t.read.Lines)
	if err != nil {
		return err
	}
	var stable bytes.Buffer
	if err := writeLines(&stable, lines, false); err != nil {
		return err
	}
	options.Old, err = new(input.Input).Load(input.Source{Name: t.source.Name, Held: new(stable.Bytes())})
	return err
}

// save writes what the test has recorded. A recording that is not written goes to the tape directory.
func (t *testTape) save(test *agent.Test, verdict *agent.Report) error {
	if test.Mode == agent.Replaying {
		return nil
	}
	lines, err := test.NewTape(verdict)
	if err == nil && lines != nil {
		err = writeTo(t.env, t.source.Path, func(out io.Writer) error {
			if test.Mode == agent.Extending && t.hasChanged() {
				return fmt.Errorf("%s was changed during the test, so nothing is added to it", t.source.Name)
			}
			return writeLines(out, lines, false)
		})
	}
	switch {
	case err != nil:
		t.env.Warnf("%s", t.keepRun(test))
	case lines == nil && !verdict.Passed && len(test.Servers()) > 0:
		verdict.Notes = append(verdict.Notes, t.keepRun(test))
	}
	return err
}

func (t *testTape) hasChanged() bool {
	now, _ := new(input.Input).Load(t.source)
	return !slices.EqualFunc(now.Lines, t.read.Lines, func(a, b *tape.Line) bool { return bytes.Equal(a.Raw, b.Raw) })
}

// keepRun saves the run in the tape directory, and says where it is.
func (t *testTape) keepRun(test *agent.Test) string {
	made, err := test.Made()
	spare := &record.Sink{Dir: t.dir, Name: "test"}
	if err == nil {
		err = saveSpare(spare, made.Lines)
	}
	if err != nil {
		return fmt.Sprintf("cannot save this run: %v", err)
	}
	return fmt.Sprintf("this run is in the tape directory; mcptape show %s shows it", spare.ID)
}
