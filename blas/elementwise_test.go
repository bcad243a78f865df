package blas_test

import (
	"testing"

	"github.com/natgrad/natgrad/blas"
	"github.com/natgrad/natgrad/internal/backendtest"
	"github.com/natgrad/natgrad/internal/mattest"
	"gonum.org/v1/gonum/mat"
)

// The last two shapes take more than one kernel call.
func TestCandidatesFromSteps(t *testing.T) {
	backendtest.Each(t, func(t *testing.T, b *blas.Backend) {
		for _, shape := range [][2]int{{1, 1}, {5, 19}, {5, 100_001}, {2, 300_000}} {
			m, n, rng := shape[0], shape[1], mattest.Rand(1)
			steps, factor, centre := mattest.Dense(rng, m, n), mattest.Normals(rng, n), mattest.Normals(rng, n)
			singles, pairs := blas.NewDense(m, n), blas.NewDense(2*m, n)
			b.Affine(singles, steps, factor, centre)
			b.Pairs(pairs, steps, 0.3, centre)
			check := func(name string, got *mat.Dense, entry func(i, j int) float64) {
				var want mat.Dense
				want.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, got)
				if err := mattest.Error(got, &want); err > 1e-15 {
					t.Errorf("%s of %d×%d has the error %v", name, m, n, err)
				}
			}
			check("Affine", singles, func(i, j int) float64 { return centre[j] + factor[j]*steps.At(i, j) })
			check("Pairs", pairs, func(i, j int) float64 { return centre[j] + float64(1-i%2*2)*0.3*steps.At(i/2, j) })
		}
	})
}
