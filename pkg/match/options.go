package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/internal/field"
)

// Method is a way to build a model. The empty Method is the one that measures best.
type Method string

// The methods. docs/match-methods.md gives their formulas.
const (
	MeanTemplate            Method = "mean-template"
	BestTemplate            Method = "best-template"
	Eigenvector             Method = "eigenvector"
	Whitened                Method = "whitened"
	Expansion               Method = "expansion"
	SDF                     Method = "sdf"
	LeastSquaresSDF         Method = "least-squares-sdf"
	EnvelopeSDF             Method = "envelope-sdf"
	LeastSquaresEnvelopeSDF Method = "least-squares-envelope-sdf"
	ShapedSDF               Method = "shaped-sdf"
	PCAExternal             Method = "pca-external"
	PCAInternal             Method = "pca-internal"
	PCAMahalanobis          Method = "pca-mahalanobis"
	PCACombined             Method = "pca-combined"
	PCAProbability          Method = "pca-probability"
	SigmoidNetwork          Method = "sigmoid-network"
	GaussianNetwork         Method = "gaussian-network"
)

// Methods lists every method.
var Methods = []Method{
	MeanTemplate, BestTemplate, Eigenvector, Whitened, Expansion,
	SDF, LeastSquaresSDF, EnvelopeSDF, LeastSquaresEnvelopeSDF, ShapedSDF,
	PCAExternal, PCAInternal, PCAMahalanobis, PCACombined, PCAProbability,
	SigmoidNetwork, GaussianNetwork,
}

func (m Method) isNetwork() bool { return m == SigmoidNetwork || m == GaussianNetwork }

func (m Method) isPCA() bool { return strings.HasPrefix(string(m), "pca-") }

// Coding is how an SDF's outputs tell classes apart.
type Coding string

// The codings.
const (
	PerClass Coding = "per-class" // a filter a class, with output 1 for it and 0 for the rest
	Single   Coding = "single"    // one filter, with outputs 1, 2, 3, …
	Binary   Coding = "binary"    // a filter for each bit of those numbers
)

// Selection is how a least squares SDF chooses the examples that it is built of.
type Selection string

// The selections.
const (
	Random  Selection = "random"
	Cluster Selection = "cluster" // the example nearest the centre of each cluster
	Worst   Selection = "worst"   // the worst-matched example so far, one at a time
)

// Limits on a model.
const (
	MaxClasses    = 256
	MaxResolution = 128
	maxFilters    = 1024
	maxTaps       = 1 << 21 // over all filters
	// maxWorkingSide bounds a working window's longer side, and so go-dsp's tables.
	maxWorkingSide = 512
	maxNameBytes   = 100
)

// Options say how to train. A zero field takes its default, and a method ignores
// the fields of other methods.
type Options struct {
	Method Method
	// Width and Height are the window in pixels; by default the first patch's or box's size.
	Width, Height int
	// Resolution bounds the detail: a window of more than Resolution² pixels is
	// reduced to that many. The default is 32.
	Resolution int
	// Mirror makes each example's mirror image an example too.
	Mirror bool
	// LocalContrast first compares each pixel with the mean of its neighbourhood.
	LocalContrast bool
	// Bank, if not nil, filters pictures so that distances are those of its responses.
	Bank *filterbank.Spec
	// Threshold is the least score of a match; by default it is calibrated.
	Threshold float64

	// Coding is for SDFs; PerClass by default.
	Coding Coding
	// Building is the number of examples a class that a least squares SDF is built of; 4 by default.
	Building int
	// Selection chooses them; Cluster by default.
	Selection Selection
	// NoiseFloor bounds a spectral envelope from below, as a share of its peak; 0.03 by default.
	NoiseFloor float64
	// PeakWidth is the standard deviation of a shaped SDF's peak in working pixels; 1.5 by default.
	PeakWidth float64

	// Components is the rank of a principal subspace: by default 3 for one class and 10 for several.
	Components int
	// Clusters is the number of local subspaces a class; 1 by default.
	Clusters int
	// ResidualFactor accepts a squared residual under that multiple of the sum of
	// the dropped eigenvalues. By default the limit is the 99% point of held-out examples.
	ResidualFactor float64

	// Units is the size of a network's first layer; by default 32, or 4 a class.
	Units int
	// Seed fixes every random choice.
	Seed uint64
}

// Validate returns a *FieldError for the first field out of range.
func (o Options) Validate() error {
	if (o.Width == 0) != (o.Height == 0) {
		return field.Invalid("width and height", fmt.Sprintf("%d×%d", o.Width, o.Height), "both or neither")
	}
	var bank error
	if o.Bank != nil {
		bank = field.In("bank", o.Bank.Validate())
	}
	o = o.withDefaults(1)
	return cmp.Or(
		oneOf("method", cmp.Or(o.Method, SigmoidNetwork), Methods...),
		field.Within("width", cmp.Or(o.Width, 3), 3, 1<<16), field.Within("height", cmp.Or(o.Height, 3), 3, 1<<16),
		field.Within("resolution", o.Resolution, 8, MaxResolution), bank, field.Within("threshold", o.Threshold, -1, 1),
		oneOf("coding", o.Coding, PerClass, Single, Binary),
		field.Within("building", o.Building, 1, maxBuilding), oneOf("selection", o.Selection, Random, Cluster, Worst),
		field.Within("noise_floor", o.NoiseFloor, 1e-9, 1), field.Within("peak_width", o.PeakWidth, 0.1, 32),
		field.Within("components", o.Components, 1, 128), field.Within("clusters", o.Clusters, 1, 64),
		field.Within("residual_factor", o.ResidualFactor, 0, 1000), field.Within("units", o.Units, 2, 256),
	)
}

func oneOf[T ~string](name string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return field.Invalid(name, fmt.Sprintf("%q", value), strings.ReplaceAll(strings.Trim(fmt.Sprint(allowed), "[]"), " ", ", "))
}

func (o Options) withDefaults(classes int) Options {
	components := 3
	if classes > 1 {
		components = 10
	}
	o.Resolution, o.Components, o.Clusters = cmp.Or(o.Resolution, 32), cmp.Or(o.Components, components), cmp.Or(o.Clusters, 1)
	o.Coding, o.Building, o.Selection = cmp.Or(o.Coding, PerClass), cmp.Or(o.Building, 4), cmp.Or(o.Selection, Cluster)
	o.NoiseFloor, o.PeakWidth = cmp.Or(o.NoiseFloor, 0.03), cmp.Or(o.PeakWidth, 1.5)
	o.Units = cmp.Or(o.Units, min(max(32, 4*classes), 128))
	return o
}
