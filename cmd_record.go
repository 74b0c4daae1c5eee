package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/agent/join"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/internal/viewer"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

var recordCommand = &cli.Command{
	Name:        "record",
	Usage:       "[FLAGS] -- SERVER...   or   --url URL [--listen ADDR]",
	Summary:     "stand between a client and a server, and write a tape",
	TakesServer: true,
	Help: `Passes traffic through unchanged and writes it to a tape, with secrets hidden.
Put it in front of a server's command in a client's config, or let wrap do that.

With --script, record is the client: it sends a tape's requests, or JSON-RPC
requests one a line. With --url it talks to a remote server, for a stdio client
or a script, or with --listen as a reverse proxy for HTTP clients.

Under mcptape run or mcptape test, it joins that run.`,
	Examples: []string{
		"mcptape record --name fs -- npx -y @modelcontextprotocol/server-filesystem ~/notes",
		"mcptape record --script calls.jsonl -o testdata/notes.jsonl -- ./server",
		`echo '{"method":"tools/list"}' | mcptape record -o - -- ./server | mcptape show`,
		"mcptape record --url https://example.com/mcp --header 'Authorization: Bearer $TOKEN' --listen :7000",
	},
	Setup: setupRecord,
}

// A recording is one run of record.
type recording struct {
	env    *cli.Env
	live   *liveServer
	header tape.Header
	sink   record.Sink
	// secrets is nil if they are kept.
	secrets *redact.Options
	// member is nil outside a run or test.
	member *join.Member
	// unset says that a variable is missing. Only a real server needs it, so a replayed test goes on.
	unset error
}

func setupRecord(f *cli.Flags) func(*cli.Env) error {
	name := f.String("name NAME", "the tape's name (default the server's package or program)")
	output := f.String("o,output FILE", "write to FILE, or - for stdout, not to the tape directory")
	script := f.String("script FILE", "be the client, and send what FILE has; - is stdin")
	listen := listenFlags(f, "with --url: be a reverse proxy at ADDR, such as :7000")
	noSave := f.Bool("no-save", "leave no tape behind")
	ui := f.Bool("ui", "serve the viewer while recording")
	port := portFlag(f)
	noRedact := f.Bool("no-redact", "keep secrets on the tape")
	r := &recording{}
	reading, server := inputFlags(f), serverFlags(f)
	secrets, rules := redactFlagsWith(f, r.lookUpSecret), ruleFlags(f)
	return func(env *cli.Env) (err error) {
		if len(env.Args) > 0 {
			err := fmt.Errorf("record takes no argument, but got %q", env.Args[0])
			return term.Hint(err, "the server's command goes after --")
		}
		paceGC(0, 60)
		live, err := server(env)
		if errors.Is(err, transport.ErrUnset) {
			r.unset = err
		} else if err != nil {
			return err
		}
		if *output == input.Stdin && !f.Given("listen") {
			*script = cmp.Or(*script, input.Stdin)
		}
		if err := checkRecordFlags(f, *script != "", live.target.Remote != nil); err != nil {
			return err
		}
		r.env = env
		r.live = live
		r.header = live.target.Header()
		r.header.Name = cmp.Or(*name, r.header.Name)
		if !*noRedact {
			r.secrets = new(live.withSecrets(secrets()))
		}
		in := reading(env)
		r.sink = record.Sink{
			Path:    *output,
			Dir:     in.Dir,
			Name:    r.header.Name,
			Discard: *noSave,
			Warnf:   env.Warnf,
		}
		if *output == input.Stdin {
			r.sink.Out = env.LiveData()
		}
		if *script == "" {
			if err := r.joinRun(); err != nil {
				return err
			}
		}
		if r.member != nil {
			defer func() { r.leaveRun(err) }()
		}
		if r.unset != nil && !r.isReplayed() {
			return r.unset
		}
		if *ui {
			outsideDir := r.sink.Discard || r.sink.Path != ""
			lines, stop := viewer.ServeWhileRecording(in, *port, outsideDir, env.Warnf)
			defer stop()
			r.sink.Copy = lines
		}
		if *script != "" {
			scripted := &scriptRun{recording: r, in: in, ref: *script, rules: rules, hasName: *name != ""}
			return scripted.run()
		}
		listener, err := listen()
		if err != nil {
			return err
		}
		return r.proxy(listener)
	}
}

func (r *recording) lookUpSecret(name string) (string, error) {
	value, err := requireVariable(name)
	if err != nil {
		r.unset = fmt.Errorf("--secret: %w", err)
	}
	return value, nil
}

// newRedactor returns nil if secrets are kept.
func (r *recording) newRedactor() *redact.Redactor {
	if r.secrets == nil {
		return nil
	}
	options := *r.secrets
	if r.member != nil {
		options.Environ = slices.Concat(r.member.Environ, options.Environ)
	}
	return redact.New(options)
}

func (r *recording) newClient(in io.Reader, out io.Writer) record.Client {
	return record.Client{In: in, Out: out, Err: r.env.Stderr, RunEnded: r.runEnded(), Timeout: r.live.timeout, Warn: r.env.Warn}
}

func checkRecordFlags(f *cli.Flags, scripted, remote bool) error {
	switch {
	case f.Given("listen") && !remote:
		return errors.New("--listen needs --url, the server to stand in front of")
	case f.Given("listen") && scripted:
		return errors.New("with --script, record is the client, so there is nothing to --listen for")
	case f.Given("port") && !f.Given("ui"):
		return errors.New("--port needs --ui")
	case f.Given("no-save") && f.Given("output"):
		return errors.New("--no-save and --output contradict each other")
	}
	for flag := range strings.FieldsSeq("select fill setup carry rules replace var ignore ignore-key normalize") {
		if f.Given(flag) && !scripted {
			return fmt.Errorf("--%s needs --script", flag)
		}
	}
	return nil
}

// proxy never fails for the tape's sake: the traffic matters more.
func (r *recording) proxy(listener *transport.Listener) error {
	env, target := r.env, r.live.target
	if runtime.GOMAXPROCS(0) == 1 {
		runtime.GOMAXPROCS(2) // the read of stdin blocks, and would hold up each answer until the runtime noticed
	}
	signals := make(chan os.Signal, 1)
	var server *transport.Process
	if listener == nil {
		signal.Notify(signals, transport.StopSignals...)
	}
	untilStopped() // the tape may be locked, and until it is open there is nothing to finish
	switch {
	case r.isReplayed() && target.Remote != nil:
		target.Remote = r.member.StandIn(target.Remote)
	case !r.isReplayed() && target.Remote == nil:
		var err error
		server, err = transport.Start(target.Command, nil)
		if err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	warn := func(err error) {
		err = fmt.Errorf("cannot write the tape, so traffic goes on unrecorded: %w", err)
		env.Warnf("%v", err)
		if r.member != nil {
			r.member.Fail(err)
		}
	}
	if listener != nil && r.sink.Path == input.Stdin {
		warn = func(error) { stop() } // the pipeline that it fed has ended
	}
	if err := r.sink.Open(); err != nil {
		warn(err)
	}
	defer r.sink.Close()
	signalled := recordUntilStopped()
	rec := record.New(&r.sink, r.sink.ID, r.newRedactor(), warn)
	client := r.newClient(env.Stdin, env.Stdout)
	client.Signals = signals
	switch {
	case listener != nil:
		context.AfterFunc(signalled, stop)
		go func() {
			<-client.RunEnded
			stop()
		}()
		env.Warnf("recording at %s", listener.URL(cmp.Or(target.Remote.URL.Path, "/")))
		return record.HTTP(ctx, listener, target.Remote, rec, r.header, env.Warn)
	case target.Remote != nil:
		record.Bridge(client, target.Remote.Dial(), rec, r.header, env.Warn)
		return nil
	case r.isReplayed():
		return r.replayStdio(client, rec)
	}
	if term.IsTerminal(env.Stdin) {
		env.Warnf("waiting for a client's messages on stdin; --script FILE makes record the client")
	}
	return cli.Exit(record.Stdio(client, server, rec, r.header).Code)
}
