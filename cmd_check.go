package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report/junit"
	"github.com/mcptape/mcptape/internal/term"
)

var checkCommand = &cli.Command{
	Name:        "check",
	Usage:       "[FLAGS] TAPE... -- SERVER...   or   --url URL",
	Summary:     "repeat a tape's calls on a live server, and compare the answers",
	TakesServer: true,
	Help: `Starts a fresh server for each session, sends the recorded requests, answers the
server's own requests from the tape, and reports each answer that changed.
A protocol error that the tape lacks, such as a log line on stdout, fails too.
A directory stands for the tapes in it.

The calls are really executed, by --learn at least four times, and by --update
twice if an answer changed: point check only at a server whose writes and
deletes you can afford.`,
	Examples: []string{
		"mcptape check testdata/ -- ./server",
		"mcptape check --server shop testdata/refund.jsonl -- ./shop",
		"mcptape check -q testdata/ -- ./server",
		"mcptape check --learn testdata/tickets.jsonl -- ./server",
		"mcptape check --update testdata/tickets.jsonl -- ./server",
		"mcptape check --setup 'rm -f db.json' --fill api_key=API_KEY --junit report.xml testdata/ -- ./server",
		"mcptape check --markdown testdata/ -- ./server > comment.md",
		"mcptape check --clock 40d testdata/ -- faketime -f +40d ./server",
		"mcptape check testdata/ --url http://localhost:3000/mcp",
	},
	Setup: setupCheck,
}

func setupCheck(f *cli.Flags) func(*cli.Env) error {
	learn := f.Bool("learn", "find what varies between runs, and add narrow rules to the tape")
	update := f.Bool("update", "accept the live answers, rewriting only the lines that differ")
	parallel := f.Int("j,jobs N", "check N sessions at once", 1, 1)
	quiet := f.Bool("q,quiet", "print only the failures and the summary")
	asJSON := f.Bool("json", "print the report as JSON")
	asMarkdown := f.Bool("markdown", "print the report as Markdown, for a pull request")
	junitFile := f.String("junit FILE", "also write the report as JUnit XML")
	serverName := pickServerFlag(f)
	reading, server, rules, secrets := inputFlags(f), serverFlags(f), ruleFlags(f), redactFlags(f)
	allowFlag(f, rules)
	clockFlag(f, rules)
	run := func(env *cli.Env) (*check.Report, error) {
		if *asJSON && *asMarkdown {
			return nil, errors.New("give either --json or --markdown, not both")
		}
		live, err := server(env)
		if err != nil {
			return nil, err
		}
		tapes, err := loadForCheck(reading(env), env.Args, *learn || *update)
		if err != nil {
			return nil, err
		}
		tapes, err = keepServer(tapes, *serverName)
		if err != nil {
			return nil, err
		}
		checker := &check.Checker{Player: live.player(env, rules), Redact: live.withSecrets(secrets())}
		job := check.Job{Tapes: tapes, Parallel: *parallel, Learn: *learn, Update: *update}
		return runCheck(env, checker, job, checkOutput{quiet: *quiet, json: *asJSON, markdown: *asMarkdown})
	}
	return func(env *cli.Env) error {
		report, err := run(env)
		switch {
		case *junitFile != "" && err != nil:
			_ = fsutil.WriteFile(*junitFile, junit.Error("check", err), 0o666) // the first error matters more
		case *junitFile != "":
			err = fsutil.WriteFile(*junitFile, report.JUnit(), 0o666)
		}
		if err == nil && report.Failed > 0 {
			return cli.Finding
		}
		return err
	}
}

// A checkOutput says how the report is printed.
type checkOutput struct{ quiet, json, markdown bool }

// runCheck prints each session as it ends, rewrites the tapes if the job asks for that, and prints the summary.
func runCheck(env *cli.Env, checker *check.Checker, job check.Job, output checkOutput) (*check.Report, error) {
	rewrites := job.Learn || job.Update
	out := env.Out
	if rewrites && slices.ContainsFunc(job.Tapes, func(t *input.Tape) bool { return t.Path == "" }) {
		out = env.Err // the rewritten tape goes to stdout
	}
	withHeadings := len(job.Tapes) > 1 || len(job.Tapes[0].Working()) > 1
	checker.Player.OnCall = func(label string) { env.Progress("running " + label) }
	job.OnSession = func(s *check.Session) {
		env.Progress("")
		switch {
		case output.json || output.markdown:
			return
		case output.quiet:
			s.PrintFailures(out, withHeadings)
		default:
			s.Print(out, withHeadings)
		}
		_ = env.Flush() // reported when the command ends
	}
	report, err := checker.Check(untilStopped(), job)
	env.Progress("")
	if err := cmp.Or(err, interruption()); err != nil {
		return nil, err
	}
	warnOfUnused(env, report.UnusedRules)
	if rewrites {
		if err := rewriteTapes(env, report, job.Tapes); err != nil {
			return nil, err
		}
	}
	switch {
	case output.json:
		return report, printJSON(term.DataWriter(out), report)
	case output.markdown:
		out.Line("%s", strings.TrimSuffix(report.Markdown(), "\n"))
	case output.quiet:
		report.PrintTotals(out)
	default:
		report.PrintSummary(out)
	}
	return report, nil
}

func loadForCheck(in *input.Input, args []string, rewrites bool) (tapes []*input.Tape, err error) {
	in.Strict, in.Folders = true, true
	sources, err := in.Resolve(args)
	if err != nil {
		return nil, err
	}
	seen := map[input.Source]bool{}
	for _, source := range sources {
		if seen[source] {
			continue
		}
		seen[source] = true
		t, err := in.Load(source)
		if source.InFolder && isScriptOrRules(t, err) {
			in.Skip(source)
			continue
		}
		if err == nil && rewrites {
			err = checkRewritable(t)
		}
		if err != nil {
			return nil, err
		}
		tapes = append(tapes, t)
	}
	if len(tapes) == 0 {
		return nil, fmt.Errorf("nothing to check: no tape in %s", strings.Join(args, ", "))
	}
	return tapes, nil
}

// keepServer narrows tapes to one server. A folder may also hold tapes that lack it.
func keepServer(tapes []*input.Tape, name string) (kept []*input.Tape, err error) {
	for _, t := range tapes {
		err = t.KeepServer(name)
		switch {
		case err == nil:
			kept = append(kept, t)
		case name == "" || !t.InFolder:
			return nil, err
		}
	}
	if len(kept) == 0 {
		return nil, err
	}
	return kept, nil
}

// isScriptOrRules reports whether a file is one of those that a folder of tapes also holds.
func isScriptOrRules(t *input.Tape, loadErr error) bool {
	if loadErr == nil {
		return t.IsOnlyRules()
	}
	return input.IsNotTape(loadErr)
}

// checkRewritable refuses a tape that cannot be rewritten, before any call is made.
func checkRewritable(t *input.Tape) error {
	if t.Path == "" {
		return nil
	}
	return editFile(t.Source, func(content []byte) ([]byte, error) { return content, check.CanRewrite(t, content) })
}

// rewriteTapes reads each file again, so that what a recorder has added to it during the check stays.
func rewriteTapes(env *cli.Env, report *check.Report, tapes []*input.Tape) error {
	for _, t := range tapes {
		edit := func(content []byte) ([]byte, error) { return report.Rewrite(t, content) }
		var err error
		if t.Path == "" {
			err = printEdited(env, t, edit)
		} else {
			err = editFile(t.Source, edit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// editFile replaces a file with what edit makes of its content, unless that is the same.
func editFile(source input.Source, edit func([]byte) ([]byte, error)) error {
	file, err := rewriteFile(source)
	if err != nil {
		return err
	}
	defer file.Discard()
	content, err := file.ReadOld()
	if err != nil {
		return err
	}
	edited, err := edit(content)
	if err != nil || bytes.Equal(edited, content) {
		return err
	}
	return file.CommitData(edited)
}

// printEdited writes to stdout what edit makes of a tape that came from stdin.
func printEdited(env *cli.Env, t *input.Tape, edit func([]byte) ([]byte, error)) error {
	var content []byte
	for _, line := range t.Lines {
		content = append(append(content, line.Raw...), '\n')
	}
	edited, err := edit(content)
	if err != nil {
		return err
	}
	_, err = env.Data().Write(edited)
	return err
}
