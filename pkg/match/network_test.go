package match

import (
	"fmt"
	"testing"
)

func TestNetworkGradientsMatchDifferences(t *testing.T) {
	const dim, units, count = 20, 3, 40
	for _, gaussian := range []bool{false, true} {
		random := seeded(1)
		draw := func(rows, cols int, sigma float64) matrix {
			return matrixOf(cols, noisy(NewImage(cols, rows), sigma, random).Pix)
		}
		shifts := 1
		if gaussian {
			shifts = units
		}
		n := &network{
			gaussian: gaussian, filters: newParameter(draw(units, dim, 0.4)),
			shifts: newParameter(draw(units, shifts, 0.4)), weights: newParameter(draw(2, units+1, 1)),
		}
		patches, classes := draw(count, dim, 0.25), make([]int, count)
		for i := range classes {
			classes[i] = i%3 - 1
		}
		n.forward(patches, classes)
		n.backward(patches)
		for which, p := range []parameter{n.filters, n.shifts, n.weights} {
			for i, value := range p.value.data {
				const step = 0.02
				p.value.data[i] = value + step
				ahead := n.forward(patches, classes)
				p.value.data[i] = value - step
				behind := n.forward(patches, classes)
				p.value.data[i] = value
				near(t, fmt.Sprint("gaussian ", gaussian, ", parameter ", which), float64(p.gradient.data[i]), count*(ahead-behind)/(2*step), 0.01)
			}
		}
	}
}
