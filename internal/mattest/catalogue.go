package mattest

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// A Kind is a family of symmetric matrices with entries of order 1.
type Kind struct {
	Name string
	New  func(rng *rand.Rand, n int) *mat.SymDense
}

// A spectrum gives the eigenvalue at position t, from 0 to 1.
type spectrum func(t float64) float64

func (s spectrum) values(rng *rand.Rand, n int, signed bool) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = s(float64(i) / float64(max(1, n-1)))
		if signed && rng.IntN(2) == 0 {
			values[i] = -values[i]
		}
	}
	return values
}

// Catalogue returns the matrix types of LAPACK's tests for symmetric
// eigensolvers, and a few more that are hard for divide and conquer.
func Catalogue() []Kind {
	kinds := []Kind{
		{"zero", func(_ *rand.Rand, n int) *mat.SymDense { return mat.NewSymDense(n, nil) }},
		{"identity", func(rng *rand.Rand, n int) *mat.SymDense { return identityPlusRank(rng, n, 0) }},
		{"identity plus low rank", func(rng *rand.Rand, n int) *mat.SymDense { return identityPlusRank(rng, n, 3) }},
		{"uniform", func(rng *rand.Rand, n int) *mat.SymDense { return banded(rng, n, n) }},
		{"banded", func(rng *rand.Rand, n int) *mat.SymDense { return banded(rng, n, 3) }},
		{"ones", func(_ *rand.Rand, n int) *mat.SymDense { return Sym(n, func(int, int) float64 { return 1 }) }},
		{"graded tridiagonal", func(_ *rand.Rand, n int) *mat.SymDense {
			return Tridiagonal(n, func(i int) (float64, float64) {
				d := math.Pow(Eps, float64(i)/float64(n))
				return d, d / 2
			})
		}},
		{"Wilkinson", func(_ *rand.Rand, n int) *mat.SymDense { return wilkinson(n, n) }},
		{"glued Wilkinson", func(_ *rand.Rand, n int) *mat.SymDense { return wilkinson(n, 21) }},
	}
	for _, s := range []struct {
		name string
		spectrum
	}{
		{"even", func(t float64) float64 { return 1 - t*(1-Eps) }},
		{"graded", func(t float64) float64 { return math.Pow(Eps, t) }},
		{"clustered", func(t float64) float64 { return max(Eps, math.Floor(1-t)) }},
	} {
		for i, sign := range []string{"", "signed "} {
			kinds = append(kinds,
				Kind{sign + s.name + " diagonal", func(rng *rand.Rand, n int) *mat.SymDense { return Diagonal(s.values(rng, n, i == 1)) }},
				Kind{sign + s.name, func(rng *rand.Rand, n int) *mat.SymDense { return Rotated(rng, s.values(rng, n, i == 1)) }},
			)
		}
	}
	return kinds
}

func banded(rng *rand.Rand, n, width int) *mat.SymDense {
	return Sym(n, func(i, j int) float64 {
		if j-i > width {
			return 0
		}
		return 2*rng.Float64() - 1
	})
}

func identityPlusRank(rng *rand.Rand, n, rank int) *mat.SymDense {
	a := Tridiagonal(n, func(int) (float64, float64) { return 1, 0 })
	for range rank {
		a.SymRankOne(a, 1/float64(n), mat.NewVecDense(n, Normals(rng, n)))
	}
	return Sym(n, a.At)
}

// wilkinson returns Wilkinson matrices of the given order, glued by tiny entries.
func wilkinson(n, order int) *mat.SymDense {
	return Tridiagonal(n, func(i int) (float64, float64) {
		d := math.Abs(float64(i%order) - float64(order-1)/2)
		if (i+1)%order == 0 {
			return d, 1e-13
		}
		return d, 1
	})
}
