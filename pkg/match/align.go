package match

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// aligner settles a template's pose by Gauss-Newton steps. It leaves out the
// outermost pixels: the background just past them bends the peak of the correlation
// toward whichever side is more like the template.
type aligner struct {
	*detector
	// basis holds a constant, the template, and its change with each free parameter.
	basis  matrix
	normal mat.Cholesky
	// turn and grow are the rows of those parameters, or 0 if they are not free.
	turn, grow int
}

// newAligner returns nil if the template has too little inside to align by.
func (f *finder) newAligner(d *detector) *aligner {
	a, rows := &aligner{detector: d}, 4
	if f.angles.span() > 0 {
		a.turn, rows = rows, rows+1
	}
	if f.logScales.span() > 0 {
		a.grow, rows = rows, rows+1
	}
	a.basis = newMatrix(rows, area(d.window))
	t, width, half, radius := d.filters.data, d.window.X, middle(d.window), d.radius()
	for y := 1; y < d.window.Y-1; y++ {
		for x := 1; x < width-1; x++ {
			k := y*width + x
			if m := d.mask; m != nil && m[k]*m[k-1]*m[k+1]*m[k-width]*m[k+width] == 0 {
				continue
			}
			across, down := (t[k+1]-t[k-1])/2, (t[k+width]-t[k-width])/2
			u, v := float32((float64(x)+0.5-half.X)/radius), float32((float64(y)+0.5-half.Y)/radius)
			column := [6]float32{}
			column[a.turn], column[a.grow] = u*down-v*across, u*across+v*down
			column[0], column[1], column[2], column[3] = 1, t[k], across, down
			for row, value := range column[:rows] {
				a.basis.data[row*len(t)+k] = value
			}
		}
	}
	normal := mat.NewSymDense(rows, convert[float64](a.basis.products(a.basis).data))
	// Damping holds still a direction in which the template does not change, as along an edge.
	damping := 1e-3 * (normal.At(2, 2) + normal.At(3, 3))
	for i := 2; i < rows; i++ {
		normal.SetSym(i, i, normal.At(i, i)+damping)
	}
	if kernel.Total(a.basis.row(0)) < 36 || !a.normal.Factorize(normal) {
		return nil
	}
	return a
}

// improve takes one step, unless the scene asks for more than a pixel.
func (a *aligner) improve(f *finder, p placement) placement {
	step := p.step * a.step
	window := Resample(f.scene, placement{p.centre, p.angle, step}.pose(a.window), a.window).Pix
	centre(window, a.mask)
	var fit mat.VecDense
	if a.normal.SolveVecTo(&fit, a.basis.products(matrixOf(len(window), window)).dense().ColView(0)) != nil || !(fit.AtVec(1) > 0) {
		return p
	}
	// The window is gain·template(x + δ), so the pattern lies at −δ.
	fit.ScaleVec(-1/fit.AtVec(1), &fit)
	if !(mat.Norm(fit.SliceVec(2, fit.Len()), 2) < 1) {
		return p
	}
	p.centre = p.centre.Add(geom.Rotation(p.angle).Apply(geom.Point{X: fit.AtVec(2), Y: fit.AtVec(3)}).Mul(step))
	if a.turn > 0 {
		p.angle += fit.AtVec(a.turn) / a.radius()
	}
	if a.grow > 0 {
		p.step *= math.Exp(fit.AtVec(a.grow) / a.radius())
	}
	return f.allowed(p)
}

// exact is the correlation above which a match is a copy, and is where it was found.
const exact = 0.99999

// align returns the function that settles a match of a template.
func (f *finder) align() func(candidate) candidate {
	aligners := make([]func() *aligner, len(f.stages))
	for i, d := range f.stages {
		aligners[i] = sync.OnceValue(func() *aligner { return f.newAligner(d) })
	}
	return func(c candidate) candidate {
		if c.response > exact {
			return c
		}
		if a := aligners[f.lastStage(c)](); a != nil {
			c.placement = a.improve(f, a.improve(f, c.placement))
		}
		return c
	}
}
