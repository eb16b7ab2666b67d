package subspace

import (
	"fmt"
	"math"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
)

// PCA is the exact principal component analysis of images' stacked circular
// convolutions with every filter of a bank. The responses are never formed.
// Images are row-major and of the bank's size. Its other methods are safe for
// concurrent use between calls to Learn.
//
// The analysis is complex unless the bank IsReal. For real PCA of the
// responses' real and imaginary parts, at a quarter of the cost, pass bank.Real().
type PCA struct {
	bank  *filterbank.Bank
	model *Model[float64]
	parts int // real numbers in each value: 1 or 2
}

// NewPCA returns an empty analysis that keeps at most the given number of
// components. It panics if that is negative.
func NewPCA(bank *filterbank.Bank, components int) *PCA {
	parts := 2
	if bank.IsReal() {
		parts = 1
	}
	model := New[float64](parts*len(bank.Gain()), parts*components)
	model.paired = parts == 2
	return &PCA{bank, model, parts}
}

// Learn adds images. The first call is batch PCA (the paper's Algorithm 1), and
// later ones update it (Algorithm 2) after scaling the singular values and the
// count so far by forgetting, which is in (0, 1].
func (p *PCA) Learn(images [][]float64, forgetting float64) error {
	vectors := make([]float64, 0, len(images)*p.model.Dim)
	for i, image := range images {
		z, err := p.transform(image)
		if err != nil {
			return fmt.Errorf("image %d: %w", i, err)
		}
		vectors = append(vectors, z...)
	}
	return p.model.Learn(vectors, forgetting)
}

// Rank returns the number of components held.
func (p *PCA) Rank() int { return p.model.Rank() / p.parts }

// Eigenvalues returns the variance of the responses along each component,
// largest first: the scatter matrix's eigenvalues over the number of images.
func (p *PCA) Eigenvalues() []float64 {
	all, values := p.model.Eigenvalues(), make([]float64, p.Rank())
	for k := range values {
		values[k] = all[k*p.parts]
	}
	return values
}

// Embed returns Uᴴ(x−x̄), the coordinates of the image's responses x on the
// components. As in any PCA, each component's phase is arbitrary. Under a real
// bank the imaginary parts are zero.
func (p *PCA) Embed(image []float64) ([]complex128, error) {
	z, err := p.transform(image)
	if err != nil {
		return nil, err
	}
	flat, embedding := make([]float64, p.model.Rank()), make([]complex128, p.Rank())
	p.model.Embed(flat, z)
	for k := range embedding {
		var value [2]float64
		copy(value[:p.parts], flat[k*p.parts:])
		embedding[k] = complex(value[0], value[1])
	}
	return embedding, nil
}

// ReconstructionError returns the squared distance from the image's responses to the subspace.
func (p *PCA) ReconstructionError(image []float64) (float64, error) {
	z, err := p.transform(image)
	if err != nil {
		return 0, err
	}
	return p.model.Residual(z), nil
}

// transform returns a vector with the inner products of the image's responses.
func (p *PCA) transform(image []float64) ([]float64, error) {
	pixels := len(p.bank.Gain())
	if len(image) != pixels {
		size := p.bank.Size()
		return nil, fmt.Errorf("subspace: the image has %d pixels; the bank is for %d×%d", len(image), size.X, size.Y)
	}
	if !(squaredNorm(image) <= math.MaxFloat64) {
		return nil, ErrNotFinite
	}
	z := make([]float64, p.model.Dim)
	if p.parts == 1 {
		p.bank.Filter(z, image)
	} else {
		filtered := make([]complex128, pixels)
		p.bank.FilterComplex(filtered, image)
		for i, value := range filtered {
			z[i], z[pixels+i] = real(value), imag(value)
		}
	}
	scale(z, math.Sqrt(p.bank.Energy()))
	return z, nil
}
