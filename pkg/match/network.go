package match

import (
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// networkHead is a two-layer approximation network past its filters. It responds
// with the log odds of each class against background.
//
// A sigmoid unit is s(t·x + bias), with a filter t of its own. A Gaussian unit is
// exp(−‖Wx − centre‖²): the filters W are a learned metric that all units share.
type networkHead struct {
	Biases  []float32   `json:"biases,omitempty"`
	Centres [][]float32 `json:"centres,omitempty"`
	// Weights holds, for each class, a weight for each unit and then a constant.
	Weights [][]float32 `json:"weights"`
}

func (h *networkHead) units() int { return len(h.Biases) + len(h.Centres) }

// activate sets dst to one unit's value for each column of projections.
func (h *networkHead) activate(dst []float32, projections matrix, unit int) {
	if len(h.Centres) == 0 {
		kernel.Sigmoid(dst, projections.row(unit), h.Biases[unit])
		return
	}
	clear(dst)
	for i, centre := range h.Centres[unit] {
		kernel.AddSquares(dst, projections.row(i), centre, 1)
	}
	kernel.Decay(dst, dst)
}

func (h *networkHead) respond(dst, projections, work matrix) {
	for c, weights := range h.Weights {
		kernel.Fill(dst.row(c), weights[h.units()])
	}
	for unit := range h.units() {
		h.activate(work.row(0), projections, unit)
		for c, weights := range h.Weights {
			kernel.AddScaled(dst.row(c), work.row(0), weights[unit])
		}
	}
}

func (*networkHead) link() link { return linkLogistic }

func (h *networkHead) fits(filters, classes int) bool {
	first := len(h.Centres) == 0 && len(h.Biases) == filters ||
		len(h.Biases) == 0 && len(h.Centres) > 0 && isTable(h.Centres, len(h.Centres), filters)
	return first && h.units() <= maxFilters && isTable(h.Weights, classes, h.units()+1)
}

// parameter is a matrix that is being learned, with its gradient and Adam's moments.
type parameter struct{ value, gradient, first, second matrix }

func newParameter(value matrix) parameter {
	zero := func() matrix { return newMatrix(value.rows, value.cols) }
	return parameter{value, zero(), zero(), zero()}
}

func (p parameter) step(rate, decay float64) {
	kernel.Adam(p.value.data, p.gradient.data, p.first.data, p.second.data, float32(rate), float32(1-decay))
}

// network is a networkHead and its filters under training.
type network struct {
	gaussian bool
	// shifts has a row a unit: its bias, or its centre.
	filters, shifts, weights parameter

	projections, hidden, outputs, slopes, transposed matrix // scratch
}

// head returns a head that shares the network's parameters.
func (n *network) head() *networkHead {
	h := &networkHead{Weights: slices.Collect(slices.Chunk(n.weights.value.data, n.weights.value.cols))}
	if n.gaussian {
		h.Centres = slices.Collect(slices.Chunk(n.shifts.value.data, n.shifts.value.cols))
	} else {
		h.Biases = n.shifts.value.data
	}
	return h
}

// forward returns the mean cross-entropy of a softmax over the classes and
// background, whose log odds are 0, and leaves its gradient in outputs.
func (n *network) forward(patches matrix, classes []int) float64 {
	h, count := n.head(), patches.rows
	n.projections.reshape(n.filters.value.rows, count)
	n.hidden.reshape(h.units()+1, count)
	n.outputs.reshape(len(h.Weights), count)
	kernel.Dots(n.projections.data, n.filters.value.data, patches.data, patches.cols)
	for unit := range h.units() {
		h.activate(n.hidden.row(unit), n.projections, unit)
	}
	kernel.Fill(n.hidden.row(h.units()), 1)
	kernel.Combine(n.outputs.data, n.weights.value.data, n.hidden.data, count)

	loss, odds := 0.0, make([]float64, n.outputs.rows)
	for i, class := range classes {
		total := 1.0
		for c := range odds {
			odds[c] = math.Exp(float64(min(max(n.outputs.data[c*count+i], -20), 60)))
			total += odds[c]
		}
		loss += math.Log(total)
		if class != background {
			loss -= math.Log(odds[class])
			odds[class] -= total
		}
		for c, o := range odds {
			n.outputs.data[c*count+i] = float32(o / total)
		}
	}
	return loss / float64(count)
}

// backward sets every gradient, after forward on the same patches.
func (n *network) backward(patches matrix) {
	units, count := n.shifts.value.rows, patches.rows
	kernel.Dots(n.weights.gradient.data, n.outputs.data, n.hidden.data, count)
	n.slopes.reshape(units, count)
	kernel.Combine(n.slopes.data, n.transpose(n.weights.value), n.outputs.data, count)
	if n.gaussian {
		n.backThroughGaussians()
		kernel.Combine(n.filters.gradient.data, n.projections.data, patches.data, patches.cols)
		return
	}
	kernel.SigmoidSlope(n.slopes.data, n.hidden.data)
	for unit := range units {
		n.shifts.gradient.data[unit] = kernel.Total(n.slopes.row(unit))
	}
	kernel.Combine(n.filters.gradient.data, n.slopes.data, patches.data, patches.cols)
}

// backThroughGaussians replaces the projections p with their gradient. With g twice
// the slope times the unit's value, ∂/∂centre is Σ g·(p − centre) over patches, and
// ∂/∂p is Σ g·(centre − p) over units.
func (n *network) backThroughGaussians() {
	g, centres, p := n.slopes, n.shifts.value, n.projections
	kernel.Weigh(g.data, n.hidden.data)
	kernel.Rescale(g.data, g.data, 2, 0)
	kernel.Dots(n.shifts.gradient.data, g.data, p.data, g.cols)
	totals, pulls := make([]float32, g.cols), newMatrix(p.rows, p.cols)
	for unit := range g.rows {
		kernel.AddScaled(n.shifts.gradient.row(unit), centres.row(unit), -kernel.Total(g.row(unit)))
		kernel.AddScaled(totals, g.row(unit), -1)
	}
	for i := range p.rows {
		kernel.Weigh(p.row(i), totals)
	}
	kernel.Combine(pulls.data, n.transpose(centres), g.data, g.cols)
	kernel.AddScaled(p.data, pulls.data, 1)
}

func (n *network) transpose(m matrix) []float32 {
	n.transposed.reshape(m.cols, m.rows)
	for i, v := range m.data {
		n.transposed.data[i%m.cols*m.rows+i/m.cols] = v
	}
	return n.transposed.data
}

// step moves the parameters down their gradients. pace, at most 1, scales the rates.
func (n *network) step(pace float64) {
	rate, decay := 0.5*pace, 1e-3*pace
	if n.gaussian {
		rate *= 0.3 // a longer step lands where every unit is 0, and has no slope
	}
	n.filters.step(rate/math.Sqrt(float64(n.filters.value.cols)), decay)
	n.shifts.step(pace*0.01, 0)
	n.weights.step(pace*0.02, decay*0.3)
}
