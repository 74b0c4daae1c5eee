package diff

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
)

// What else a tape can be, besides OnlyInA and OnlyInB.
const (
	Identical Kind = "identical"
	Different Kind = "different"
)

// A FolderReport is the comparison of two folders of tapes.
type FolderReport struct {
	Identical bool    `json:"identical"`
	A         string  `json:"a"`
	B         string  `json:"b"`
	Tapes     []*Tape `json:"tapes"`
	// UnusedRules has those for all sessions that match in no tape. A tape's own are in its report.
	UnusedRules []compare.NamedRule `json:"unused_rules,omitempty"`
}

// A Tape is what two folders have at one relative path.
type Tape struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	// Report is nil unless both folders have the tape.
	Report *Report `json:"report,omitempty"`
}

// A folderDiffer fills a FolderReport, one path after another.
type folderDiffer struct {
	in          *input.Input
	options     Options
	report      *FolderReport
	unusedGiven []compare.Rule
	calls       int
}

// CompareFolders pairs the tapes under two folders by their relative paths, and compares each pair.
func CompareFolders(in *input.Input, a, b string, options Options) (*FolderReport, error) {
	sources := map[string][2]input.Source{}
	for side, folder := range []string{a, b} {
		for _, source := range input.FilesIn(folder) {
			path, err := filepath.Rel(folder, source.Path)
			if err != nil {
				return nil, err
			}
			path = filepath.ToSlash(path)
			both := sources[path]
			both[side] = source
			sources[path] = both
		}
	}
	report := &FolderReport{Identical: true, A: a, B: b}
	f := &folderDiffer{in: in, options: options, report: report, unusedGiven: slices.Clone(options.Settings.Given)}
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		if err := f.add(path, sources[path]); err != nil {
			return nil, err
		}
	}
	switch {
	case len(report.Tapes) == 0:
		return nil, fmt.Errorf("nothing to compare: no tape in %s or %s", a, b)
	case in.Select != nil && f.calls == 0:
		return nil, errNoneSelected
	}
	report.UnusedRules = compare.NameRules(f.unusedGiven, compare.NewHider(options.Redact).Text)
	return report, nil
}

func (f *folderDiffer) add(path string, sources [2]input.Source) error {
	runs, closeFiles, errs := readBoth(f.in, sources)
	defer closeFiles()
	var isTape [2]bool
	for side, source := range sources {
		err := errs[side]
		switch {
		case source == input.Source{}:
		case input.IsNotTape(err), err == nil && runs[side].isScriptOrRules():
			f.in.Skip(source)
			runs[side] = &Run{}
		case err != nil:
			return err
		default:
			isTape[side] = true
		}
	}
	if !isTape[0] && !isTape[1] {
		return nil
	}
	// A tape without a partner is compared with nothing, so that the rules are tried on its calls.
	d := newDiffer(runs[0], runs[1], f.options, f.unusedGiven)
	report, findings := d.compare()
	f.unusedGiven = d.unusedGiven
	f.calls += runs[0].Calls + runs[1].Calls

	t := &Tape{Path: path}
	switch {
	case !isTape[1]:
		t.Kind = OnlyInA
	case !isTape[0]:
		t.Kind = OnlyInB
	case report.Identical:
		t.Kind = Identical
	default:
		t.Kind = Different
	}
	if isTape[0] && isTape[1] {
		d.fail(d.describe(report, findings, d.unusedOnTapes()))
		t.Report = report.detached()
	}
	f.report.Identical = f.report.Identical && t.Kind == Identical
	f.report.Tapes = append(f.report.Tapes, t)
	if d.err != nil {
		return fmt.Errorf("%s: %w", path, d.err)
	}
	return nil
}

func (r *Run) isScriptOrRules() bool { return r.hasOthers && !r.hasTraffic }

// detached returns the report without the calls of its runs, which many reports could not all hold in memory.
func (r *Report) detached() *Report {
	summary := func(run *Run) *Run {
		return &Run{ID: run.ID, Name: run.Name, Peers: run.Peers, Calls: run.Calls, file: run.file, servers: run.servers}
	}
	less := *r
	less.A = summary(r.A)
	less.B = summary(r.B)
	less.lanes = nil
	less.hider = nil
	return &less
}

// IsIdentical reports whether the folders have the same tapes, and each pair is identical.
func (r *FolderReport) IsIdentical() bool { return r.Identical }

// Unused returns the rules that match nothing.
func (r *FolderReport) Unused() []compare.NamedRule {
	unused := slices.Clone(r.UnusedRules)
	for _, t := range r.Tapes {
		if t.Report != nil {
			unused = append(unused, t.Report.UnusedRules...)
		}
	}
	return unused
}
