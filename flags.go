package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// dirFlag declares --dir.
func dirFlag(f *cli.Flags) func() (tape.Dir, error) {
	dir := f.String("dir DIR", "the tape directory (default $MCPTAPE_DIR, or ~/.mcptape)")
	return func() (tape.Dir, error) {
		if *dir != "" {
			return tape.Dir(*dir), nil
		}
		return tape.DefaultDir()
	}
}

// inputFlags declares the flags of every command that reads tapes.
func inputFlags(f *cli.Flags) func(*cli.Env) *input.Input {
	dir := dirFlag(f)
	selections := cli.List(f, "select EXPR", "keep the calls for which a jq expression is true", filter.Compile)
	return func(env *cli.Env) *input.Input {
		return &input.Input{Dir: dir, Stdin: env.Stdin, Warn: env.Warn, Idle: env.Flush, Select: *selections}
	}
}

// ruleFlags declares the flags that say which differences do not matter.
func ruleFlags(f *cli.Flags) *compare.Settings {
	settings := &compare.Settings{}
	add := func(rule tape.Rule, from string) error { return settings.AddRule(compare.Rule{Rule: rule, From: from}) }
	f.Func("ignore-key KEY", "ignore this key at any depth; repeatable, or a,b", func(keys string) error {
		for key := range strings.SplitSeq(keys, ",") {
			_ = settings.AddRule(compare.Rule{Key: strings.TrimSpace(key), From: "--ignore-key"}) // any key is valid
		}
		return nil
	})
	f.Func("ignore PATH", "ignore a jq path into the call, or a list of keys", func(path string) error {
		return add(tape.Rule{Ignore: path}, "--ignore")
	})
	f.Func("normalize EXPR", "edit both calls with jq before comparing them", func(expr string) error {
		return add(tape.Rule{Normalize: expr}, "--normalize")
	})
	f.Func("carry PATH", "the server mints this value: use the live one from then on", func(path string) error {
		return add(tape.Rule{Carry: path}, "--carry")
	})
	f.Func("rules FILE", "apply the rule lines of a file to every session", func(path string) error {
		return input.ReadRules(path, func(rule tape.Rule) error { return add(rule, path) })
	})
	f.Func("replace OLD=NEW", "a recorded path or host stands for another", func(pair string) error {
		old, fresh, _ := strings.Cut(pair, "=")
		if old == "" || fresh == "" {
			return fmt.Errorf("%q is not OLD=NEW", pair)
		}
		settings.Replace = append(settings.Replace, [2]string{old, fresh})
		return nil
	})
	f.Func("var NAME=VALUE", "a value that differs in each run, such as a temporary folder", func(text string) error {
		v, err := subst.ParseVar(text)
		settings.Vars = append(settings.Vars, v)
		return err
	})
	return settings
}

func pickServerFlag(f *cli.Flags) *string {
	return f.String("server NAME", "of a tape with several servers, take this one")
}

// playbackFlags declares the flags of the commands that answer from a tape.
func playbackFlags(f *cli.Flags) func() replay.Options {
	timing := f.Choice("timing", "answer at once, or with the recorded delays, hangs and crashes", "instant", "recorded")
	faults := cli.List(f, "fault 'KIND if EXPR'", "make the calls go wrong for which a jq expression is true",
		func(text string) (*replay.Fault, error) { return replay.ParseFault(text, cli.ParseDuration) })
	rules := ruleFlags(f)
	return func() replay.Options {
		return replay.Options{Settings: *rules, Timing: *timing == "recorded", Faults: *faults}
	}
}

const faultHelp = `A fault is 'KIND[,times=N] if EXPR', where KIND is error=MESSAGE,
tool-error=MESSAGE, delay=DURATION, hang, crash or, over HTTP, status=CODE.`

func clockFlag(f *cli.Flags, settings *compare.Settings) {
	f.Func("clock DURATION", "how far the server's clock is ahead, such as 40d or -5m", func(text string) (err error) {
		settings.Ahead, err = cli.ParseOffset(text)
		return err
	})
}

func allowFlag(f *cli.Flags, settings *compare.Settings) {
	f.Func("allow KINDS", "let these changes in tools/list pass: additive, wording", func(kinds string) error {
		for kind := range strings.SplitSeq(kinds, ",") {
			kind = strings.TrimSpace(kind)
			if err := cli.OneOf(kind, []string{string(compare.Additive), string(compare.Wording)}); err != nil {
				return err
			}
			settings.Allow = append(settings.Allow, compare.Impact(kind))
		}
		return nil
	})
}

// redactFlags declares the flags that add to the built-in rules for secrets.
func redactFlags(f *cli.Flags) func() redact.Options { return redactFlagsWith(f, requireVariable) }

// redactFlagsWith is redactFlags with another way to read the variable of --secret.
func redactFlagsWith(f *cli.Flags, lookUp func(name string) (string, error)) func() redact.Options {
	keys := f.Names("key NAME", "hide the values of this key too; repeatable, or a,b")
	patterns := cli.List(f, "pattern REGEXP", "hide what matches, or its first group", regexp.Compile)
	paths := cli.List(f, "path PATH", "hide the values at a jq path into the call", filter.CompilePath)
	secrets := map[string]string{}
	f.Func("secret ENVVAR", "hide the value of this environment variable", func(name string) (err error) {
		secrets[name], err = lookUp(name)
		return err
	})
	keep := f.Names("keep KEY", "never hide the values of this key")
	return func() redact.Options {
		return redact.Options{
			Keys:     *keys,
			Keep:     *keep,
			Patterns: *patterns,
			Paths:    *paths,
			Secrets:  secrets,
			Environ:  os.Environ(),
		}
	}
}

func requireVariable(name string) (string, error) {
	if os.Getenv(name) == "" {
		return "", fmt.Errorf("$%s %w", name, transport.ErrUnset)
	}
	return os.Getenv(name), nil
}

// A liveServer is what the command line says about the server to call.
type liveServer struct {
	target  client.Target
	timeout time.Duration
	// fill has the real value for each placeholder's label.
	fill map[string]string
}

// serverFlags declares the flags of the commands that call a live server.
// With an error that is transport.ErrUnset, the server is still returned.
func serverFlags(f *cli.Flags) func(*cli.Env) (*liveServer, error) {
	remote := cli.Value(f, "url URL", "the server's Streamable HTTP endpoint, in place of a command", transport.NewRemote)
	headers := f.Strings("H,header 'NAME: VALUE'", "send this header; $VAR in it is read from the environment")
	timeout := f.Duration("timeout DURATION", "how long to wait for each answer (default 30s)", 30*time.Second)
	setup := f.String("setup CMD", "run this with the shell before each start, to reset state")
	fill := map[string]string{}
	f.Func("fill LABEL[=ENVVAR]", "send the variable's value in place of [redacted:LABEL]", func(pair string) (err error) {
		label, variable, named := strings.Cut(pair, "=")
		if !named {
			variable = variableFor(label)
		}
		fill[label], err = requireVariable(variable)
		return err
	})
	return func(env *cli.Env) (*liveServer, error) {
		target := client.Target{Command: env.Server, Remote: *remote, Setup: *setup}
		switch {
		case target.Remote == nil && len(env.Server) == 0:
			return nil, term.Hint(errors.New("no server is given"),
				"put its command after --, or give --url; a tape's own command is never run")
		case target.Remote != nil && len(env.Server) > 0:
			return nil, errors.New("give either --url or a command, not both")
		case target.Remote == nil && len(*headers) > 0:
			return nil, errors.New("--header needs --url")
		}
		live := &liveServer{target: target, timeout: *timeout, fill: fill}
		for _, header := range *headers {
			if err := target.Remote.AddHeader(header); err != nil {
				return live, fmt.Errorf("--header: %w", err)
			}
		}
		return live, nil
	}
}

// variableFor returns the variable that fills a label: the label itself, or else the label in capitals.
func variableFor(label string) string {
	upper := strings.ToUpper(strings.ReplaceAll(label, "-", "_"))
	if os.Getenv(label) == "" && os.Getenv(upper) != "" {
		return upper
	}
	return label
}

// withSecrets adds to options the secrets that the server is sent.
func (s *liveServer) withSecrets(options redact.Options) redact.Options {
	secrets := map[string]string{}
	maps.Copy(secrets, options.Secrets)
	if s.target.Remote != nil {
		maps.Copy(secrets, s.target.Remote.Secrets())
	}
	maps.Copy(secrets, s.fill)
	options.Secrets = secrets
	return options
}

// player returns what plays tapes and scripts to the server.
func (s *liveServer) player(env *cli.Env, settings *compare.Settings) *drive.Player {
	return &drive.Player{
		Target:   s.target,
		Settings: *settings,
		Timeout:  s.timeout,
		Fill:     s.fill,
		Version:  ourVersion(),
		Warnf:    env.Warnf,
	}
}

func portFlag(f *cli.Flags) *int { return f.Int("port N", "the viewer's port (default 4300)", 4300, 0) }

// listenFlags declares --listen. The function that it returns gives nil without that flag.
func listenFlags(f *cli.Flags, usage string) func() (*transport.Listener, error) {
	address := f.String("listen ADDR", usage)
	hosts := f.Names("allow-host NAME", "with --listen: accept this name in Host and Origin too")
	return func() (*transport.Listener, error) {
		if *address == "" {
			return nil, nil
		}
		return transport.Listen(*address, *hosts)
	}
}
