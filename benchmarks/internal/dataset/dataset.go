// Package dataset finds the labelled clips that the benchmarks run on.
package dataset

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/eval"
)

// ErrUnset says that no data folder was named.
var ErrUnset = errors.New("set EIGENTRACK_DATA to a folder with labelled clips in tracking/; docs/evaluation.md says where to get them")

// Load returns the targets with box labels in $EIGENTRACK_DATA/tracking whose
// names match pattern, a regular expression in any letter case.
func Load(pattern string) ([]*eval.Sequence, error) {
	root := os.Getenv("EIGENTRACK_DATA")
	if root == "" {
		return nil, ErrUnset
	}
	wanted, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return nil, err
	}
	var all []*eval.Sequence
	for _, path := range eval.Find(filepath.Join(root, "tracking")) {
		sequences, err := eval.Load(path, eval.Range{})
		if err != nil {
			return nil, err
		}
		all = append(all, sequences...)
	}
	all = slices.DeleteFunc(all, func(s *eval.Sequence) bool { return s.Boxes == nil || s.Files == nil || !wanted.MatchString(s.Name) })
	if len(all) == 0 {
		return nil, fmt.Errorf("no clip in %s matches %q", filepath.Join(root, "tracking"), pattern)
	}
	return all, nil
}
