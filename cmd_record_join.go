package main

import (
	"errors"

	"github.com/mcptape/mcptape/internal/agent/join"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// joinRun joins the run or test that this recorder was started under, if there is one.
func (r *recording) joinRun() error {
	folder := join.Find()
	if folder == "" {
		return nil
	}
	var secrets join.Secrets
	if s := r.secrets; s != nil {
		secrets = join.Secrets{Keys: s.Keys, Environ: s.Environ, Patterns: s.Patterns, Values: s.Secrets}
	}
	member, err := join.Join(folder, r.header, secrets)
	if errors.Is(err, join.ErrRunEnded) && !join.IsTest(folder) {
		// An editor that a run started may live on. After a test, no real server may start by accident.
		r.env.Warnf("the mcptape run that this was started under has ended, so this gets a tape of its own")
		return nil
	}
	if err != nil {
		return err
	}
	r.member = member
	r.sink.ID = member.Member
	r.sink.Shared = member.Tapes
	r.sink.Discard = r.sink.Path == ""
	member.Listen(r.serveForRun)
	return nil
}

// leaveRun tells the run why this recorder failed, if it did, and leaves it.
func (r *recording) leaveRun(err error) {
	if _, isServersExit := errors.AsType[cli.Exit](err); !isServersExit {
		r.member.Fail(err)
	}
	r.member.Leave()
}

func (r *recording) isReplayed() bool { return r.member != nil && r.member.Replays }

// runEnded returns a channel that is closed when the run is over, or nil outside one.
func (r *recording) runEnded() <-chan struct{} {
	if r.member == nil {
		return nil
	}
	return r.member.Ended()
}

// replayStdio passes a stdio client's traffic to the test, which answers from its tape.
func (r *recording) replayStdio(client record.Client, rec *record.Recorder) error {
	session := rec.Open(r.header)
	end, err := r.member.Replay(client, session)
	if err != nil {
		return err
	}
	session.Record(transport.Event{End: &end})
	return cli.Exit(transport.ExitCode(end))
}

// serveForRun records the real server, with the test as its client: that sends it what its tape lacks.
func (r *recording) serveForRun(test *join.Conn) error {
	if r.unset != nil {
		return r.unset
	}
	sink := &record.Sink{Shared: []string{r.member.RealTape}, Discard: true}
	if err := sink.Open(); err != nil {
		return err
	}
	defer sink.Close()
	rec := record.New(sink, tape.NewID(), r.newRedactor(), r.member.Fail)
	client := r.newClient(test, test)
	if remote := r.live.target.Remote; remote != nil {
		record.Bridge(client, remote.Dial(), rec, r.header, r.env.Warn)
		return nil
	}
	server, err := transport.Start(r.live.target.Command, nil)
	if err != nil {
		return err
	}
	record.Stdio(client, server, rec, r.header)
	return nil
}
