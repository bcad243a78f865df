package bbob

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An instance draws the random parts of a problem. Every draw restarts the
// generator, so their order does not matter.
type instance struct {
	seed int64
	dim  int
}

func newInstance(function, number, dim int) instance {
	return instance{int64(cmp.Or(suite[function].seedOf, function) + 10_000*number), dim}
}

// offset returns an instance with other draws.
func (in instance) offset(by int) instance { return instance{in.seed + int64(by), in.dim} }

// second is the source of an instance's second rotation.
func (in instance) second() instance { return in.offset(1_000_000) }

// uniforms returns n numbers in (0, 1) from Park and Miller's generator behind
// a Bays-Durham shuffle.
func (in instance) uniforms(n int) []float64 {
	const modulus, warmUp = 1<<31 - 1, 8
	state := in.seed
	next := func() int64 {
		state = state * 16807 % modulus
		return state
	}
	for range warmUp {
		next()
	}
	var table [32]int64
	for i := range slices.Backward(table[:]) {
		table[i] = next()
	}
	u, last := make([]float64, n), table[0]
	for i := range u {
		slot := &table[last/(1<<26+1)]
		last, *slot = *slot, next()
		u[i] = float64(last) / modulus
	}
	return u
}

// normals returns n numbers by the Box-Muller transform.
func (in instance) normals(n int) []float64 {
	u, g := in.uniforms(2*n), make([]float64, n)
	for i := range g {
		g[i] = math.Sqrt(-2*math.Log(u[i])) * math.Cos(2*math.Pi*u[n+i])
	}
	return g
}

// permutation returns 0 to n-1 in random order.
func (in instance) permutation(n int) []int {
	order := make([]int, n)
	floats.Argsort(in.uniforms(n), order)
	return order
}

// optimum is a Cauchy number, rounded to hundredths and clipped.
func (in instance) optimum() float64 {
	hundredths := round(1e4 * in.normals(1)[0] / in.offset(1).normals(1)[0])
	return max(-1000, min(1000, hundredths/100))
}

// location returns a point of a grid in [-4, 4]ⁿ, with no coordinate 0.
func (in instance) location() []float64 {
	x := in.uniforms(in.dim)
	for i, u := range x {
		x[i] = cmp.Or(8*math.Floor(1e4*u)/1e4-4, -1e-5)
	}
	return x
}

// rotation orthonormalizes normal columns by modified Gram-Schmidt.
func (in instance) rotation() matrix {
	columns := matrix(slices.Collect(slices.Chunk(in.normals(in.dim*in.dim), in.dim)))
	for i, column := range columns {
		for _, earlier := range columns[:i] {
			floats.AddScaled(column, -floats.Dot(column, earlier), earlier)
		}
		floats.Scale(1/math.Sqrt(floats.Dot(column, column)), column)
	}
	return columns.transpose()
}

// stretchedRotation returns Λ^α times the rotation.
func (in instance) stretchedRotation(alpha float64) matrix {
	m := in.rotation()
	for i, factor := range stretch(alpha, in.dim) {
		floats.Scale(factor, m[i])
	}
	return m
}
