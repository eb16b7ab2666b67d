package kernel

// Opposite returns the index of frequency −k in a plane of the given side.
func Opposite(k, side int) int { return (side-k/side)%side*side + (side-k%side)%side }

// PairEnergy gives Σ w|A|² and Σ w|B|² from the spectrum Z = A + iB of two real
// planes, with no inverse transform. For w(k) = w(−k), their sum is Σ w|Z|² and
// their difference Σ w·Re Z(k)Z(−k).
type PairEnergy struct {
	side int
	// Off the axes, −k is at index side² + side − k, so a kernel takes the rows up
	// to the middle one. The axes wrap differently, and are listed.
	inner []float32
	axes  []frequencyPair
}

type frequencyPair struct {
	k, minus int32
	weight   float32
}

// NewPairEnergy takes a weight for each frequency, the same at k and −k.
func NewPairEnergy(weight []float32, side int) *PairEnergy {
	e := &PairEnergy{side: side, inner: make([]float32, side*side/2)}
	for k, w := range weight {
		minus := Opposite(k, side)
		if minus == k {
			w /= 2
		}
		switch {
		case minus < k:
		case k < side || k%side == 0:
			e.axes = append(e.axes, frequencyPair{int32(k), int32(minus), w})
		default:
			e.inner[k-side-1] = w
		}
	}
	return e
}

// Of returns the two energies.
func (e *PairEnergy) Of(spectrum []float32) (a, b float32) {
	n := e.side * e.side
	var sums [2]float32
	mirroredSums(sums[:], spectrum, e.inner, n, e.side+1, n-1, n/2)
	re, im := spectrum[:n], spectrum[n:2*n]
	for _, p := range e.axes {
		zr, zi, mr, mi := re[p.k], im[p.k], re[p.minus], im[p.minus]
		sums[0] += p.weight * (zr*zr + zi*zi + mr*mr + mi*mi)
		sums[1] += p.weight * (zr*mr - zi*mi)
	}
	return sums[0]/2 + sums[1], sums[0]/2 - sums[1]
}
