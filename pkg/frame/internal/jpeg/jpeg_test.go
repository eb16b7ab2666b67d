package jpeg

import (
	"bytes"
	"image"
	stdjpeg "image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

func transform(path kernel.Path, block [64]int16) (samples [64]byte) {
	defer kernel.Use(path)()
	inverseDCT(samples[:], 8, [][64]int16{block})
	return samples
}

func randomBlock(rng *rand.Rand, magnitude int) (block [64]int16) {
	for _, place := range unzigzag[:1+rng.IntN(64)] {
		block[place] = int16(rng.IntN(2*magnitude) - magnitude)
	}
	return block
}

func TestInverseDCTMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	basis := func(u, x int) float64 {
		if u == 0 {
			return math.Sqrt(0.125)
		}
		return math.Cos(float64((2*x+1)*u)*math.Pi/16) / 2
	}
	for range 200 {
		block := randomBlock(rng, 200)
		for i, got := range transform(kernel.Active(), block) {
			want := 128.0
			for k, c := range block {
				want += float64(c) * basis(k%8, i%8) * basis(k/8, i/8)
			}
			if math.Abs(float64(got)-min(max(want, 0), 255)) > 0.65 {
				t.Fatalf("sample %d is %d, want %.2f", i, got, want)
			}
		}
	}
}

func TestInverseDCTIsTheSameOnEveryPath(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range 5000 {
		block := randomBlock(rng, 1<<(i%16))
		for _, path := range kernel.Available() {
			if transform(path, block) != transform(kernel.Go, block) {
				t.Fatalf("%v differs from plain Go on %v", path, block)
			}
		}
	}
}

// isPlausible reports whether a block could come from 8-bit samples, with room
// for quantisation. Decoders overflow in different ways on those that cannot.
func isPlausible(c *Component, scan []byte, b block) bool {
	unquantised := *c
	fill(unquantised.quantiser[:], 1)
	var coefficients [64]int16
	unquantised.readBlock(&coefficients, scan, b)
	energy := 0.0
	for k, place := range unzigzag {
		energy += math.Pow(float64(coefficients[place])*float64(c.quantiser[k]), 2)
	}
	return energy < 1500*1500
}

// compare checks that, if both decoders accept data, they agree on every
// sample. It reports whether they both did.
func compare(t *testing.T, data []byte) bool {
	t.Helper()
	m := Parse(data)
	if m == nil {
		return false
	}
	defer m.Release()
	if m.Size.X*m.Size.Y > 1<<18 || m.Index() != nil {
		return false
	}
	var want [][]byte
	var strides []int
	switch img, _ := stdjpeg.Decode(bytes.NewReader(data)); img := img.(type) {
	case *image.Gray:
		want, strides = [][]byte{img.Pix}, []int{img.Stride}
	case *image.YCbCr:
		want, strides = [][]byte{img.Y, img.Cb, img.Cr}, []int{img.YStride, img.CStride, img.CStride}
	}
	for i := range m.Components {
		c := &m.Components[i]
		for n := range c.Blocks().X * c.Blocks().Y {
			x, y := n%c.Blocks().X, n/c.Blocks().X
			var got [64]byte
			m.Decode(got[:], 8, i, image.Rect(x, y, x+1, y+1))
			if want == nil || !isPlausible(c, *m.scan, m.blockRow(c, y).at(x)) {
				continue
			}
			for k, value := range got {
				if p := image.Pt(8*x+k%8, 8*y+k/8); p.X < c.Size.X && p.Y < c.Size.Y {
					if d := int(value) - int(want[i][p.Y*strides[i]+p.X]); d < -1 || d > 1 {
						t.Fatalf("component %d at %v is off by %d", i, p, d)
					}
				}
			}
		}
	}
	return want != nil
}

func baselineFiles(t testing.TB) (files [][]byte) {
	t.Helper()
	paths, _ := filepath.Glob("../../testdata/[4g]*.jpg")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, data)
	}
	return files
}

func TestNoiseAtEveryQuality(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for quality := 1; quality <= 100; quality += 3 {
		img := image.NewRGBA(image.Rect(0, 0, 1+rng.IntN(90), 1+rng.IntN(60)))
		for i := range img.Pix {
			img.Pix[i] = byte(rng.Uint32())
		}
		var file bytes.Buffer
		if err := stdjpeg.Encode(&file, img, &stdjpeg.Options{Quality: quality}); err != nil || !compare(t, file.Bytes()) {
			t.Errorf("quality %d was not decoded (%v)", quality, err)
		}
	}
}

func TestDamagedFilesAgreeOrAreRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	compared := 0
	for _, original := range baselineFiles(t) {
		for i := range 60 {
			data := bytes.Clone(original)
			data[rng.IntN([2]int{650, len(data)}[i%2])] ^= 1 << rng.IntN(8)
			if compare(t, data) {
				compared++
			}
		}
	}
	if compared < 100 {
		t.Errorf("only %d files were compared", compared)
	}
}

func FuzzAgainstStandardLibrary(f *testing.F) {
	for _, data := range baselineFiles(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { compare(t, data) })
}
