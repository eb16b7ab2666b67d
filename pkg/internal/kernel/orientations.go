package kernel

import "math"

// CellPixels is the side of an orientation cell.
const CellPixels = 4

// Orientations turns a square of pixels into maps of gradient direction.
//
// A gradient g gives max(0, g·u − ‖g‖cos Δ) to the bin of unit vector u, where Δ
// is the angle between bins. It is shared bilinearly among the four nearest
// cells, and each cell is divided by the norm of its 3×3 neighbourhood.
type Orientations struct {
	directions          int
	axes                []float32
	floor, limit        float32
	spill, energy, norm []float32
}

// NewOrientations returns maps for the given number of directions over half a
// turn. Gradients below about noise (grey levels over two pixels) fade out, and
// no value exceeds limit.
func NewOrientations(directions int, noise, limit float64) *Orientations {
	o := &Orientations{directions: directions, limit: float32(limit)}
	for d := range directions {
		sin, cos := math.Sincos(math.Pi * float64(d) / float64(directions))
		o.axes = append(o.axes, float32(cos), float32(sin))
	}
	floor := noise * CellPixels * CellPixels * float64(1-o.axes[2])
	o.floor = float32(floor * floor)
	return o
}

// Compute writes 3·directions planes of side×side cells to dst: each direction
// and its opposite in turn, then each direction's unsigned sum.
//
// pixels has 4·side + 2 rows, of which the first and last only feed gradients.
// Within a row, pixel 4i + p is stored at p·side + i. Cell (i, j) is centred on
// the top-left corner of pixel (4i, 4j + 1); the outermost cells are not exact.
func (o *Orientations) Compute(dst, pixels []float32, side int) {
	n := side * side
	signed := 2 * o.directions * n
	// Each strip adds to its own row of cells and starts the next. The last strip
	// would start the next plane's first row, and is left out.
	o.spill, o.energy, o.norm = resize(o.spill, signed+16), resize(o.energy, n+2*side+32), resize(o.norm, n)
	spill := o.spill[16:]
	o.spill[15] = 0
	for plane := 0; plane < signed; plane += n {
		clear(dst[plane:][:side])
		clear(spill[plane:][:side])
	}
	for row := range side - 1 {
		orientationStrip(dst[row*side:], spill[row*side:], pixels[row*CellPixels*CellPixels*side:],
			o.axes, o.directions, side, n, o.axes[2])
	}
	clear(o.energy)
	cellEnergy(o.energy[side+16:], dst, o.spill[15:], o.directions, n)
	inverseNorm(o.norm, o.energy[15:], side, n, o.floor)
	normaliseBins(dst, dst[signed:], o.norm, o.directions, n, o.limit)
}
