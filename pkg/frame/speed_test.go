package frame

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"
)

// BenchmarkRegion asks what a tracker asks: 200×200 pixels of one level.
func BenchmarkRegion(b *testing.B) {
	for _, format := range []Format{Gray8, I420, YUYV, BGR, RGBA} {
		raw := randomRaw(rand.New(rand.NewPCG(1, 2)), format, 3840, 2160, 0)
		for level := range 5 {
			b.Run(fmt.Sprintf("%v/level=%d", format, level), func(b *testing.B) {
				for b.Loop() {
					f := mustFrame(b, raw)
					planes(f, level, image.Rect(21, 5, 221, 205))
					f.Release()
				}
			})
		}
	}
}
