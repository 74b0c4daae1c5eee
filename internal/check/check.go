package check

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
)

// A Job is a check of some tapes.
type Job struct {
	Tapes []*input.Tape
	// Parallel is how many sessions may run at once.
	Parallel int
	// Learn adds the rules that make a session stable; Update accepts the live answers.
	Learn, Update bool
	// OnSession is told of each session's result, in the order of the tapes.
	OnSession func(*Session)
}

// A task is one session to check. Its report, or nil after an error, arrives on done.
type task struct {
	tape    *input.Tape
	session *input.Session
	done    chan *Session
}

// Check runs each session of each tape on a fresh server.
func (c *Checker) Check(ctx context.Context, job Job) (*Report, error) {
	var tasks []task
	for _, t := range job.Tapes {
		sessions, err := c.Player.Sessions(t)
		if err != nil {
			return nil, err
		}
		for _, session := range sessions {
			tasks = append(tasks, task{t, session, make(chan *Session, 1)})
		}
	}

	report := &Report{byTape: map[*input.Tape][]*Session{}}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(job.Parallel + 1) // one more, to collect the reports in order
	group.Go(func() error {
		for _, task := range tasks {
			if s := <-task.done; s != nil {
				report.add(s)
				job.OnSession(s)
			}
		}
		return nil
	})
	for i, task := range tasks {
		group.Go(func() error {
			// One list of tools is enough to name those that no tape calls.
			s, err := c.checkSession(ctx, job, task, drive.Options{ListTools: i == 0, ListAfterErrors: job.Update})
			task.done <- s
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	report.UnusedRules = c.unusedRules(job, report)
	return report, report.finish(job.Tapes)
}

func (c *Checker) checkSession(ctx context.Context, job Job, task task, options drive.Options) (*Session, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	var s *Session
	var err error
	if job.Learn {
		s, err = c.learn(ctx, task.session, options, job.Update)
	} else {
		s, err = c.playAndJudge(ctx, task.session, options)
	}
	if err != nil {
		return nil, err
	}
	s.tape, s.recorded = task.tape, task.session
	if !job.Update {
		return s, nil
	}
	if err := s.accept(c.setbackOf(s.run)); err != nil {
		return nil, err
	}
	return s, c.confirm(ctx, s, job.Learn)
}

func (c *Checker) playAndJudge(ctx context.Context, session *input.Session, options drive.Options) (*Session, error) {
	r, err := c.play(ctx, session, session.Calls, c.secretsOf(session), options)
	if err != nil {
		return nil, err
	}
	return c.judge(session, r)
}
