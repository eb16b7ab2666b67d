package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/video"
)

var (
	// The groups are OTB's suffix and the target's number.
	boxFileName    = regexp.MustCompile(`(?i)^groundtruth(_rect)?(\.\d+)?\.(?:txt|csv)(?:\.gz)?$`)
	pointsFileName = regexp.MustCompile(`(?i)^points\d*\.(?:txt|csv)(?:\.gz)?$`)
	dudekFileName  = regexp.MustCompile(`(?i)^origPointCoord_\d\.dat(?:\.gz)?$`)
)

// Find returns path if it is a sequence, or else the sequences directly inside
// it, so that a whole data set can be named at once.
func Find(path string) []string {
	if isSequence(path) {
		return []string{path}
	}
	var found []string
	for _, inner := range matching(path, regexp.MustCompile(`^[^.]`)) {
		if isSequence(inner) {
			found = append(found, inner)
		}
	}
	if found == nil {
		return []string{path} // for Load to explain
	}
	return found
}

func isSequence(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".mat") || matching(path, boxFileName, pointsFileName, dudekFileName) != nil
}

// matching returns the paths in dir whose names match a pattern, in order. A
// file that is there both plain and gzipped counts once.
func matching(dir string, patterns ...*regexp.Regexp) []string {
	entries, _ := os.ReadDir(dir) // listing the frames reports a folder that cannot be read
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int {
		return strings.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
	})
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		matches := slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(entry.Name()) })
		if matches && (paths == nil || paths[len(paths)-1]+".gz" != path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func loadFolder(dir string, covered Range) ([]*Sequence, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files, err := video.List(dir)
	if err != nil {
		return nil, err
	}
	common := Sequence{Name: filepath.Base(absolute), Files: files, Total: len(files), origin: 1}
	pointFiles := matching(dir, pointsFileName, dudekFileName)
	if common.Points, err = readPointFiles(pointFiles); err != nil {
		return nil, err
	}
	// The original Dudek sequence runs on after its labels end.
	if covered == (Range{}) && len(common.Points) < len(files) && matching(dir, dudekFileName) != nil {
		covered = Range{1, len(common.Points)}
	}

	sequences, sources, err := readTargets(dir, common)
	switch {
	case err != nil:
		return nil, err
	case sequences == nil && pointFiles == nil:
		return nil, fmt.Errorf("%s has no labels; it needs rows in groundtruth_rect.txt, groundtruth.txt, points7.txt or origPointCoord_1.dat", dir)
	case sequences == nil:
		sequences, sources = []*Sequence{&common}, pointFiles
	case len(sequences) > 1 && pointFiles != nil:
		return nil, fmt.Errorf("%s could belong to any of %d targets; give each target a folder", pointFiles[0], len(sequences))
	}
	for i, sequence := range sequences {
		if err := sequence.fit(covered); err != nil {
			return nil, fmt.Errorf("%s: %w", sources[i], err)
		}
	}
	return sequences, nil
}

// readTargets returns a copy of common for each file of boxes, and those files.
func readTargets(dir string, common Sequence) (sequences []*Sequence, sources []string, err error) {
	for _, path := range matching(dir, boxFileName) {
		parts := boxFileName.FindStringSubmatch(filepath.Base(path))
		sequence := common
		sequence.Name += parts[2]
		if parts[1] == "" {
			sequence.origin = 0
		}
		var boxes []geom.Region
		if boxes, err = readBoxes(path, sequence.origin); err != nil {
			return nil, nil, err
		}
		if len(boxes) == 0 {
			continue // OTB's Human4 has an empty file beside its real one
		}
		if other := slices.IndexFunc(sequences, func(s *Sequence) bool { return s.Name == sequence.Name }); other >= 0 {
			return nil, nil, fmt.Errorf("both %s and %s label the same target; remove one", sources[other], path)
		}
		sequence.Boxes = boxes
		sequences, sources = append(sequences, &sequence), append(sources, path)
	}
	if len(sequences) == 1 {
		sequences[0].Name = common.Name
	}
	return sequences, sources, nil
}
