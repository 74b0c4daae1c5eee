package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// A scriptRun is one run of record --script.
type scriptRun struct {
	*recording
	in    *input.Input
	ref   string
	rules *compare.Settings
	// hasName means that --name was given, which wins over the old tape's name.
	hasName bool
}

func (s *scriptRun) run() error {
	play := s.play
	if s.sink.Path != "" && s.sink.Path != input.Stdin {
		play = s.playIntoFile
	}
	complete, err := play()
	if err == nil && !complete {
		return cli.Finding
	}
	return err
}

// play records the script into the sink, and reports whether every call was answered.
func (s *scriptRun) play() (complete bool, err error) {
	s.in.Strict = true
	s.in.Idle = nil
	source, err := oneTape(s.in, []string{s.ref})
	if err != nil {
		return false, err
	}
	f, err := s.in.Open(source)
	if err != nil {
		return false, err
	}
	defer f.Close()
	script, err := drive.ReadScript(f)
	if err != nil {
		return false, err
	}
	if err := s.sink.Open(); err != nil {
		return false, err
	}
	defer s.sink.Close()
	ctx, stop := context.WithCancelCause(untilStopped())
	defer stop(nil)
	rec := record.New(&s.sink, s.sink.ID, s.newRedactor(), stop)
	player := s.live.player(s.env, s.rules)
	player.Target.Stderr = s.env.Stderr
	var session *record.Session
	player.Hide = func(text string) string { return session.Redact(text) }
	complete, playErr := player.Record(ctx, script, func() func(*tape.Line) {
		session = rec.Open(s.header)
		return session.Copy
	})
	if err := cmp.Or(rec.Err(), playErr, script.Err(), interruption()); err != nil {
		return false, err
	}
	s.sink.SayWhere()
	return complete, nil
}

// playIntoFile locks the file before anything is read, since the script may be that very file.
func (s *scriptRun) playIntoFile() (complete bool, err error) {
	path := s.sink.Path
	file, err := replaceFile(path)
	if err != nil {
		return false, err
	}
	defer file.Discard()
	if err := file.Start(); err != nil {
		return false, err
	}
	var old *input.Tape
	if file.HasOld() {
		old = s.loadOldTape()
	}
	var recorded bytes.Buffer
	s.sink.Out = file
	if old != nil {
		s.sink.Out = &recorded
	}
	complete, err = s.play()
	if err != nil {
		return false, err
	}
	if old != nil {
		if err := s.writeSuccessor(file, old, recorded.Bytes(), complete); err != nil {
			return false, err
		}
	}
	return complete, file.Commit()
}

// loadOldTape returns what can be read of the output file, or nil if it has no call and is not the script.
func (s *scriptRun) loadOldTape() *input.Tape {
	path := s.sink.Path
	in := &input.Input{}
	if !fsutil.IsSameFile(s.ref, path) { // a conflict in the script is an error
		in.Warn = input.OnlyConflicts(s.env.Warn)
	}
	old, _ := in.Load(input.Source{Name: path, Path: path})
	if len(old.Working()) == 0 && !fsutil.IsSameFile(s.ref, path) {
		return nil
	}
	return old
}

// isStable tells a stable tape from a script, which has no times either.
func isStable(t *input.Tape) bool { return len(t.Working()) > 0 && report.IsStable(t.Lines) }

// writeSuccessor writes the tape that takes old's place to out, or returns an error if old must stay.
func (s *scriptRun) writeSuccessor(out io.Writer, old *input.Tape, recorded []byte, complete bool) error {
	fresh, err := (&input.Input{Stdin: bytes.NewReader(recorded)}).Load(input.Source{Name: "the new tape"})
	if err != nil {
		return err
	}
	again := drive.NewRerecording(old, fresh)
	lines := fresh.Lines
	if again.SharesCalls() || isStable(old) {
		lines = again.Lines(!s.hasName)
	}
	if refusal := again.Refusal(); refusal != nil {
		s.keepOld(old, refusal, lines)
		return cli.Exit(2)
	}
	if !complete {
		s.keepOld(old, errors.New("the run was cut short"), lines)
		return cli.Finding
	}
	s.warnOfLosses(old, again)
	return writeLines(out, lines, isStable(old))
}

// keepOld says why the old tape stays. The new run shows what went wrong, so it goes to the tape directory.
func (s *scriptRun) keepOld(old *input.Tape, why error, lines []*tape.Line) {
	s.env.Warnf("%s is kept as it was: %v", old.Name, why)
	spare := &record.Sink{ID: s.sink.ID, Dir: s.sink.Dir, Name: s.sink.Name}
	if err := saveSpare(spare, lines); err != nil {
		s.env.Warnf("cannot save this run: %v", err)
		return
	}
	export := "export"
	if isStable(old) {
		export = "export --stable"
	}
	s.env.Warn(term.Hint(fmt.Errorf("this run is in the tape directory, with the id %s", spare.ID),
		"mcptape show %s shows it, and mcptape %s %[1]s -o %[3]s keeps it after all", spare.ID, export, old.Name))
}

// saveSpare writes a run that does not replace its tape to the tape directory.
func saveSpare(spare *record.Sink, lines []*tape.Line) error {
	defer spare.Close()
	if err := spare.Open(); err != nil {
		return err
	}
	return writeLines(spare, lines, false)
}

func (s *scriptRun) warnOfLosses(old *input.Tape, again *drive.Rerecording) {
	for _, call := range again.BecameErrors() {
		why := term.Clip(cmp.Or(mcp.ErrorText(call.Result, call.Error), string(call.Error)), 200)
		s.env.Warnf("%s: call %d, %s, has become an error: %s", old.Name, call.N, call.Label, why)
	}
	if dropped := again.Dropped(); len(dropped) > 0 {
		s.env.Warnf("%s: the new tape lacks %s of the old one, such as %s",
			old.Name, term.Count(len(dropped), "call"), dropped[0].Label)
	}
	if unhidden := again.Unhidden(); len(unhidden) > 0 {
		err := fmt.Errorf("%s: the new tape hides fewer secrets in the results of %s, such as %s",
			old.Name, term.Count(len(unhidden), "call"), unhidden[0].Label)
		s.env.Warn(term.Hint(err, "if the old tape was made with flags such as --key, give them to mcptape redact -i"))
	}
}

func writeLines(out io.Writer, lines []*tape.Line, stable bool) error {
	return writeTape(out, stable, func(write func(*tape.Line) error) error {
		for _, line := range lines {
			if err := write(line); err != nil {
				return err
			}
		}
		return nil
	})
}
