package match

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (m *Image) frame() *frame.Frame { return frame.FromImage(m.Gray()) }

// photograph returns a picture with the statistics of one.
func photograph(seed uint64, width, height int) *Image {
	size := image.Pt(width, height)
	return Resample(frame.FromImage(deadLeaves(size.Mul(2), 8, seeded(seed))), geom.Scaling(2, 2), size)
}

func noisy(m *Image, sigma float64, random *rand.Rand) *Image {
	dst := NewImage(m.Width, m.Height)
	for i, v := range m.Pix {
		dst.Pix[i] = v + float32(sigma*random.NormFloat64())
	}
	return dst
}

func uniform(width, height int, shade float32) *Image {
	m := NewImage(width, height)
	for i := range m.Pix {
		m.Pix[i] = shade
	}
	return m
}

// plant paints the pixels of pattern that keep allows (all, if it is nil) into scene,
// averaging 3×3 bilinear samples a pixel. It shares no code with the search.
func plant(scene, pattern *Image, x, y, degrees, scale float64, keep func(x, y int) bool) {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	pixel := func(i, j float64) float64 {
		return float64(pattern.row(min(max(int(j), 0), pattern.Height-1))[min(max(int(i), 0), pattern.Width-1)])
	}
	offsets := []float64{0.5}
	if scale < 1 {
		offsets = []float64{1.0 / 6, 0.5, 5.0 / 6}
	}
	for k := range scene.Pix {
		total := 0.0
		for _, oy := range offsets {
			for _, ox := range offsets {
				dx, dy := float64(k%scene.Width)+ox-x, float64(k/scene.Width)+oy-y
				u, v := (cos*dx+sin*dy)/scale+float64(pattern.Width)/2, (cos*dy-sin*dx)/scale+float64(pattern.Height)/2
				if u < 0 || v < 0 || u >= float64(pattern.Width) || v >= float64(pattern.Height) || keep != nil && !keep(int(u), int(v)) {
					total += float64(scene.Pix[k])
					continue
				}
				i, j := math.Floor(u-0.5), math.Floor(v-0.5)
				a, b := u-0.5-i, v-0.5-j
				total += (1-b)*((1-a)*pixel(i, j)+a*pixel(i+1, j)) + b*((1-a)*pixel(i, j+1)+a*pixel(i+1, j+1))
			}
		}
		scene.Pix[k] = float32(total / float64(len(offsets)*len(offsets)))
	}
}

const variantSide = 20

// variant returns one of a class's patterns: its prototype, faintly mixed with another picture.
func variant(class int, random *rand.Rand) *Image {
	m := crop(photograph(uint64(100+class), 40, 40), image.Rect(10, 10, 10+variantSide, 10+variantSide))
	for i, v := range photograph(random.Uint64(), variantSide, variantSide).Pix {
		m.Pix[i] = 0.8*m.Pix[i] + 0.2*v
	}
	return noisy(m, 2, random)
}

var classNames = []string{"a", "b", "c"}

// patchTrainer returns a trainer with count variants of each class, and those variants.
func patchTrainer(t testing.TB, o Options, classes, count int) (*Trainer, []*Image) {
	t.Helper()
	trainer, random := must(NewTrainer(o)), seeded(1)
	var patches []*Image
	for i := range classes * count {
		patch := variant(i/count, random).frame()
		if err := trainer.AddPatch(patch, classNames[i/count]); err != nil {
			t.Fatal(err)
		}
		patches = append(patches, Resample(patch, geom.Identity(), patch.Size()))
	}
	return trainer, patches
}

// trained returns an uncalibrated model, and its examples as normalised rows.
func trained(t *testing.T, o Options, classes, count int) (*Model, matrix) {
	t.Helper()
	o.Threshold = 0.5
	trainer, images := patchTrainer(t, o, classes, count)
	var patches matrix
	for _, m := range images {
		normalise(m.Pix, nil)
		patches.add(m.Pix)
	}
	return must(trainer.Train(t.Context(), nil)), patches
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}
