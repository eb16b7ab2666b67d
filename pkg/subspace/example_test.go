package subspace_test

import (
	"fmt"
	"log"
	"math"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/subspace"
)

// stripes returns a 32×32 grating with the given cycles across and down.
func stripes(across, down, phase float64) []float64 {
	image := make([]float64, 32*32)
	for i := range image {
		image[i] = math.Sin(2*math.Pi*(across*float64(i%32)+down*float64(i/32))/32 + phase)
	}
	return image
}

// Every shift of one grating lies in a plane, whatever the filters.
func ExamplePCA() {
	bank, err := filterbank.Spec{Kind: filterbank.Gabor}.Bank(32, 32) // 256 complex filters
	if err != nil {
		log.Fatal(err)
	}
	pca := subspace.NewPCA(bank, 8)
	if err := pca.Learn([][]float64{stripes(2, 3, 0), stripes(2, 3, 1), stripes(2, 3, 2), stripes(2, 3, 4)}, 1); err != nil {
		log.Fatal(err)
	}
	shifted, _ := pca.ReconstructionError(stripes(2, 3, 5))
	turned, _ := pca.ReconstructionError(stripes(3, -2, 0))
	fmt.Println("components:", pca.Rank())
	fmt.Println("explains a shifted grating:", shifted < 1e-9)
	fmt.Println("explains a turned grating:", turned < 1e-9)
	// Output:
	// components: 2
	// explains a shifted grating: true
	// explains a turned grating: false
}

func ExampleModel_Learn() {
	model := subspace.New[float64](3, 1)
	for _, batch := range [][]float64{{0, 0, 1, 1, 1, 1}, {2, 2, 1, 3, 3, 1}} {
		if err := model.Learn(batch, 1); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("mean %.1f, variance %.1f, residual %.1f\n", model.Mean, model.Eigenvalues(), model.Residual([]float64{9, 9, 3}))
	// Output: mean [1.5 1.5 1.0], variance [2.5], residual 4.0
}
