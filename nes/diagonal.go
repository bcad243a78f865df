package nes

import (
	"github.com/natgrad/natgrad/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// diagonal is the distribution N(m, σ²·diag(d)²), with its latest draw.
type diagonal struct {
	normal
	d             []float64
	z             *mat.Dense
	first, second []float64 // scratch for Σ wᵢzᵢ and Σ wᵢzᵢ²
}

func newDiagonal(s Setup) diagonal {
	n := len(s.Mean)
	return diagonal{newNormal(s), fillWith(make([]float64, n), 1), blas.NewDense(s.Population, n), make([]float64, n), make([]float64, n)}
}

func (g *diagonal) Sample() { g.rand.Normals(g.z) }

func (g *diagonal) Candidates(dst *mat.Dense, first int) {
	g.StdDevs(g.first)
	g.place(dst, g.z, first, g.first)
}

func (g *diagonal) StdDevs(dst []float64) { g.backend.Scale(dst, g.sigma, g.d) }

func (g *diagonal) Marshal(c *Codec) {
	g.normal.Marshal(c)
	c.Floats(g.d)
	c.Matrix(g.z)
}

// separable is a diagonal that is the whole distribution, so that it can take injected points.
type separable struct{ diagonal }

func (g *separable) Inject(x *mat.Dense) {
	for i := range x.RawMatrix().Rows {
		g.injectedStep(g.z.RawRowView(i), x.RawRowView(i), func(y []float64) { floats.Div(y, g.d) })
	}
}
