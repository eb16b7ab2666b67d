package frame

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func randomRaw(rng *rand.Rand, format Format, width, height, padding int) Raw {
	raw := Raw{Format: format, Width: width, Height: height, Stride: format.rowBytes(width) + padding}
	least, _ := raw.lengths()
	raw.Data = make([]byte, least)
	for i := range raw.Data {
		raw.Data[i] = byte(rng.Uint32())
	}
	return raw
}

// reference returns Y, Cb and Cr of one pixel, from the formats' definitions.
func reference(r Raw, x, y int) [3]float64 {
	at := func(i int) float64 { return float64(r.Data[i]) }
	row, planes, halfStride := y*r.Stride, r.Stride*r.Height, (r.Stride+1)/2
	switch r.Format {
	case Gray8:
		return [3]float64{at(row + x), 128, 128}
	case I420:
		i := planes + y/2*halfStride + x/2
		return [3]float64{at(row + x), at(i), at(i + (r.Height+1)/2*halfStride)}
	case NV12:
		i := planes + y/2*2*halfStride + x/2*2
		return [3]float64{at(row + x), at(i), at(i + 1)}
	case YUYV:
		return [3]float64{at(row + 2*x), at(row + x/2*4 + 1), at(row + x/2*4 + 3)}
	}
	i := row + r.Format.rowBytes(x)
	red, green, blue := at(i), at(i+1), at(i+2)
	if r.Format == BGR || r.Format == BGRA {
		red, blue = blue, red
	}
	luma := 0.299*red + 0.587*green + 0.114*blue
	return [3]float64{luma, 128 + (blue-luma)/1.772, 128 + (red-luma)/1.402}
}

func planes(f *Frame, level int, r image.Rectangle) [3]Plane {
	cb, cr := f.Chroma(level, r)
	return [3]Plane{f.Luma(level, r), cb, cr}
}

func mustFrame(t testing.TB, raw Raw) *Frame {
	t.Helper()
	f, err := FromRaw(raw)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestLevelsAreBlockMeans(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for format := range formatCount {
		for _, c := range []struct{ width, height, padding, levels int }{{1, 1, 0, MaxLevel}, {37, 21, 3, 1}, {302, 70, 5, 4}, {640, 96, 0, MaxLevel}} {
			raw := randomRaw(rng, format, c.width, c.height, c.padding)
			f := mustFrame(t, raw)
			for level := range c.levels + 1 {
				got := planes(f, level, image.Rect(-5, -5, 1000, 1000))
				if got[0].Rect != f.Bounds(level) {
					t.Fatalf("%v level %d: rectangle %v", format, level, got[0].Rect)
				}
				for y := range got[0].Rect.Max.Y {
					for x := range got[0].Rect.Max.X {
						for channel, want := range blockMean(raw, level, x, y) {
							if value := got[channel].At(x, y); math.Abs(float64(value)-want) > 2.1 {
								t.Fatalf("%v %+v level %d channel %d (%d,%d): %d, want %.2f", format, c, level, channel, x, y, value, want)
							}
						}
					}
				}
			}
			f.Release()
		}
	}
}

func blockMean(raw Raw, level, i, j int) (mean [3]float64) {
	block := image.Rect(i<<level, j<<level, (i+1)<<level, (j+1)<<level).Intersect(image.Rect(0, 0, raw.Width, raw.Height))
	for y := block.Min.Y; y < block.Max.Y; y++ {
		for x := block.Min.X; x < block.Max.X; x++ {
			for channel, value := range reference(raw, x, y) {
				mean[channel] += value / float64(block.Dx()*block.Dy())
			}
		}
	}
	return mean
}

// checkRegionsAgree asks one frame for random regions from several goroutines
// and compares them with the whole levels of another.
func checkRegionsAgree(t *testing.T, whole, parts *Frame) {
	t.Helper()
	var group sync.WaitGroup
	for seed := range uint64(3) {
		group.Go(func() {
			rng := rand.New(rand.NewPCG(seed, 3))
			for range 60 {
				level := rng.IntN(7)
				size := whole.Bounds(level).Max
				corner := image.Pt(rng.IntN(size.X+8)-8, rng.IntN(size.Y+8)-8)
				r := image.Rectangle{corner, corner.Add(image.Pt(rng.IntN(70), rng.IntN(40)))}
				want := planes(whole, level, whole.Bounds(level))
				for channel, got := range planes(parts, level, r) {
					for y := got.Rect.Min.Y; y < got.Rect.Max.Y; y++ {
						if string(got.Row(y)) != string(want[channel].crop(got.Rect).Row(y)) {
							t.Errorf("level %d channel %d region %v differs in row %d", level, channel, r, y)
							return
						}
					}
				}
			}
		})
	}
	group.Wait()
	whole.Release()
	parts.Release()
}

func TestValuesDoNotDependOnTheRegion(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 5))
	for format := range formatCount {
		raw := randomRaw(rng, format, 333, 251, 7)
		checkRegionsAgree(t, mustFrame(t, raw), mustFrame(t, raw))
	}
}

func TestGreyLevelZeroIsBorrowed(t *testing.T) {
	raw := randomRaw(rand.New(rand.NewPCG(6, 7)), Gray8, 40, 30, 2)
	if p := mustFrame(t, raw).Luma(0, image.Rect(3, 2, 9, 9)); &p.Pix[0] != &raw.Data[2*42+3] {
		t.Error("level 0 was copied")
	}
}

func TestBadRawFramesAreNamed(t *testing.T) {
	for _, c := range []struct {
		raw  Raw
		kind error
		text string
	}{
		{Raw{Format: 99, Width: 2, Height: 2}, ErrFormat, "GRAY8"},
		{Raw{Width: 0, Height: 2}, ErrDimensions, "0×2"},
		{Raw{Width: math.MaxInt, Height: math.MaxInt}, ErrTooLarge, "65535"},
		{Raw{Format: RGB, Width: 4, Height: 2, Stride: 4}, ErrDimensions, "stride is 4"},
		{Raw{Width: 4, Height: 2, Stride: math.MaxInt}, ErrDimensions, "stride"},
		{Raw{Format: RGB, Width: 4, Height: 2, Data: make([]byte, 8)}, ErrDataSize, "4×2 RGB needs 24 bytes, got 8; for one byte a pixel, set the format to GRAY8"},
		{Raw{Width: 4, Height: 2, Data: make([]byte, 24)}, ErrDataSize, "RGB or BGR"},
	} {
		if _, err := FromRaw(c.raw); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("got %v, want %v with %q", err, c.kind, c.text)
		}
	}
}

func TestBuffersAreReused(t *testing.T) {
	raw := randomRaw(rand.New(rand.NewPCG(8, 9)), BGR, 640, 480, 0)
	// A pool may drop buffers at any time, so one reuse in many tries is all it promises.
	least := uint64(math.MaxUint64)
	for range 200 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f := mustFrame(t, raw)
		f.Luma(0, image.Rect(0, 0, 64, 16))
		f.Release()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	if least > 8<<10 {
		t.Errorf("a frame allocates %d bytes", least)
	}
}
