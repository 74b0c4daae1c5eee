package diff

import (
	"cmp"
	"fmt"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// judgeAll counts the differences, and returns at least those that the report lists. Those of a handshake
// come last: a newer client or server changes it, and would hide where the calls first part.
func (d *differ) judgeAll(report *Report) []finding {
	var inCalls, inHandshakes []finding
	overtaken := report.findOvertaken()
	d.shelveOvertaken(report, overtaken)
	for p := range report.pairs() {
		f := finding{pair: p, row: len(report.Rows)}
		f.kind, f.changes = d.judge(p)
		if other, isOvertaken := overtaken[p.a]; isOvertaken && f.kind == "" {
			f.kind = DifferentOrder
			f.changes = d.orderChanges(other)
		}
		if d.Rows {
			report.Rows = append(report.Rows, Row{A: p.a.number(), B: p.b.number(), Kind: f.kind})
		}
		if f.kind == "" {
			continue
		}
		report.Count++
		findings := &inCalls
		if p.isHandshake() {
			findings = &inHandshakes
		}
		if d.All || len(*findings) == 0 {
			*findings = append(*findings, f)
		}
	}
	return append(inCalls, inHandshakes...)
}

// shelveOvertaken finds the calls that Skim passed by, and that differ only in their order.
func (d *differ) shelveOvertaken(report *Report, overtaken map[*item]pair) {
	if len(overtaken) == 0 {
		return
	}
	wanted := map[int32]*item{}
	for _, p := range report.sharedWork() {
		if overtaken[p.a].a != nil && !p.b.shelved {
			wanted[p.b.n] = p.b
		}
	}
	d.fail(d.b.shelveAgain(wanted))
}

// orderChanges says that a call no longer comes before other.
func (d *differ) orderChanges(other pair) []compare.Change {
	call, err := d.a.shelf.load(other.a)
	if d.fail(err) {
		return nil
	}
	name := fmt.Sprintf("call %d, %s: %s", call.N, call.Session.Name(), call.Label)
	return []compare.Change{{Path: compare.Path{"order"}, Old: "before " + name, New: "after " + name}}
}

// hashesSettle reports whether two calls are known to be equal without their payloads.
func (d *differ) hashesSettle(p pair) bool {
	if !p.hasSameHashes() {
		return false
	}
	if comparer := d.comparerFor(p); comparer.Rules.Carries() || comparer.Varying.HasRules() {
		return false
	}
	if p.a.literal && p.b.literal {
		return true
	}
	return input.Cwd(d.a.sessions[p.a.session].Session) == input.Cwd(d.b.sessions[p.b.session].Session)
}

func (d *differ) judge(p pair) (Kind, []compare.Change) {
	switch {
	case d.err != nil || d.hashesSettle(p):
		return "", nil
	case p.b == nil:
		return OnlyInA, nil
	case p.a == nil:
		return OnlyInB, nil
	}
	comparer := d.comparerFor(p)
	old, errA := d.a.shelf.load(p.a)
	fresh, errB := d.b.shelf.load(p.b)
	if d.fail(cmp.Or(errA, errB)) {
		return "", nil
	}
	kind, changes, err := d.compareCalls(comparer, trimmed(old), trimmed(fresh))
	d.fail(err)
	return kind, changes
}

func (d *differ) compareCalls(comparer *compare.Comparer, old, fresh *tape.Call) (Kind, []compare.Change, error) {
	isCalledByName := old.Method == mcp.CallTool || old.Method == mcp.GetPrompt
	if old.Method != fresh.Method || (isCalledByName && old.Name != fresh.Name) {
		return DifferentCall, []compare.Change{{Path: compare.Path{"label"}, Old: old.Label, New: fresh.Label}}, nil
	}
	if err := comparer.Carry(old, fresh); err != nil {
		return "", nil, err
	}
	defer comparer.Table.AddQuestions(old.Result, fresh.Result) // for later calls: this one replies to earlier questions
	requests := func(c *compare.Comparer) ([]compare.Change, error) {
		if old.Request.Line == nil || fresh.Request.Line == nil {
			return nil, nil // a grepped tape may lack the request, which is no evidence of other arguments
		}
		return c.Requests(old, fresh)
	}
	changes, err := requests(comparer)
	if err != nil {
		return "", nil, err
	}
	if len(changes) > 0 {
		return DifferentArguments, changes, d.log.noteExcuses(comparer, old, fresh, changes, requests)
	}

	changes, err = comparer.Answers(old, fresh)
	if err != nil {
		return "", nil, err
	}
	err = d.log.noteExcuses(comparer, old, fresh, changes, func(c *compare.Comparer) ([]compare.Change, error) {
		inRequests, requestsErr := requests(c)
		inAnswers, answersErr := c.Answers(old, fresh)
		return append(inRequests, inAnswers...), cmp.Or(requestsErr, answersErr)
	})
	if old.Status != fresh.Status && !old.Status.IsAnswered() && !fresh.Status.IsAnswered() {
		status := compare.Change{Path: compare.Path{"status"}, Old: string(old.Status), New: string(fresh.Status)}
		changes = append(changes, status)
	}
	if d.Settings.Allows(changes) {
		d.log.noteAllowed(old, d.Settings.Allow, changes)
		return "", nil, err
	}
	return DifferentResult, changes, err
}
