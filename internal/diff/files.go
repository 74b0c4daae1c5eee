package diff

import (
	"cmp"
	"errors"
	"sync"

	"github.com/mcptape/mcptape/internal/input"
)

var errNoneSelected = errors.New("nothing to compare: no call is selected")

// CompareFiles reads two tapes and compares them.
func CompareFiles(in *input.Input, a, b input.Source, options Options) (*Report, error) {
	runs, closeFiles, errs := readBoth(in, [2]input.Source{a, b})
	defer closeFiles()
	if err := cmp.Or(errs[0], errs[1]); err != nil {
		return nil, err
	}
	if in.Select != nil && runs[0].Calls+runs[1].Calls == 0 {
		return nil, errNoneSelected
	}
	return Compare(runs[0], runs[1], options)
}

// readBoth reads two tapes at once. A zero Source gives a run without calls.
func readBoth(in *input.Input, sources [2]input.Source) (runs [2]*Run, closeFiles func(), errs [2]error) {
	var files [2]*input.File
	for side, source := range sources {
		runs[side] = &Run{}
		if source != (input.Source{}) {
			files[side], errs[side] = in.Open(source)
		}
	}
	closeFiles = func() {
		for _, file := range files {
			if file != nil {
				file.Close()
			}
		}
	}
	if errs[0] != nil || errs[1] != nil {
		return runs, closeFiles, errs
	}
	var group sync.WaitGroup
	for side, read := range [2]func(*input.File) (*Run, error){Read, Skim} {
		if files[side] != nil {
			group.Go(func() { runs[side], errs[side] = read(files[side]) })
		}
	}
	group.Wait()
	return runs, closeFiles, errs
}
