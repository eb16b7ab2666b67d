package match

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// directCorrelation is the definition, in float64.
func directCorrelation(m *Image, x, y int, window image.Point, filter, mask []float32) float64 {
	var count, sum, squares, product float64
	for k := range filter {
		if v := float64(m.row(y + k/window.X)[x+k%window.X]); mask == nil || mask[k] > 0 {
			count, sum, squares = count+1, sum+v, squares+v*v
		}
	}
	for k, tap := range filter {
		product += float64(tap) * (float64(m.row(y + k/window.X)[x+k%window.X]) - sum/count)
	}
	return product / math.Sqrt(squares-sum*sum/count)
}

func checkAgainstDirect(t *testing.T, m *Image, d *detector, tolerance float64) {
	t.Helper()
	random := seeded(3)
	responses := new(Image)
	must(d.peaks(t.Context(), m, 2, 0, 0, responses))
	for n := range 300 {
		k := random.IntN(len(responses.Pix))
		if n < 2 {
			k = n * (len(responses.Pix) - 1)
		}
		want := math.Inf(-1)
		for filter := range slices.Chunk(d.filters.data, d.filters.cols) {
			want = max(want, directCorrelation(m, k%responses.Width, k/responses.Width, d.window, filter, d.mask))
		}
		if got := float64(responses.Pix[k]); !(math.Abs(got-want) <= tolerance) {
			t.Fatalf("%d filters of %v in %v, masked %t: response %d is %g, want %g", d.filters.rows, d.window, m.size(), d.mask != nil, k, got, want)
		}
	}
}

func randomDetector(seed uint64, window image.Point, filters int, masked bool) *detector {
	random := seeded(seed)
	d := &detector{step: 1, head: &correlationHead{make([]int, filters)}, classes: 1}
	d.correlator = newCorrelator(window, noisy(NewImage(area(window), filters), 50, random).Pix)
	for i := 0; masked && i < area(window); i++ {
		d.mask = append(d.mask, float32(min(1, random.IntN(4))))
	}
	for i := range filters {
		normalise(d.filters.row(i), d.mask)
	}
	return d
}

func TestFFTCorrelationEqualsDirectCorrelation(t *testing.T) {
	for _, path := range kernel.Available() {
		t.Run(path.String(), func(t *testing.T) {
			defer kernel.Use(path)()
			random := seeded(1)
			for n := range uint64(24) {
				window := image.Pt(3+random.IntN(70), 3+random.IntN(50))
				size := window.Add(image.Pt(random.IntN(250), random.IntN(200)).Mul(min(1, int(n))))
				d := randomDetector(n, window, []int{1, 1, 2, 3, 1, 6}[n%6], n%6 == 4)
				checkAgainstDirect(t, noisy(uniform(size.X, size.Y, 128), 30, random), d, 2e-5)
			}
		})
	}
}

func TestFaintDetailBesideStrongContrastKeepsItsScore(t *testing.T) {
	m := noisy(uniform(300, 200, 254), 0.3, seeded(1))
	for y := range m.Height {
		kernel.Rescale(m.row(y)[:90], m.row(y), 1, -253)
	}
	checkAgainstDirect(t, m, randomDetector(1, image.Pt(32, 32), 1, false), 1e-4)
}

func TestKernelOfABankFiltersAsTheBankDoes(t *testing.T) {
	size := image.Pt(12, 9)
	patch, periodic := noisy(uniform(size.X, size.Y, 100), 30, seeded(1)), NewImage(3*size.X, 3*size.Y)
	for k := range periodic.Pix {
		periodic.Pix[k] = patch.row(k / periodic.Width % size.Y)[k%size.X]
	}
	for _, kind := range []filterbank.Kind{filterbank.Gabor, filterbank.Gaussian, filterbank.Intensity} {
		bank, want := must(filterbank.Spec{Kind: kind}.Bank(size.X, size.Y)), convert[float64](patch.Pix)
		bank.Filter(want, want)
		taps := kernelOf(bank.RealGain(), size)
		got := crop(preprocess{taps: newCorrelator(taps.size(), taps.Pix)}.apply(periodic), image.Rectangle{size, size.Mul(2)})
		for k := range want {
			near(t, kind.String(), float64(got.Pix[k]), want[k], 0.01)
		}
	}
}

func TestLocalContrastComparesAPixelWithItsNeighbourhood(t *testing.T) {
	m := noisy(uniform(21, 17, 100), 20, seeded(1))
	got := localContrast(m, 2)
	for _, p := range []image.Point{{0, 0}, {9, 8}, {20, 16}} {
		v, mean := float64(m.row(p.Y)[p.X]), float64(kernel.Total(crop(m, image.Rect(-2, -2, 3, 3).Add(p)).Pix))/25
		near(t, "contrast", float64(got.row(p.Y)[p.X]), 255*(v+8)/(v+mean+16), 1e-3)
	}
}

func TestResampleKeepsPositionsAndRemovesFineDetail(t *testing.T) {
	m := NewImage(700, 700)
	for _, step := range []float64{1.7, 3, 9.3} {
		// A ramp, under stripes at 1.5 times the highest frequency that the result can hold.
		for k := range m.Pix {
			x := float64(k%m.Width) + 0.5
			m.Pix[k] = float32(58 + x/5 + 50*math.Cos(1.5*math.Pi*x/step))
		}
		pose := placement{geom.Point{X: 350.3, Y: 350}, 0.1, step}.pose(image.Pt(50, 50))
		squares := 0.0
		for k, v := range Resample(m.frame(), pose, image.Pt(50, 50)).Pix {
			squares += math.Pow(float64(v)-58-pose.Apply(geom.Point{X: float64(k%50) + 0.5, Y: float64(k/50) + 0.5}).X/5, 2)
		}
		near(t, "share of the stripes left", math.Sqrt(squares/2500)/(50/math.Sqrt2), 0, 0.2)
	}
}

func TestTilesFindTheSamePeaksAsTheWholeMap(t *testing.T) {
	d, whole := randomDetector(1, image.Pt(9, 7), 1, false), new(Image)
	got := map[image.Point]geom.Point{}
	for _, p := range must(d.peaks(t.Context(), noisy(uniform(500, 300, 128), 30, seeded(2)), 2, 0.1, 1<<20, whole)) {
		got[p.at] = p.offset
	}
	want := maxima(whole, image.Rectangle{Max: whole.size()}, 0.1)
	for _, p := range want {
		if offset, ok := got[p.at]; !ok || offset.Distance(subpixel(whole, p.at)) > 1e-3 {
			t.Errorf("the peak at %v: found %t, with offset %v", p.at, ok, offset)
		}
	}
	if len(got) != len(want) || len(d.plan(whole).parts) < 4 {
		t.Errorf("%d peaks in %d tiles, want %d in several", len(got), len(d.plan(whole).parts), len(want))
	}
}
