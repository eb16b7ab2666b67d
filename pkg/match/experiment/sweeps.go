package experiment

import (
	"fmt"

	"github.com/eigentrack/eigentrack/pkg/match"
)

// Sweep is a plot of the eye experiment: a curve for each variant, over the values of one option.
type Sweep struct {
	Name, Label string
	Values      []int
	Curves      []Variant
	// With returns o with the option set to value.
	With func(o match.Options, value int) match.Options
}

// Sweeps returns the paper's figure 17, the PCA distances against components, and
// its figure 18, least squares SDFs against building patterns at several noise floors.
func Sweeps() []Sweep {
	components := Sweep{
		Name: "components", Label: "principal components", Values: []int{1, 2, 3, 5, 8, 12, 16, 24, 32},
		With: func(o match.Options, n int) match.Options { o.Components = n; return o },
	}
	for _, method := range []match.Method{match.PCACombined, match.PCAExternal, match.PCAMahalanobis, match.PCAInternal, match.PCAProbability} {
		components.Curves = append(components.Curves, Variant{string(method), match.Options{Method: method}})
	}
	building := Sweep{
		Name: "patterns", Label: "building patterns", Values: []int{1, 2, 4, 8, 12, 18, 26, 36},
		With: func(o match.Options, n int) match.Options { o.Building = n; return o },
	}
	// The paper chose its building patterns at random.
	for _, floor := range []float64{0.0001, 0.01, 0.03, 0.1} {
		building.Curves = append(building.Curves, Variant{
			fmt.Sprintf("envelope, floor %g", floor),
			match.Options{Method: match.LeastSquaresEnvelopeSDF, Selection: match.Random, NoiseFloor: floor},
		})
	}
	building.Curves = append(building.Curves,
		Variant{"no envelope", match.Options{Method: match.LeastSquaresSDF, Selection: match.Random}},
		Variant{string(match.MeanTemplate), match.Options{Method: match.MeanTemplate}},
		Variant{string(match.BestTemplate), match.Options{Method: match.BestTemplate}})
	return []Sweep{components, building}
}
