package nes

import (
	"math"

	"github.com/natgrad/natgrad/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// normal is what every method's distribution has: candidates m + σ·y, with y a
// linear map of standard normal z.
type normal struct {
	backend *blas.Backend
	rand    Rand
	m       []float64
	sigma   float64
}

func newNormal(s Setup) normal { return normal{s.Backend, s.Rand, s.Mean, s.Sigma} }

func (g *normal) Mean() []float64 { return g.m }
func (g *normal) Sigma() float64  { return g.sigma }

func (g *normal) Marshal(c *Codec) {
	c.Floats(g.m)
	c.Float(&g.sigma)
}

// mirror sets the rows of x to m ± steps ⊙ y, from one row of y for each pair.
// With an odd population the last candidate has no twin.
func (g *normal) mirror(x, y *mat.Dense, steps []float64) {
	lambda, _ := x.Dims()
	for sign := range 2 {
		var to, from mat.Dense
		every := x.RawMatrix()
		every.Rows, every.Data, every.Stride = (lambda+1-sign)/2, every.Data[sign*every.Stride:], 2*every.Stride
		to.SetRawMatrix(every)
		g.backend.Affine(&to, view(&from, y, 0, every.Rows), steps, g.m)
		g.backend.Scale(steps, -1, steps)
	}
}

// pairDifferences sets dst[j] to the weight of candidate 2j less that of its twin.
func pairDifferences(dst, w []float64) {
	for j := range dst {
		if dst[j] = w[2*j]; 2*j+1 < len(w) {
			dst[j] -= w[2*j+1]
		}
	}
}

// combine sets dst ← alpha·Σ w[i]·(row i of a) + beta·dst.
func (g *normal) combine(dst []float64, alpha float64, w []float64, a *mat.Dense, beta float64) {
	raw := a.RawMatrix()
	g.backend.Dgemm(blas.NoTrans, blas.NoTrans, 1, len(dst), len(w), alpha, w, len(w), raw.Data, raw.Stride, beta, dst, len(dst))
}

// product sets c ← alpha·op(a)·op(b) + beta·c.
func (g *normal) product(c *mat.Dense, alpha float64, tA blas.Transpose, a *mat.Dense, tB blas.Transpose, b *mat.Dense, beta float64) {
	ra, rb, rc := a.RawMatrix(), b.RawMatrix(), c.RawMatrix()
	k := ra.Cols
	if tA == blas.Trans {
		k = ra.Rows
	}
	g.backend.Dgemm(tA, tB, rc.Rows, rc.Cols, k, alpha, ra.Data, ra.Stride, rb.Data, rb.Stride, beta, rc.Data, rc.Stride)
}

// injectedStep sets z to the step that reaches x, shortened to a length that a
// random step could have. whiten turns a y into its z.
func (g *normal) injectedStep(z, x []float64, whiten func([]float64)) {
	floats.SubTo(z, x, g.m)
	reach := floats.Norm(z, math.Inf(1)) // kept aside, as it may be huge beside σ
	floats.Scale(1/reach, z)
	whiten(z)
	n := float64(len(z))
	floats.Scale(min(reach/g.sigma, (math.Sqrt(n)+2*n/(n+2))/floats.Norm(z, 2)), z)
	if sum := floats.Sum(z); math.IsNaN(sum - sum) {
		clear(z)
	}
}
