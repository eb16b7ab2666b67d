package eval

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// DudekStart returns the region from which the paper tracks the Dudek sequence.
func DudekStart() geom.Region { return geom.Region{X: 132.5, Y: 126.5, W: 110, H: 130, Degrees: -4.58} }

// Sequence is one target in a run of frames, from its first label on.
type Sequence struct {
	// Name is the folder's, with the label file's number if there are several
	// targets: "Jogging.1".
	Name string
	Truth
	// Start is the first label, made upright. A Dudek sequence that has only
	// points gets DudekStart; for any other without boxes Start is zero.
	Start geom.Region
	// Files are the frames' paths. It is nil for a MAT-file.
	Files []string
	// First is the position of frame 0 among the Total frames on disk, from 0.
	First, Total int

	length  int
	skipped int     // unlabelled rows above the first label
	origin  float64 // what the label file calls the top-left pixel
	stack   *grayStack
}

// Range is the frames that a label file covers, counted from 1, both ends
// included. The zero Range means all, or the published range of a known clip.
type Range struct{ First, Last int }

// Load reads a folder of frames and labels, or a MAT-file in the form of
// dudek.mat. It returns a sequence for each target.
func Load(path string, covered Range) ([]*Sequence, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return loadFolder(path, covered)
	}
	if !strings.EqualFold(filepath.Ext(path), ".mat") {
		return nil, fmt.Errorf("%s is not a sequence; give a folder of frames and labels, or a .mat file", path)
	}
	sequence, err := loadMAT(path)
	if err == nil {
		err = sequence.fit(covered)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return []*Sequence{sequence}, nil
}

// Len returns the number of frames.
func (s *Sequence) Len() int { return s.length }

// RoundedStart returns Start to a hundredth of a pixel, for display.
func (s *Sequence) RoundedStart() geom.Region {
	round := func(v float64) float64 { return math.Round(100*v) / 100 }
	return geom.Region{X: round(s.Start.X), Y: round(s.Start.Y), W: round(s.Start.W), H: round(s.Start.H), Degrees: round(s.Start.Degrees)}
}

// Picture reads frame i. JPEG and PNG stay encoded.
func (s *Sequence) Picture(i int) (video.Picture, error) {
	if s.stack != nil {
		return s.stack.picture(s.First + i), nil
	}
	return video.ReadPicture(s.Files[i])
}

// Image reads and decodes frame i.
func (s *Sequence) Image(i int) (image.Image, error) {
	if s.stack != nil {
		return s.stack.image(s.First + i), nil
	}
	return video.ReadImage(s.Files[i])
}

// IsDudek reports whether the first frame has seven labelled points, all inside
// DudekStart, as every form of that sequence does.
func (s *Sequence) IsDudek() bool {
	toUnit := DudekStart().Affine().Inverse()
	return s.Points != nil && len(s.Points[0]) == 7 && !slices.ContainsFunc(s.Points[0], func(p geom.Point) bool {
		p = toUnit.Apply(p)
		return !(math.Abs(p.X) < 0.5 && math.Abs(p.Y) < 0.5)
	})
}

// publishedRanges lists the OTB clips whose labels cover only some frames.
var publishedRanges = map[string]Range{
	"david": {300, 770}, "diving": {1, 215}, "football1": {1, 74}, "freeman3": {1, 460}, "freeman4": {1, 283},
}

// fit pairs label rows with frames, and moves the start to the first label.
func (s *Sequence) fit(covered Range) error {
	rows := max(len(s.Boxes), len(s.Points))
	if s.Boxes != nil && s.Points != nil && len(s.Boxes) != len(s.Points) {
		return fmt.Errorf("%d rows of boxes but %d rows of points; both need one for every labelled frame", len(s.Boxes), len(s.Points))
	}
	if covered == (Range{}) {
		covered = Range{1, s.Total}
		if known, ok := publishedRanges[strings.ToLower(s.Name)]; ok && rows != s.Total && known.Last <= s.Total && known.Last-known.First+1 == rows {
			covered = known
		}
	}
	if covered.First < 1 || covered.Last < covered.First || covered.Last > s.Total {
		return fmt.Errorf("frames %d to %d are not among its %d frames, which count from 1", covered.First, covered.Last, s.Total)
	}
	if frames := covered.Last - covered.First + 1; frames != rows {
		return &CountError{Rows: rows, Frames: frames}
	}
	if s.skipped = s.firstLabelled(); s.skipped < 0 {
		return fmt.Errorf("none of its %d rows holds a label", rows)
	}
	s.First, s.length = covered.First-1+s.skipped, rows-s.skipped
	if s.Files != nil {
		s.Files = s.Files[s.First:covered.Last]
	}
	if s.Points != nil {
		s.Points = s.Points[s.skipped:]
	}
	if s.Boxes != nil {
		s.Boxes = s.Boxes[s.skipped:]
		s.Start = s.Boxes[0]
	} else if s.IsDudek() {
		s.Start = DudekStart()
	}
	return nil
}

// CountError says that label rows and frames cannot be paired one to one.
type CountError struct{ Rows, Frames int }

func (e *CountError) Error() string {
	return fmt.Sprintf("%d label rows for %d frames", e.Rows, e.Frames)
}
