package filterbank

import (
	"cmp"
	"fmt"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"github.com/eigentrack/eigentrack/pkg/internal/field"
)

// Kind is a family of filters.
type Kind int

const (
	// Gabor filters are complex waves of frequency π/σ under a Gaussian envelope of width σ.
	Gabor Kind = iota
	// Gaussian filters are first derivatives, (x − iy) exp(−r²/2σ²), each with unit peak gain.
	Gaussian
	// Intensity is the one filter that changes nothing.
	Intensity
	// Custom filters are the caller's own kernels.
	Custom
)

var kindNames = []string{"gabor", "gaussian", "intensity", "custom"}

// String returns the name that ParseKind reads.
func (k Kind) String() string {
	if k < Gabor || k > Custom {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

// ParseKind returns the kind with the given name, in any letter case.
func ParseKind(name string) (Kind, error) {
	index := slices.Index(kindNames, strings.ToLower(strings.TrimSpace(name)))
	if index < 0 {
		return 0, field.Invalid("kind", strconv.Quote(name), "one of "+strings.Join(kindNames, ", "))
	}
	return Kind(index), nil
}

// Limits on a Spec and on the patches it is applied to.
const (
	MaxScales       = 64
	MaxOrientations = 64
	MaxKernels      = 1024
	MaxTaps         = 1 << 18 // over all of a Spec's kernels
	// MaxSide bounds a patch's sides, and with them the tables that go-dsp keeps
	// for every FFT length it has seen: 17 MB if all lengths are used.
	MaxSide = 1024

	smallestScale, largestScale = 0.25, 1024.0 // pixels
	largestTap                  = 1e12         // keeps H far from overflow
)

// Kernel is one filter. Its origin is the tap at (Width/2, Height/2); a kernel
// larger than the patch wraps round it.
type Kernel struct {
	Width, Height int
	Taps          []complex128 // row-major
}

// Spec describes a bank, whatever the patch size. The zero value is the
// paper's Gabor bank, and a zero number takes its default.
type Spec struct {
	Kind Kind
	// Scales is the number of widths σ, spaced geometrically; 16 by default.
	Scales int
	// Orientations is the number of Gabor directions over half a turn; 16 by default.
	Orientations int
	// MinScale and MaxScale bound σ, in patch pixels: by default 1.5 to 6 for
	// Gabor and 0.5 to 1.6 for Gaussian. Coarser banks track less precisely.
	MinScale, MaxScale float64
	// Kernels are the filters of a Custom bank.
	Kernels []Kernel
}

// FieldError names a setting that is out of range.
type FieldError = field.Error

// withDefaults fills in zero numbers, and clears those that the kind ignores.
func (s Spec) withDefaults() Spec {
	switch s.Kind {
	case Gabor:
		return Spec{Gabor, cmp.Or(s.Scales, 16), cmp.Or(s.Orientations, 16), cmp.Or(s.MinScale, 1.5), cmp.Or(s.MaxScale, 6), nil}
	case Gaussian:
		return Spec{Gaussian, cmp.Or(s.Scales, 16), 1, cmp.Or(s.MinScale, 0.5), cmp.Or(s.MaxScale, 1.6), nil}
	default:
		return Spec{Kind: s.Kind, Kernels: s.Kernels}
	}
}

// Len returns the number of filters.
func (s Spec) Len() int {
	switch s = s.withDefaults(); s.Kind {
	case Intensity:
		return 1
	case Custom:
		return len(s.Kernels)
	default:
		return s.Scales * s.Orientations
	}
}

// Validate returns a *FieldError for the first setting that is out of range.
func (s Spec) Validate() error {
	if s.Kind != Custom && len(s.Kernels) > 0 {
		return field.Invalid("kind", s.Kind.String(), "custom when kernels are given")
	}
	switch s = s.withDefaults(); s.Kind {
	case Gabor, Gaussian:
		return cmp.Or(
			field.Within("scales", s.Scales, 1, MaxScales),
			field.Within("orientations", s.Orientations, 1, MaxOrientations),
			field.Within("min_scale", s.MinScale, smallestScale, largestScale),
			field.Within("max_scale", s.MaxScale, s.MinScale, largestScale),
		)
	case Intensity:
		return nil
	case Custom:
		return validateKernels(s.Kernels)
	default:
		return field.Invalid("kind", s.Kind.String(), "one of "+strings.Join(kindNames, ", "))
	}
}

func validateKernels(kernels []Kernel) error {
	if len(kernels) < 1 || len(kernels) > MaxKernels {
		return field.Invalid("kernels", fmt.Sprintf("%d kernels", len(kernels)), fmt.Sprintf("from 1 to %d kernels", MaxKernels))
	}
	taps, silent := 0, true
	for i, k := range kernels {
		name := fmt.Sprintf("kernels[%d].", i)
		if err := cmp.Or(field.Within(name+"width", k.Width, 1, MaxSide), field.Within(name+"height", k.Height, 1, MaxSide)); err != nil {
			return err
		}
		if len(k.Taps) != k.Width*k.Height {
			return field.Invalid(name+"taps", fmt.Sprintf("%d values", len(k.Taps)), fmt.Sprintf("%d×%d values", k.Width, k.Height))
		}
		if taps += len(k.Taps); taps > MaxTaps {
			return field.Invalid("kernels", fmt.Sprintf("%d taps or more", taps), fmt.Sprintf("at most %d taps in all", MaxTaps))
		}
		for _, tap := range k.Taps {
			if size := cmplx.Abs(tap); !(size <= largestTap) {
				return field.Invalid(name+"taps", tap, fmt.Sprintf("finite and at most %g in size", largestTap))
			}
			silent = silent && tap == 0
		}
	}
	if silent {
		return field.Invalid("kernels", "all zero", "non-zero somewhere")
	}
	return nil
}
