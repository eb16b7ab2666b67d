package match

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// Info describes a model.
type Info struct {
	Method Method `json:"method"`
	// Width and Height are the window in pixels, at scale 1.
	Width    int      `json:"width"`
	Height   int      `json:"height"`
	Classes  []string `json:"classes"`
	Examples int      `json:"examples"`
	// Threshold and Scales are the defaults of a Search.
	Threshold float64 `json:"threshold"`
	Scales    Range   `json:"scales"`
}

func (i Info) size() image.Point { return image.Pt(i.Width, i.Height) }

// Model finds and classifies the patterns that it was trained on. It is safe for concurrent use.
type Model struct {
	info     Info
	detector *detector
}

// Info returns the model's description.
func (m *Model) Info() Info {
	info := m.info
	info.Classes = slices.Clone(info.Classes)
	return info
}

// Find returns the places in scene where any of the model's classes is. It stops early if ctx ends.
func (m *Model) Find(ctx context.Context, scene *frame.Frame, s Search) (Result, error) {
	return m.pattern().find(ctx, scene, s)
}

// SearchBytes returns about the most memory that Find takes for a scene of this size.
func (m *Model) SearchBytes(scene image.Point, s Search) int {
	return m.pattern().searchBytes(scene, s)
}

func (m *Model) pattern() pattern {
	return pattern{
		size: m.info.size(), stages: []*detector{m.detector}, classes: m.info.Classes,
		scales: m.info.Scales, threshold: m.info.Threshold,
	}
}

// Responses returns, for every window that fits in a picture at the model's working
// resolution, a number that grows with the best class's score. Pixel (x, y) is the
// window whose top-left corner is there. Unlike scores, responses never saturate.
func (m *Model) Responses(ctx context.Context, picture *Image) (*Image, error) {
	if size := m.detector.positions(picture.size()); size.X < 1 || size.Y < 1 {
		return nil, fmt.Errorf("%w: a %s window does not fit in %s", ErrSize, dimensions(m.detector.window), dimensions(picture.size()))
	}
	responses := new(Image)
	_, err := m.detector.peaks(ctx, m.detector.prepare.apply(picture), 1, 0, 0, responses)
	return responses, err
}

// ClassScore is how well a patch fits one class, on the scale of a Match's Score.
type ClassScore struct {
	Class string
	Score float64
}

// Classify scores a region of a picture against every class, best first. The zero
// region is the whole picture, which must then have the window's size.
func (m *Model) Classify(picture *frame.Frame, region geom.Region) ([]ClassScore, error) {
	d := m.detector
	var responses []float32
	if region == (geom.Region{}) {
		if picture.Size() != m.info.size() {
			return nil, fmt.Errorf("%w: the patch is %s and the model's window %s; give the box to classify",
				ErrSize, dimensions(picture.Size()), dimensions(m.info.size()))
		}
		pose := placement{centre: middle(picture.Size()), step: d.step}.pose(d.window)
		responses = d.respondTo(d.prepare.apply(Resample(picture, pose, d.window)).Pix)
	} else {
		if err := checkRegion("region", region, picture.Size(), false); err != nil {
			return nil, err
		}
		at := placement{region.Centre(), region.Degrees * math.Pi / 180, math.Sqrt(region.W*region.H) / side(m.info.size())}
		responses = d.surroundings(picture, at, 1).respondAt(at)
	}
	order := indices(len(responses))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(responses[b], responses[a]) })
	scores := make([]ClassScore, len(order))
	for i, class := range order {
		scores[i] = ClassScore{m.info.Classes[class], d.head.link().score(responses[class])}
	}
	return scores, nil
}
