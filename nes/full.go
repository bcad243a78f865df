package nes

import (
	"math"

	"github.com/natgrad/natgrad/blas"
	"github.com/natgrad/natgrad/expm"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// maxFullDim is the largest dimension for a method with a full matrix, which
// there takes 3.2 GB.
const maxFullDim = 20_000

// full is the distribution N(m, σ²·B·Bᵀ), with its latest draw.
type full struct {
	normal
	b     *mat.Dense
	z, y  *mat.Dense // one candidate in each row, with y = B·z
	steps []float64  // σ in every coordinate; scratch during Update
	work  expm.Workspace
}

// newFull returns the distribution with B = I, given room for its draws.
func newFull(s Setup, z, y *mat.Dense) full {
	n := len(s.Mean)
	b := blas.NewDense(n, n)
	for i := range n {
		b.Set(i, i, 1)
	}
	return full{normal: newNormal(s), b: b, z: z, y: y, steps: make([]float64, n), work: expm.Workspace{Backend: s.Backend}}
}

func checkFullDim(m Method, s Setup) error {
	if n := len(s.Mean); n > maxFullDim {
		return badConfig("Mean has %d free variables and %s holds at most %d; use SepCMA, SNES, VkDCMA, LMCMA or OpenAIES", n, m.Name(), maxFullDim)
	}
	return nil
}

func (g *full) Sample() {
	g.rand.Normals(g.z)
	g.product(g.y, 1, blas.NoTrans, g.z, blas.Trans, g.b, 0)
	fillWith(g.steps, g.sigma)
}

func (g *full) Candidates(dst *mat.Dense, first int) { g.place(dst, g.y, first, g.steps) }

func (g *full) StdDevs(dst []float64) {
	g.backend.RowSquares(dst, g.b)
	for i, variance := range dst {
		dst[i] = g.sigma * math.Sqrt(variance)
	}
}

func (g *full) Factor() *mat.Dense     { return g.b }
func (g *full) SetFactor(b mat.Matrix) { g.b.Copy(b) }

// whitener factorizes B, and returns the function that sets y ← B⁻¹·y.
// If B is singular, the result is not finite.
func (g *full) whitener() func(y []float64) {
	lu, pivots := mat.DenseCopyOf(g.b).RawMatrix(), make([]int, len(g.m))
	lapack64.Getrf(lu, pivots)
	return func(y []float64) {
		lapack64.Getrs(blas.NoTrans, lu, blas64.General{Rows: len(y), Cols: 1, Stride: 1, Data: y}, pivots)
	}
}

func (g *full) Inject(x *mat.Dense) {
	var z, y mat.Dense
	count, whiten := x.RawMatrix().Rows, g.whitener()
	for i := range count {
		g.injectedStep(g.z.RawRowView(i), x.RawRowView(i), whiten)
	}
	g.product(view(&y, g.y, 0, count), 1, blas.NoTrans, view(&z, g.z, 0, count), blas.Trans, g.b, 0)
}

func (g *full) Marshal(c *Codec) {
	g.normal.Marshal(c)
	c.Matrix(g.b)
	c.Matrix(g.z)
	c.Matrix(g.y)
	fillWith(g.steps, g.sigma)
}
