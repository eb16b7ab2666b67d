package track

import "math"

// The search window is a square of cells, with the target on cell (side/2, side/2).
const (
	windowSide = 32
	cells      = windowSide * windowSide
)

// plane is a complex value for each cell: all the real parts, then the imaginary ones.
type plane [2 * cells]float32

// cellMap returns a function of the offset from the target, on every cell.
func cellMap(f func(x, y float64) float64) []float32 {
	values := make([]float32, cells)
	for i := range values {
		values[i] = float32(f(float64(i%windowSide-windowSide/2), float64(i/windowSide-windowSide/2)))
	}
	return values
}

// signed returns the shift or frequency that a DFT index stands for.
func signed(i int) float64 { return float64((i+windowSide/2)%windowSide - windowSide/2) }

// frequencyMap returns a function of frequency, in cycles a cell, in DFT order.
func frequencyMap(f func(k float64) float64) []float32 {
	values := make([]float32, cells)
	for i := range values {
		values[i] = float32(f(math.Hypot(signed(i%windowSide), signed(i/windowSide)) / windowSide))
	}
	return values
}

var (
	// taper fades the window out toward its edges, which the DFT joins. It also favours small moves.
	taper = cellMap(func(x, y float64) float64 {
		return math.Pow(math.Cos(math.Pi*x/windowSide)*math.Cos(math.Pi*y/windowSide), taperPower)
	})
	// flatTaper favours no place, for searching. Its level is taper's over the target.
	flatTaper = cellMap(func(x, y float64) float64 {
		edge := func(x float64) float64 { return min(1, (windowSide/2-math.Abs(x))/3) }
		return 0.85 * edge(x) * edge(y)
	})
)
