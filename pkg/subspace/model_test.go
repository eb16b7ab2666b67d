package subspace

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func gaussian[T Float](rng *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(rng.NormFloat64())
	}
	return values
}

// decaying returns n vectors whose kth coordinate has deviation 1/(k+1) about 1.
func decaying[T Float](rng *rand.Rand, n, dim int) []T {
	values := gaussian[T](rng, n*dim)
	for i := range values {
		values[i] = 1 + values[i]/T(i%dim+1)
	}
	return values
}

func orthonormalityError[T Float](m *Model[T]) (worst float64) {
	for i := range m.Rank() {
		for j := range i + 1 {
			var product float64
			for k := range m.Dim {
				product += float64(m.Basis[i*m.Dim+k]) * float64(m.Basis[j*m.Dim+k])
			}
			if i == j {
				product--
			}
			worst = max(worst, math.Abs(product))
		}
	}
	return worst
}

func learn[T Float](tb testing.TB, m *Model[T], vectors []T, forgetting float64) {
	tb.Helper()
	if err := m.Learn(vectors, forgetting); err != nil {
		tb.Fatal(err)
	}
}

func TestBatchMatchesSVD(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct{ n, dim, rank int }{{30, 50, 8}, {40, 6, 10}, {300, 200, 6}, {200, 300, 40}, {500, 12, 30}, {200, 9, 0}} {
		data := decaying[float64](rng, c.n, c.dim)
		m := New[float64](c.dim, c.rank)
		learn(t, m, data, 1)
		var reference stat.PC
		if !reference.PrincipalComponents(mat.NewDense(c.n, c.dim, data), nil) {
			t.Fatal("no reference")
		}
		var vectors mat.Dense
		reference.VectorsTo(&vectors)
		scatter := reference.VarsTo(nil)
		floats.Scale(float64(c.n-1), scatter)
		if m.Rank() != min(c.rank, c.dim) || math.Abs(m.Scatter/floats.Sum(scatter)-1) > 1e-10 {
			t.Fatalf("%v: rank %d, scatter %g", c, m.Rank(), m.Scatter)
		}
		for k, singular := range m.Singular {
			got, want := m.Basis[k*c.dim:(k+1)*c.dim], mat.Col(nil, k, &vectors)
			floats.Scale(math.Copysign(1, floats.Dot(got, want)), want)
			if math.Abs(singular*singular-scatter[k]) > 1e-8 || floats.Distance(got, want, 2) > 1e-8 {
				t.Errorf("%v: component %d is off by %g", c, k, floats.Distance(got, want, 2))
			}
		}
	}
}

func TestForgettingScalesSingularValuesAndCount(t *testing.T) {
	m := New[float64](2, 2)
	learn(t, m, []float64{-1, 0, 1, 0}, 1)
	learn(t, m, []float64{0, 4}, 0.5)
	// One old vector's worth is left: scatter 0.5² × 2 along x, and ½ × 4² along y.
	got := []float64{m.Count, m.Mean[0], m.Mean[1], m.Singular[0], m.Singular[1], m.Scatter}
	if want := []float64{2, 0, 2, math.Sqrt(8), math.Sqrt(0.5), 8.5}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBasisStaysOrthonormalOver100000Vectors(t *testing.T) {
	const dim = 64
	rng := rand.New(rand.NewPCG(7, 8))
	m := New[float32](dim, 16)
	var batch []float32
	for update := range 20000 {
		switch update / 2500 % 4 {
		case 0: // a lively scene
			batch = decaying[float32](rng, 5, dim)
		case 1: // a frozen picture
			batch = slices.Repeat(batch[:dim], 5)
		case 2: // large motion in one direction, over faint noise
			batch = gaussian[float32](rng, 5*dim)
			for i := range batch {
				batch[i] = batch[i]*1e-3 + float32(math.Sin(float64(update*5+i/dim)))
			}
		case 3: // black
			clear(batch)
		}
		learn(t, m, batch, 0.95)
		if update%10 == 0 && !(orthonormalityError(m) < 1e-4) {
			t.Fatalf("update %d: orthonormal only to %g", update, orthonormalityError(m))
		}
	}
}

func TestDuplicatesAddNoComponents(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	pair := decaying[float32](rng, 2, 1024)
	for _, copies := range []int{3, 200} {
		m := New[float32](1024, 16)
		learn(t, m, slices.Repeat(pair[:1024], copies), 1)
		if m.Rank() != 0 || m.Residual(pair[:1024]) != 0 {
			t.Errorf("%d copies of one vector: rank %d", copies, m.Rank())
		}
		for range 20 {
			learn(t, m, slices.Repeat(pair, copies), 0.99)
		}
		if m.Rank() != 1 || m.Residual(pair[1024:]) > 1e-8 {
			t.Errorf("%d copies of two vectors: singular values %g", copies, m.Singular)
		}
	}
}

func TestBadInputLeavesTheModelUnchanged(t *testing.T) {
	m := New[float32](2, 2)
	learn(t, m, []float32{1, 2, 3, 5}, 1)
	state := func() string { return fmt.Sprint(m.Mean, m.Basis, m.Singular, m.Count, m.Scatter) }
	before := state()
	for _, bad := range []float32{float32(math.NaN()), float32(math.Inf(1)), 1e30} {
		for _, copies := range []int{1, 200} {
			if err := m.Learn(slices.Repeat([]float32{0, bad, 1, 1}, copies), 1); !errors.Is(err, ErrNotFinite) {
				t.Errorf("%g: %v", bad, err)
			}
		}
	}
	if m.Learn(nil, 1) == nil || m.Learn([]float32{1}, 1) == nil || m.Learn([]float32{1, 1}, 0) == nil {
		t.Error("a bad length or forgetting factor was accepted")
	}
	if state() != before {
		t.Error("the model changed")
	}
}

func BenchmarkTrackerUpdate(b *testing.B) {
	batches := slices.Collect(slices.Chunk(decaying[float32](rand.New(rand.NewPCG(1, 2)), 200, 1024), 5*1024))
	m := New[float32](1024, 16)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		learn(b, m, batches[i%len(batches)], 0.99)
	}
}

func BenchmarkBatch(b *testing.B) {
	for _, c := range []struct{ n, dim, rank int }{{200, 384, 10}, {2000, 384, 10}, {2000, 2048, 16}} {
		data := decaying[float64](rand.New(rand.NewPCG(1, 2)), c.n, c.dim)
		b.Run(fmt.Sprintf("%dx%d/rank%d", c.n, c.dim, c.rank), func(b *testing.B) {
			for b.Loop() {
				learn(b, New[float64](c.dim, c.rank), data, 1)
			}
		})
	}
}
