package viewer

import (
	"errors"
	"os"

	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/redact"
)

// compare runs diff on two tapes, and hides the secrets that the diff command hides.
func (l *library) compare(keyA, keyB string) (*comparisonJSON, error) {
	var feeds []*feed
	var runs []*diff.Run
	for _, key := range []string{keyA, keyB} {
		f, err := l.feedByKey(key)
		if err != nil {
			return nil, err
		}
		file, err := f.reopen(l.in)
		if err != nil {
			return nil, err
		}
		defer file.Close() // the run loads its payloads from the file
		run, err := diff.Read(file)
		if err != nil {
			return nil, err
		}
		feeds = append(feeds, f)
		runs = append(runs, run)
	}

	secrets := redact.Options{Environ: os.Environ()}
	report, err := diff.Compare(runs[0], runs[1], diff.Options{All: true, Rows: true, Redact: secrets})
	if err != nil {
		return nil, err
	}
	hider, err := report.Hider(secrets)
	if err != nil {
		return nil, err
	}
	callsA, err := l.callsOf(feeds[0], hider.Text)
	if err != nil {
		return nil, err
	}
	callsB, err := l.callsOf(feeds[1], hider.Text)
	if err != nil {
		return nil, err
	}
	return comparisonOf(report, callsA, callsB), nil
}

func (l *library) feedByKey(key string) (*feed, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f := l.byKey[key]
	if f == nil {
		return nil, errors.New("there is no such tape")
	}
	return f, nil
}

// callsOf returns a tape's calls by number. It reads the tape again, since
// the feed shows secrets, and may not be loaded or may lag behind.
func (l *library) callsOf(f *feed, hide func(string) string) (map[int]*rowJSON, error) {
	file, err := f.reopen(l.in)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	whole := &feed{key: f.key, source: f.source, file: file, hide: hide}
	if err := whole.read(withoutLock); err != nil {
		return nil, err
	}
	calls := map[int]*rowJSON{}
	for _, r := range whole.calls {
		calls[r.n] = new(r.toJSON())
	}
	return calls, nil
}

func comparisonOf(report *diff.Report, callsA, callsB map[int]*rowJSON) *comparisonJSON {
	comparison := &comparisonJSON{A: report.A, B: report.B, Count: report.Count, Pairs: []pairJSON{}}
	comparison.Notes = report.RuleNotes(term.Safe)
	for i, aligned := range report.Rows {
		pair := pairJSON{A: callsA[aligned.A], B: callsB[aligned.B], Kind: aligned.Kind}
		if aligned.Difference != nil {
			pair.Changes = changesOf(aligned.Difference)
			if aligned.Difference == report.FirstDivergence {
				comparison.First = i
			}
		}
		comparison.Pairs = append(comparison.Pairs, pair)
	}
	return comparison
}

func changesOf(difference *diff.Difference) (changes []changeJSON) {
	for _, detail := range difference.Details {
		note := detail.Note
		if detail.Contract != "" {
			note = string(detail.Contract) + ": " + note
		}
		changes = append(changes, changeJSON{Path: detail.Path, Note: note, Lines: detail.Lines()})
	}
	return changes
}
