package filterbank

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
)

func mustBank(tb testing.TB, s Spec, width, height int) *Bank {
	tb.Helper()
	b, err := s.Bank(width, height)
	if err != nil {
		tb.Fatal(err)
	}
	return b
}

func sampled(width, height int, f func(x, y float64) complex128) Kernel {
	k := Kernel{Width: width, Height: height}
	for i := range width * height {
		k.Taps = append(k.Taps, f(float64(i%width-width/2), float64(i/width-height/2)))
	}
	return k
}

func TestGaborMatchesItsFormula(t *testing.T) {
	const width, height = 12, 9
	var kernels []Kernel
	for _, sigma := range []float64{2, 4, 8} {
		for o := range 4 {
			sin, cos := math.Sincos(math.Pi * float64(o) / 4)
			omega := math.Pi / sigma
			kernels = append(kernels, sampled(width, height, func(x, y float64) complex128 {
				envelope := math.Exp(-(x*x+y*y)/(2*sigma*sigma)) / (2 * math.Pi * sigma * sigma)
				return complex(envelope, 0) * (cmplx.Rect(1, omega*(x*cos+y*sin)) - complex(math.Exp(-omega*omega*sigma*sigma/2), 0))
			}))
		}
	}
	got := mustBank(t, Spec{Scales: 3, Orientations: 4, MinScale: 2, MaxScale: 8}, width, height)
	want := mustBank(t, Spec{Kind: Custom, Kernels: kernels}, width, height)
	if !floats.EqualApprox(got.Gain(), want.Gain(), 1e-12) || math.Abs(got.Energy()/want.Energy()-1) > 1e-12 {
		t.Error("the separable spectra differ from those of the sampled formula")
	}
	if got.IsReal() || !got.Real().IsReal() {
		t.Error("half a turn of Gabor filters is complex, and its parts are real")
	}
}

func TestGaussianMatchesItsFormula(t *testing.T) {
	kernel := sampled(10, 7, func(x, y float64) complex128 { return complex(x, -y) * complex(math.Exp(-(x*x+y*y)/8), 0) })
	got := mustBank(t, Spec{Kind: Gaussian, Scales: 1, MinScale: 2, MaxScale: 2}, 10, 7)
	want := mustBank(t, Spec{Kind: Custom, Kernels: []Kernel{kernel}}, 10, 7)
	if !floats.EqualApprox(got.Gain(), want.Gain(), 1e-12) {
		t.Error("the separable spectrum differs from that of the sampled formula")
	}
	if peak := floats.Max(got.Gain()) * math.Sqrt(got.Energy()); math.Abs(peak-1) > 1e-12 {
		t.Errorf("peak gain %g, want 1", peak)
	}
}

func TestFilterKeepsTheInnerProductsOfResponses(t *testing.T) {
	const width, height = 6, 5
	taps := []complex128{1 + 2i, -3, 0.5i}
	bank := mustBank(t, Spec{Kind: Custom, Kernels: []Kernel{{3, 1, taps}}}, width, height)
	rng := rand.New(rand.NewPCG(1, 2))
	var responses, complexForms [2][width * height]complex128
	var realForms [2][width * height]float64
	for n := range 2 {
		patch := make([]float64, width*height)
		for i := range patch {
			patch[i] = rng.Float64()
		}
		for i := range patch {
			for j, tap := range taps {
				responses[n][i] += tap * complex(patch[i/width*width+wrap(i-j+1, width)], 0)
			}
		}
		bank.FilterComplex(complexForms[n][:], patch)
		bank.Filter(realForms[n][:], patch)
	}
	want := cmplxs.Dot(responses[0][:], responses[1][:]) / complex(bank.Energy(), 0)
	if got := cmplxs.Dot(complexForms[0][:], complexForms[1][:]); cmplx.Abs(got-want) > 1e-12 {
		t.Errorf("complex form: %v, want %v", got, want)
	}
	if got := floats.Dot(realForms[0][:], realForms[1][:]); math.Abs(got-real(want)) > 1e-12 {
		t.Errorf("real form: %v, want %v", got, real(want))
	}
}

func TestWeightHasMeanOne(t *testing.T) {
	for filters, spec := range map[int]Spec{
		256: {}, 4: {Scales: 2, Orientations: 2}, 1024: {Scales: 32, Orientations: 32}, 16: {Kind: Gaussian}, 1: {Kind: Intensity},
	} {
		bank := mustBank(t, spec, 32, 32)
		if spec.Len() != filters {
			t.Errorf("%v has %d filters, want %d", spec, spec.Len(), filters)
		}
		for _, gain := range [][]float64{bank.Gain(), bank.RealGain()} {
			if mean := floats.Dot(gain, gain) / 1024; math.Abs(mean-1) > 1e-12 {
				t.Errorf("%v: mean weight %g", spec, mean)
			}
		}
	}
}

func TestRefusalsNameTheField(t *testing.T) {
	custom := func(k ...Kernel) Spec { return Spec{Kind: Custom, Kernels: k} }
	for _, c := range []struct {
		field string
		spec  Spec
		side  int
	}{
		{"kind", Spec{Kind: 9}, 8},
		{"kind", Spec{Kernels: []Kernel{{}}}, 8},
		{"scales", Spec{Scales: -1}, 8},
		{"orientations", Spec{Orientations: 65}, 8},
		{"min_scale", Spec{MinScale: math.NaN()}, 8},
		{"max_scale", Spec{Kind: Gaussian, MinScale: 5}, 8},
		{"kernels", custom(), 8},
		{"kernels", custom(Kernel{1, 1, []complex128{0}}), 8},
		{"kernels[0].taps", custom(Kernel{2, 2, []complex128{1}}), 8},
		{"kernels[0].taps", custom(Kernel{1, 1, []complex128{cmplx.NaN()}}), 8},
		{"patch width", Spec{}, 0},
		{"patch width", Spec{}, MaxSide + 1},
		{"size", Spec{Scales: 64}, MaxSide},
		{"response", Spec{Kind: Gaussian}, 1},
	} {
		_, err := c.spec.Bank(c.side, c.side)
		if refusal, ok := errors.AsType[*FieldError](err); !ok || refusal.Field != c.field {
			t.Errorf("%v on side %d: %v, want a refusal of %s", c.spec, c.side, err, c.field)
		}
	}
}

func TestParseKind(t *testing.T) {
	if kind, err := ParseKind(" Gaussian"); kind != Gaussian || err != nil {
		t.Errorf("got %v, %v", kind, err)
	}
	if _, err := ParseKind("sobel"); err == nil {
		t.Error("an unknown name was accepted")
	}
}

func TestCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	first := mustBank(t, Spec{}, 8, 8)
	for i := range 2 * cachedBanks {
		tap := complex(float64(i+1), 0)
		if bank := mustBank(t, Spec{Kind: Custom, Kernels: []Kernel{{1, 1, []complex128{tap}}}}, 2, 2); bank.Energy() != power(tap) {
			t.Fatalf("kernel %v got another kernel's bank", tap)
		}
		if mustBank(t, Spec{Scales: 16}, 8, 8) != first {
			t.Fatal("a bank in use was rebuilt")
		}
	}
	if len(banks.entries) > cachedBanks {
		t.Errorf("%d banks cached", len(banks.entries))
	}
}

func BenchmarkNewBank(b *testing.B) {
	for b.Loop() {
		if _, err := newBank(Spec{}.withDefaults(), 32, 32); err != nil {
			b.Fatal(err)
		}
	}
}
