package experiment

import (
	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/match"
)

// Variant is a method with its options, and a name for the two.
type Variant struct {
	Name    string
	Options match.Options
}

// variants returns every method at its defaults, each followed by its listed variations.
func variants(variations map[match.Method][]Variant) []Variant {
	var all []Variant
	for _, method := range match.Methods {
		for _, v := range append([]Variant{{}}, variations[method]...) {
			v.Name, v.Options.Method = string(method)+v.Name, method
			all = append(all, v)
		}
	}
	return all
}

var (
	underContrast = Variant{"+contrast", match.Options{LocalContrast: true}}
	underGabor    = Variant{"+gabor", match.Options{Bank: &filterbank.Spec{Kind: filterbank.Gabor}}}
	underGaussian = Variant{"+gaussian", match.Options{Bank: &filterbank.Spec{Kind: filterbank.Gaussian}}}
)

// EyeVariants returns the rows of the eye experiment. Only the networks, which
// distort their examples anyway, are also given mirror images.
func EyeVariants() []Variant {
	all := variants(map[match.Method][]Variant{
		match.MeanTemplate: {underContrast},
		match.LeastSquaresSDF: {
			{"+random", match.Options{Selection: match.Random}}, {"+worst", match.Options{Selection: match.Worst}},
		},
		match.PCACombined: {underContrast, underGabor, underGaussian, {"+clusters", match.Options{Clusters: 3}}},
	})
	for i, v := range all {
		all[i].Options.Mirror = v.Options.Method == match.SigmoidNetwork || v.Options.Method == match.GaussianNetwork
	}
	return all
}

// ObjectVariants returns the rows of the classification experiment.
func ObjectVariants() []Variant {
	return variants(map[match.Method][]Variant{
		match.BestTemplate: {underContrast},
		match.SDF:          {{"+single", match.Options{Coding: match.Single}}, {"+binary", match.Options{Coding: match.Binary}}},
		match.PCAExternal:  {underContrast, underGabor, underGaussian, {"+clusters", match.Options{Clusters: 2}}},
	})
}
