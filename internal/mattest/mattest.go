// Package mattest makes the matrices that tests and benchmarks share, and
// measures errors with gonum's arithmetic rather than ours.
package mattest

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Eps is the spacing of float64 at 1.
const Eps = 0x1p-52

// Rand returns a seeded generator.
func Rand(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

// Normals returns n standard normal values.
func Normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

// Dense returns an m×n matrix of standard normal values.
func Dense(rng *rand.Rand, m, n int) *mat.Dense { return mat.NewDense(m, n, Normals(rng, m*n)) }

// Sym returns the symmetric matrix with the given upper triangle, stored in both.
func Sym(n int, entry func(i, j int) float64) *mat.SymDense {
	data := make([]float64, n*n)
	for i := range n {
		for j := i; j < n; j++ {
			data[i*n+j] = entry(i, j)
			data[j*n+i] = data[i*n+j]
		}
	}
	return mat.NewSymDense(n, data)
}

// Rotated returns a dense matrix with the given eigenvalues: a diagonal one
// after n random reflections.
func Rotated(rng *rand.Rand, values []float64) *mat.SymDense {
	n := len(values)
	a := Diagonal(values)
	var w mat.VecDense
	for range n {
		u := mat.NewVecDense(n, Normals(rng, n))
		u.ScaleVec(1/u.Norm(2), u)
		w.MulVec(a, u)
		w.AddScaledVec(&w, -mat.Dot(&w, u), u)
		a.RankTwo(a, -2, u, &w)
	}
	return Sym(n, a.At)
}

// Diagonal returns diag(values).
func Diagonal(values []float64) *mat.SymDense {
	return Tridiagonal(len(values), func(i int) (float64, float64) { return values[i], 0 })
}

// Tridiagonal returns the matrix whose row i has d on the diagonal and e to its right.
func Tridiagonal(n int, row func(i int) (d, e float64)) *mat.SymDense {
	return Sym(n, func(i, j int) float64 {
		if j > i+1 {
			return 0
		}
		d, e := row(i)
		return []float64{d, e}[j-i]
	})
}

// Error returns ‖got - want‖/‖want‖ in the Frobenius norm, or ‖got‖ if want is
// zero. It is +Inf where a plain comparison would let NaN pass.
func Error(got, want mat.Matrix) float64 {
	var diff mat.Dense
	diff.Sub(got, want)
	err := diff.Norm(2)
	if norm := mat.Norm(want, 2); norm > 0 {
		err /= norm
	}
	return orInf(err)
}

func orInf(x float64) float64 {
	if math.IsNaN(x) {
		return math.Inf(1)
	}
	return x
}

// Ratios returns LAPACK's measures of an eigendecomposition with the vectors in
// the columns of q: ‖A - QΛQᵀ‖₁/(‖A‖₁·n·ε) and ‖I - QᵀQ‖₁/(n·ε).
func Ratios(a mat.Symmetric, values []float64, q mat.Matrix) (residual, orthogonality float64) {
	n := len(values)
	unit := max(mat.Norm(a, 1), math.SmallestNonzeroFloat64)
	var scaled, r mat.Dense
	scaled.Apply(func(_, j int, v float64) float64 { return v * (values[j] / unit) }, q)
	r.Mul(&scaled, q.T())
	r.Apply(func(i, j int, v float64) float64 { return v - a.At(i, j)/unit }, &r)
	residual = r.Norm(1)
	r.Mul(q.T(), q)
	for i := range n {
		r.Set(i, i, r.At(i, i)-1)
	}
	return orInf(residual / (float64(n) * Eps)), orInf(r.Norm(1) / (float64(n) * Eps))
}
