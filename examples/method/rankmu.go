// Package method shows how to write a nes.Method, with only what any user can import.
package method

import (
	"math"

	"github.com/natgrad/natgrad/blas"
	"github.com/natgrad/natgrad/expm"
	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/mat"
)

// RankMu is the natural gradient on a mean and a covariance, with no step size
// and no paths. With NES utilities u and steps y = B·z:
//
//	m ← m + Σ uᵢyᵢ,   B ← B·exp(η/2·Σ uᵢzᵢzᵢᵀ)
type RankMu struct{}

// Name implements nes.Method.
func (RankMu) Name() string { return "rankmu" }

// Start implements nes.Method.
func (RankMu) Start(setup nes.Setup) (nes.State, error) {
	n, lambda := len(setup.Mean), setup.Population
	s := &state{
		setup: setup, eta: 2 / math.Pow(float64(n+1), 1.5), utilities: nes.Utilities(lambda), u: make([]float64, lambda),
		b: blas.NewDense(n, n), z: blas.NewDense(lambda, n), y: blas.NewDense(lambda, n),
		work: expm.Workspace{Backend: setup.Backend},
	}
	for i := range n {
		s.b.Set(i, i, setup.Sigma)
	}
	return s, nil
}

type state struct {
	setup        nes.Setup // its Mean is the current one
	eta          float64
	utilities, u []float64
	b, z, y      *mat.Dense
	work         expm.Workspace
}

func (s *state) Sample() {
	s.setup.Rand.Normals(s.z)
	b, z, y := s.b.RawMatrix(), s.z.RawMatrix(), s.y.RawMatrix()
	s.setup.Backend.Dgemm(blas.NoTrans, blas.Trans, z.Rows, b.Rows, b.Cols, 1, z.Data, z.Stride, b.Data, b.Stride, 0, y.Data, y.Stride)
}

func (s *state) Candidates(dst *mat.Dense, first int) {
	for i := range dst.RawMatrix().Rows {
		dst.SetRow(i, s.setup.Mean)
		s.setup.Backend.Axpy(1, s.y.RawRowView(first+i), dst.RawRowView(i))
	}
}

func (s *state) Update(r *nes.Ranking) error {
	r.Share(s.u, s.utilities)
	for i, u := range s.u {
		s.setup.Backend.Axpy(u, s.y.RawRowView(i), s.setup.Mean)
		s.u[i] *= s.eta / 2
	}
	return s.work.MulExp(s.b, expm.LowRank{Z: s.z, Weights: s.u, Y: s.y})
}

func (s *state) Mean() []float64 { return s.setup.Mean }

// Sigma is the root mean square of the standard deviations.
func (s *state) Sigma() float64 { return s.b.Norm(2) / math.Sqrt(float64(len(s.setup.Mean))) }

func (s *state) StdDevs(dst []float64) {
	s.setup.Backend.RowSquares(dst, s.b)
	for i, variance := range dst {
		dst[i] = math.Sqrt(variance)
	}
}

func (s *state) Marshal(c *nes.Codec) {
	c.Floats(s.setup.Mean)
	c.Matrix(s.b)
	c.Matrix(s.z)
	c.Matrix(s.y)
}
