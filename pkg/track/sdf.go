package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// plane is one complex plane of the window's size.
type plane [2 * cells]float32

// sdf is a synthetic discriminant function: a correlation filter, learned online,
// whose response to the target is a Gaussian peak.
type sdf struct {
	filter  spectra
	average spectra
	wanted  []float32 // the peak's spectrum, which is real
	support []float32 // how much of the filter each cell keeps, over cells for the inverse DFT
	blob    plane     // a fixed filter for the target's colour: its box less the surround
}

// opposite[k] is the index of frequency −k.
var opposite = func() (index [cells]uint16) {
	for k := range index {
		index[k] = uint16((windowSide-k/windowSide)%windowSide*windowSide + (windowSide-k%windowSide)%windowSide)
	}
	return index
}()

// shape fits the filter's fixed parts to a target of extent cells.
func (f *sdf) shape(extent geom.Point) {
	// A Gaussian's spectrum is a Gaussian; index k stands for frequencies k and k − side.
	sigma := peakWidth * math.Sqrt(extent.X*extent.Y)
	f.wanted = cellMap(func(x, y float64) float64 {
		u, v := 0.5-math.Abs(x)/windowSide, 0.5-math.Abs(y)/windowSide
		return 2 * math.Pi * sigma * sigma * math.Exp(-2*math.Pi*math.Pi*sigma*sigma*(u*u+v*v))
	})
	f.support = cellMap(func(x, y float64) float64 {
		r := math.Pow(math.Pow(math.Abs(2*x/extent.X), supportNorm)+math.Pow(math.Abs(2*y/extent.Y), supportNorm), 1/supportNorm)
		return (1 - filterDecay) / (1 + math.Pow(r/supportReach, supportSharpness)) / cells
	})
	var blob plane
	box := func(x, y, k float64) float64 {
		return min(max(k*extent.X/2+0.5-math.Abs(x), 0), 1) * min(max(k*extent.Y/2+0.5-math.Abs(y), 0), 1) / (k * k * extent.X * extent.Y)
	}
	copy(blob[cells:], cellMap(func(x, y float64) float64 {
		return blobWeight / likelihoodWeight * (box(x, y, blobInner) - blobSurround*box(x, y, blobOuter))
	}))
	kernel.FFT(f.blob[:], blob[:], windowSide)
}

// learn moves the filter the least that gives x the wanted response, which at each
// frequency is X·(Y − XᴴF)/(XᴴX + inertia), and then confines it to the target.
// Repeating the two steps fits the confined filter.
func (f *sdf) learn(x *spectra, inertia float64, rounds int) {
	var power, response, step plane
	kernel.CrossSpectrum(power[:], x[:], x[:], planes, cells)
	// Two real channels share a plane, so their sums are the parts symmetric in ±k.
	for k, minus := range &opposite {
		power[cells+k] = 1 / ((power[k]+power[minus])/2 + float32(inertia))
	}
	for range rounds {
		kernel.CrossSpectrum(response[:], x[:], f.filter[:], planes, cells)
		for k, minus := range &opposite {
			step[k] = (f.wanted[k] - (response[k]+response[minus])/2) * power[cells+k]
			step[cells+k] = (response[cells+int(minus)] - response[cells+k]) / 2 * power[cells+k]
		}
		kernel.AddProducts(f.filter[:], x[:], step[:], planes, cells)
		for p := 0; p < len(f.filter); p += 2 * cells {
			kernel.InverseFFT(response[:], f.filter[p:], windowSide)
			kernel.Multiply(response[:], response[:], f.support, 2, cells)
			kernel.FFT(f.filter[p:], response[:], windowSide)
		}
	}
}

// locate returns the highest peak of the response to x: its offset in cells, and its height.
func (f *sdf) locate(x *spectra) (offset geom.Point, height float64) {
	var spectrum, colour, response, own plane
	kernel.CrossSpectrum(spectrum[:], f.filter[:], x[:], planes, cells)
	kernel.CrossSpectrum(colour[:], f.blob[:], x[orientationChannels*cells:], 1, cells)
	kernel.Blend(colour[:], 1, spectrum[:], 1, colour[:], 0, 2*cells)
	kernel.InverseFFT(response[:], colour[:], windowSide)
	kernel.InverseFFT(own[:], spectrum[:], windowSide)
	best, top := 0, response[0]
	for i, value := range response[:cells] {
		if value > top {
			best, top = i, value
		}
	}
	column, row := best%windowSide, best/windowSide
	at := func(dx, dy int) float64 {
		return float64(response[(row+dy+windowSide)%windowSide*windowSide+(column+dx+windowSide)%windowSide]) / cells
	}
	x0, gainX := vertex(at(-1, 0), at(0, 0), at(1, 0))
	y0, gainY := vertex(at(0, -1), at(0, 0), at(0, 1))
	signed := func(i int) float64 { return float64((i+windowSide/2)%windowSide - windowSide/2) }
	return geom.Point{X: signed(column) + x0, Y: signed(row) + y0}, at(0, 0) * gainX * gainY
}

// vertex fits a Gaussian to three samples round a peak. It returns the peak's
// offset, and its height over the middle sample's.
func vertex(before, middle, after float64) (offset, gain float64) {
	// The pedestal keeps the logarithms finite and tames noisy flanks.
	const pedestal = 0.25
	if !(middle > 0) {
		return 0, 1
	}
	level := func(v float64) float64 { return math.Log((max(v/middle, -0.1) + pedestal) / (1 + pedestal)) }
	a, b := level(before), level(after)
	if !(a+b < 0) {
		return 0, 1
	}
	offset = (a - b) / (2 * (a + b))
	return offset, (1+pedestal)*math.Exp((b-a)*offset/4) - pedestal
}
