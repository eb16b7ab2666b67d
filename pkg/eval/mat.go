package eval

import (
	"fmt"
	"image"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/matfile"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// maxMATBytes is the format's own limit on one variable, and ten times dudek.mat.
const maxMATBytes = math.MaxInt32

func readMAT(path string) (map[string]matfile.Array, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxMATBytes {
		return nil, fmt.Errorf("%d MiB is more than the 2 GiB a MAT-file may hold; export its frames as images", info.Size()>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return matfile.Decode(data, maxMATBytes)
}

// loadMAT reads "data" (height×width×frames, uint8) and "truepts" (2×points×frames).
func loadMAT(path string) (*Sequence, error) {
	variables, err := readMAT(path)
	if err != nil {
		return nil, err
	}
	data, points := variables["data"], variables["truepts"]
	switch {
	case data.Dims == nil || points.Dims == nil:
		return nil, fmt.Errorf("it holds %q; a sequence needs data (the frames) and truepts (the points)", slices.Sorted(maps.Keys(variables)))
	case !holds(data, 3) || data.Bytes() == nil:
		return nil, fmt.Errorf("data must be height×width×frames of uint8; its size is %v, or it has another type", data.Dims)
	case !holds(points, 3) || points.Dims[0] != 2:
		return nil, fmt.Errorf("truepts must be 2×points×frames of real numbers; its size is %v", points.Dims)
	}
	sequence := &Sequence{
		Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Total: data.Dims[2], origin: 1,
		stack: &grayStack{width: data.Dims[1], height: data.Dims[0], columns: data.Bytes()},
	}
	all := make([]geom.Point, points.Len()/2)
	for k := range all {
		all[k] = labelPoint(points.At(2*k), points.At(2*k+1))
	}
	sequence.Points = slices.Collect(slices.Chunk(all, points.Dims[1]))
	return sequence, nil
}

// holds reports whether array has the given number of dimensions, and values
// that fill them.
func holds(array matfile.Array, dimensions int) bool {
	count := 1.0
	for _, size := range array.Dims {
		count *= float64(size)
	}
	return len(array.Dims) == dimensions && count > 0 && count == float64(array.Len())
}

// grayStack is frames in MATLAB's order, column by column.
type grayStack struct {
	width, height int
	columns       []byte
}

func (s *grayStack) image(i int) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, s.width, s.height))
	for x := range s.width {
		for y, value := range s.columns[(i*s.width+x)*s.height:][:s.height] {
			img.Pix[y*s.width+x] = value
		}
	}
	return img
}

func (s *grayStack) picture(i int) video.Picture {
	return video.Picture{Raw: frame.RawFromImage(s.image(i))}
}
