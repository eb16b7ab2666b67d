package match

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/field"
)

// Limits on a training set.
const (
	MaxExamples = 100_000
	// MaxTrainingPixels counts pictures and labelled windows at the working resolution.
	MaxTrainingPixels = 1 << 28
)

// Label marks one occurrence of a pattern in a whole image.
type Label struct {
	// Class names the pattern, and may be empty.
	Class string
	// Region is its box, of any size and turn. With no width and height, it is a
	// point: the centre of a window of the size in Options.
	Region geom.Region
}

// picture is a training image at the working resolution.
type picture struct {
	*Image
	marks []mark
	// isPatch says that it shows only its one mark, and so has no background.
	isPatch bool
}

// mark is a label in its picture's pixels.
type mark struct {
	placement
	class int
}

// Trainer collects examples one at a time, then builds a model of them. It keeps
// each example at the working resolution, and never its frame.
type Trainer struct {
	options Options
	// size is the pattern's window, and window the same reduced by step.
	size, window image.Point
	step         float64

	pictures         []picture
	classes          []string
	examples, pixels int
	scales           Range
}

// NewTrainer returns a trainer with no examples.
func NewTrainer(o Options) (*Trainer, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	t := &Trainer{options: o, scales: Range{1, 1}}
	if o.Width > 0 {
		return t, t.setSize(image.Pt(o.Width, o.Height))
	}
	return t, nil
}

// Bytes returns about how much memory training on the examples so far will take.
func (t *Trainer) Bytes() int { return 4 * 3 * t.pixels }

func (t *Trainer) setSize(size image.Point) error {
	step := max(1, side(size)/float64(t.options.withDefaults(1).Resolution))
	window := reduced(size, step)
	if min(window.X, window.Y) < 3 || max(window.X, window.Y) > maxWorkingSide {
		return fmt.Errorf("%w: a %s window is %s at the working resolution; allowed 3 to %d a side",
			ErrSize, dimensions(size), dimensions(window), maxWorkingSide)
	}
	t.size, t.window, t.step = size, window, step
	return nil
}

// AddPatch adds a picture that shows one pattern and nothing else. Every patch
// has the window's size.
func (t *Trainer) AddPatch(patch *frame.Frame, class string) error {
	if t.step == 0 {
		if err := t.setSize(patch.Size()); err != nil {
			return err
		}
	}
	if patch.Size() != t.size {
		return fmt.Errorf("%w: this patch is %s and the window %s; give patches of one size, or label boxes in whole images",
			ErrSize, dimensions(patch.Size()), dimensions(t.size))
	}
	pose := placement{centre: middle(t.size), step: t.step}.pose(t.window)
	whole := mark{placement: placement{centre: middle(t.window), step: 1}}
	return t.add(patch, pose, t.window, picture{marks: []mark{whole}, isPatch: true}, []string{class})
}

// AddImage adds a whole image with every occurrence labelled; the rest of it
// supplies negatives. With no labels it is all background.
func (t *Trainer) AddImage(whole *frame.Frame, labels []Label) error {
	for _, label := range labels {
		if err := t.checkLabel(label.Region, whole.Size()); err != nil {
			return err
		}
	}
	if t.step == 0 {
		return field.Invalid("width and height", "absent", "the window's size, unless the first example is a patch or has a box")
	}
	// The image is reduced so that its labels, on average, have the window's size.
	scales, meanLog := make([]float64, len(labels)), 0.0
	for i, label := range labels {
		scales[i] = cmp.Or(math.Sqrt(label.Region.W*label.Region.H)/side(t.size), 1)
		if err := field.Within("a box's size over the window's", scales[i], MinScale, MaxScale); err != nil {
			return err
		}
		meanLog += math.Log(scales[i]) / float64(len(labels))
	}
	step, p, classes := t.step*math.Exp(meanLog), picture{}, make([]string, len(labels))
	for i, label := range labels {
		at := placement{label.Region.Centre().Mul(1 / step), math.Mod(label.Region.Degrees, 360) * math.Pi / 180, scales[i] * t.step / step}
		p.marks, classes[i] = append(p.marks, mark{placement: at}), label.Class
	}
	if err := t.add(whole, geom.Scaling(step, step), reduced(whole.Size(), step), p, classes); err != nil {
		return err
	}
	for _, scale := range scales {
		t.scales = Range{min(t.scales.Min, scale), max(t.scales.Max, scale)}
	}
	return nil
}

func (t *Trainer) checkLabel(r geom.Region, size image.Point) error {
	isPoint := r.W == 0 && r.H == 0
	if err := checkRegion("label", r, size, isPoint); err != nil {
		return err
	}
	if t.step == 0 && !isPoint {
		return t.setSize(image.Pt(int(r.W+0.5), int(r.H+0.5)))
	}
	return nil
}

func checkRegion(name string, r geom.Region, size image.Point, isPoint bool) error {
	centre, longest := r.Centre(), 2*float64(max(size.X, size.Y))
	inside := centre.X >= 0 && centre.Y >= 0 && centre.X <= float64(size.X) && centre.Y <= float64(size.Y)
	if !inside || !(math.Abs(r.Degrees) < 1e6) || !isPoint && !(min(r.W, r.H) >= 1 && max(r.W, r.H) <= longest) {
		return field.Invalid(name, r, fmt.Sprintf("a box of 1 to %g pixels a side with its centre in the %s image", longest, dimensions(size)))
	}
	return nil
}

// add resamples and keeps a picture. After an error nothing has changed.
func (t *Trainer) add(f *frame.Frame, pose geom.Affine, size image.Point, p picture, classes []string) error {
	pixels, examples := t.pixels+area(size)+len(p.marks)*area(t.window), t.examples+len(p.marks)
	if area(size) > maxViewPixels || pixels > MaxTrainingPixels || max(examples, len(t.pictures)+1) > MaxExamples {
		return fmt.Errorf("%w: %d examples and %d working pixels (%d in this picture); allowed %d and %d (%d); use fewer or a lower resolution",
			ErrLimit, examples, pixels, area(size), MaxExamples, MaxTrainingPixels, maxViewPixels)
	}
	p.Image = Resample(f, pose, size)
	names, window := slices.Clip(t.classes), make([]float32, area(t.window))
	for i, class := range classes {
		if p.warp(window, t.window, p.marks[i].pose(t.window)); !normalise(window, nil) {
			return fmt.Errorf("%w: the example is one shade throughout; leave it out, or give it as background", ErrFlat)
		}
		if len(class) > maxNameBytes || !utf8.ValidString(class) {
			return field.Invalid("class", fmt.Sprintf("%.20q…", class), fmt.Sprintf("up to %d bytes of UTF-8", maxNameBytes))
		}
		if !slices.Contains(names, class) {
			names = append(names, class)
		}
		if len(names) > MaxClasses {
			return fmt.Errorf("%w: %d classes, allowed %d", ErrLimit, len(names), MaxClasses)
		}
		p.marks[i].class = slices.Index(names, class)
	}
	t.pictures, t.classes, t.examples, t.pixels = append(t.pictures, p), names, examples, pixels
	return nil
}
