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

// Check runs each session of each tape on a fresh server.
func (c *Checker) Check(ctx context.Context, job Job) (*Report, error) {
	type task struct {
		tape    *input.Tape
		session *input.Session
		done    chan *Session
	}
	var tasks []task
	for _, t := range job.Tapes {
		sessions, err := c.Sessions(t)
		if err != nil {
			return nil, err
		}
		for _, session := range sessions {
			tasks = append(tasks, task{t, session, make(chan *Session, 1)})
		}
	}
	report := &Report{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(job.Parallel + 1)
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
		group.Go(func() (err error) {
			var s *Session
			if err = context.Cause(ctx); err == nil {
				s, err = c.checkSession(ctx, job, task.tape, task.session, i == 0)
			}
			task.done <- s
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return report, report.finish(job.Tapes)
}

func (c *Checker) checkSession(ctx context.Context, job Job, t *input.Tape, session *input.Session, listsTools bool) (s *Session, err error) {
	adjust := func(options *drive.Options) { options.ListTools = listsTools }
	if job.Learn {
		s, err = c.learn(ctx, t, session, adjust)
	} else {
		var r *run
		if r, err = c.play(ctx, t, session, session.Calls, adjust); err == nil {
			s, err = c.judge(t, session, r)
		}
	}
	if err == nil && job.Update {
		err = s.accept()
	}
	return s, err
}
