package main

import (
	"errors"
	"io"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

var redactCommand = &cli.Command{
	Name:    "redact",
	Usage:   "[FLAGS] [TAPE...]",
	Summary: "hide the secrets in a tape",
	Help: `Replaces each secret with [redacted:LABEL], and keeps every other byte. It finds
secrets by the name of their key, by their shape, and as the values of
secret-named environment variables. No list of rules is complete: read a tape
before you publish it.`,
	Examples: []string{
		"mcptape redact raw.jsonl > clean.jsonl",
		"mcptape redact --in-place --key ssn --pattern 'ACCT-[0-9]+' bug.jsonl",
		"mcptape redact --path '.params.arguments.email' --secret DB_URL fs",
		"mcptape redact --check testdata/*.jsonl",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		inPlace := f.Bool("i,in-place", "rewrite each file")
		checks := f.Bool("check", "write no tape: print where secrets stand, and exit 1 if any do")
		asJSON := f.Bool("json", "with --check: print a JSON array")
		output := f.String("o,output FILE", "write to FILE, not to stdout")
		reading, secrets := inputFlags(f), redactFlags(f)
		return func(env *cli.Env) error {
			in := reading(env)
			runAsFilter(in)
			in.KeepText = *inPlace || *checks // a bug report's prose is part of the file
			sources, err := in.Resolve(env.Args)
			switch {
			case err != nil:
				return err
			case *inPlace && (*checks || *output != "" || in.Select != nil):
				return errors.New("--in-place cannot go with --check, --output or --select")
			case *asJSON && !*checks:
				return errors.New("--json needs --check")
			case *checks:
				return reportSecrets(env, in, sources, secrets(), *asJSON)
			case !*inPlace:
				return writeTo(env, *output, func(out io.Writer) error { return redactTo(out, in, sources, secrets()) })
			}
			for _, source := range sources {
				if err := redactInPlace(env, in, source, secrets()); err != nil {
					return err
				}
			}
			return nil
		}
	},
}

func redactTo(out io.Writer, in *input.Input, sources []input.Source, options redact.Options) error {
	redactor, writer := redact.New(options), tape.NewWriter(out)
	last := &tape.Line{}
	return in.Lines(sources, func(line *tape.Line) error {
		if in.KeepText && (line.Damage != nil || last.Damage != nil) && line.Number > last.Number+1 {
			_ = writer.Write(&tape.Line{Raw: []byte{}}) // between paragraphs; an error is repeated below
		}
		last = line
		line, err := redactor.Line(line)
		if err != nil {
			return err
		}
		return writer.Write(line)
	})
}

// redactInPlace leaves a file without secrets untouched.
func redactInPlace(env *cli.Env, in *input.Input, source input.Source, options redact.Options) error {
	sources := []input.Source{source}
	if source.Path == "" {
		return redactTo(env.Data(), in, sources, options)
	}
	file, err := rewriteFile(source)
	if err != nil {
		return err
	}
	defer file.Discard()
	found := false
	options.OnSecret = func(_, _ string) { found = true }
	if err := redactTo(file, in, sources, options); err != nil || !found {
		return err
	}
	return file.Commit()
}

type secretPlace struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Label  string `json:"label"`
	Masked string `json:"masked"`
}

func reportSecrets(env *cli.Env, in *input.Input, sources []input.Source, options redact.Options, asJSON bool) error {
	places := []secretPlace{}
	var at secretPlace
	options.OnSecret = func(label, value string) {
		at.Label = label
		at.Masked = mask(value)
		if len(places) == 0 || places[len(places)-1] != at {
			places = append(places, at)
		}
	}
	for _, source := range sources {
		redactor := redact.New(options)
		err := in.Lines([]input.Source{source}, func(line *tape.Line) error {
			at = secretPlace{File: source.Name, Line: line.Number}
			_, err := redactor.Line(line)
			return err
		})
		if err != nil {
			return err
		}
	}
	if asJSON {
		if err := printJSON(env.Data(), places); err != nil {
			return err
		}
	} else {
		for _, place := range places {
			env.Out.Line("%s:%d: %s %s", term.Safe(place.File), place.Line, place.Label, term.Safe(place.Masked))
		}
	}
	if len(places) > 0 {
		return cli.Finding
	}
	return nil
}

// mask shows the start of a secret only if it is long enough for that to be a mere prefix.
func mask(secret string) string {
	const shown, longEnough = 4, 24
	if runes := []rune(secret); len(runes) >= longEnough {
		return string(runes[:shown]) + "********"
	}
	return "********"
}
