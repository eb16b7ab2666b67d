package synth

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// foliage paints leaves and flowers that fade with depth into a dark ground.
func foliage(width, height int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	ground := rgb(0x0c2233)
	draw.Draw(img, img.Rect, image.NewUniform(ground), image.Point{}, draw.Src)
	unit := math.Sqrt(float64(width * height))
	c := canvas{img, geom.Scaling(unit, unit)}
	random := rand.New(rand.NewPCG(1, 1))
	place := func() (x, y float64) {
		return random.Float64() * float64(width) / unit, random.Float64() * float64(height) / unit
	}
	greens := []uint32{0x2a9d8f, 0x3f8f5f, 0x1f7a8c, 0x6aa56a, 0x2f6690}
	const leaves = 420
	for k := range leaves {
		depth := float64(k) / leaves
		x, y := place()
		length, angle := 0.04+0.05*random.Float64(), 2*math.Pi*random.Float64()
		colour := mix(ground, rgb(greens[random.IntN(len(greens))]), 0.2+0.7*depth*depth)
		c.fill(leaf, x, y, length, 0.36*length, angle, colour)
		c.fill(leaf, x, y, 0.9*length, 0.03*length, angle, mix(colour, ground, 0.45))
	}
	blooms := []uint32{0xe9a6b8, 0xf1d9a7, 0xb8b5e8}
	for k := range 26 {
		x, y := place()
		size, turn := 0.006+0.007*random.Float64(), random.Float64()
		for petal := range 5 {
			angle := turn + 2*math.Pi*float64(petal)/5
			c.fill(ellipse, x+size*math.Cos(angle), y+size*math.Sin(angle), size, 0.6*size, angle, rgb(blooms[k%len(blooms)]))
		}
		c.fill(ellipse, x, y, 0.5*size, 0.5*size, 0, rgb(0xd98e32))
	}
	return img
}

// owl paints a bird that nearly fills the image, on a transparent ground.
// Each plumage has its own colours and markings.
func owl(width, height, plumage int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	c := canvas{img, geom.Scaling(float64(width), float64(height))}
	random := rand.New(rand.NewPCG(2, uint64(plumage)))
	coats := []uint32{0xf08a3c, 0xd9558a, 0x8f7be8, 0xe5b83a, 0xe0523f}
	coat, cream, dark := rgb(coats[plumage%len(coats)]), rgb(0xfff3dc), rgb(0x24141f)
	feathers := []color.NRGBA{rgb(0xe63946), rgb(0xffc145), rgb(0x7b3fa0), rgb(0x20b8c8), mix(coat, dark, 0.5)}
	feather := func() color.NRGBA { return feathers[random.IntN(len(feathers))] }
	const down = math.Pi / 2

	for _, side := range []float64{-1, 1} {
		c.fill(leaf, 0.5+0.33*side, 0.15, 0.18, 0.08, -side*0.95, mix(coat, dark, 0.3))
		c.fill(ellipse, 0.5+0.15*side, 0.96, 0.09, 0.035, 0, rgb(0xffc145))
	}
	c.fill(ellipse, 0.5, 0.6, 0.45, 0.36, 0, mix(coat, dark, 0.15))
	c.fill(ellipse, 0.5, 0.69, 0.3, 0.26, 0, cream)
	for row := range 4 {
		count := 5 - row/2 - row%2
		for k := range count {
			c.fill(leaf, 0.5+0.1*(float64(k)-float64(count-1)/2), 0.62+0.08*float64(row), 0.05, 0.035, down, feather())
		}
	}
	for _, side := range []float64{-1, 1} {
		for row := range 4 {
			r := float64(row)
			c.fill(leaf, 0.5+side*(0.35+0.015*r), 0.8-0.085*r, 0.16, 0.085, down+side*(0.25-0.12*r), mix(feather(), coat, 0.25))
		}
	}
	c.fill(ellipse, 0.5, 0.32, 0.45, 0.25, 0, coat)
	for range 40 {
		angle, reach := math.Pi*random.Float64(), 0.6+0.32*random.Float64()
		c.fill(leaf, 0.5+0.45*reach*math.Cos(angle), 0.32-0.25*reach*math.Sin(angle), 0.022, 0.01, down, mix(coat, dark, 0.55))
	}
	for _, side := range []float64{-1, 1} {
		x := 0.5 + 0.195*side
		c.fill(ellipse, x, 0.34, 0.205, 0.175, 0, mix(coat, dark, 0.6))
		c.fill(ellipse, x, 0.34, 0.18, 0.153, 0, cream)
		c.fill(ellipse, x, 0.34, 0.12, 0.102, 0, rgb(0xffb81f))
		c.fill(ellipse, x+0.015, 0.34, 0.078, 0.066, 0, dark)
		c.fill(ellipse, x-0.015, 0.312, 0.028, 0.024, 0, rgb(0xffffff))
	}
	c.fill(leaf, 0.5, 0.48, 0.085, 0.055, down, rgb(0xc8321f))
	return img
}
