package nes

import (
	"math"

	"github.com/natgrad/natgrad/blas"
	"github.com/natgrad/natgrad/expm"
)

// XNES is the exponential natural evolution strategy (Glasmachers, Schaul, Yi,
// Wierstra and Schmidhuber, 2010). It samples m + σ·B·z and follows the natural
// gradient in m, ln σ and the matrix logarithm of B.
//
// Its shape can collapse on a long slope, so give it a Sigma near the distance
// to the optimum, and a population of at least 4.
//
// A zero rate means the paper's default, and [Off] freezes that parameter.
type XNES struct {
	EtaMu    float64 // of the mean; 1 by default
	EtaSigma float64 // of the step size; 3(3 + ln n)/(5n√n) by default
	EtaB     float64 // of the shape; the same default
}

// Name returns "xnes".
func (XNES) Name() string { return "xnes" }

// Start implements [Method].
func (x XNES) Start(s Setup) (State, error) {
	if err := checkFullDim(x, s); err != nil {
		return nil, err
	}
	dim, lambda := len(s.Mean), s.Population
	n := float64(dim)
	eta := 3 * (3 + math.Log(n)) / (5 * n * math.Sqrt(n))
	if err := resolve(rate{"EtaMu", &x.EtaMu, 1}, rate{"EtaSigma", &x.EtaSigma, eta}, rate{"EtaB", &x.EtaB, eta}); err != nil {
		return nil, err
	}
	return &xnes{
		XNES:      x,
		full:      newFull(s, blas.NewDense(lambda, dim), blas.NewDense(lambda, dim)),
		utilities: Utilities(lambda),
		u:         make([]float64, lambda),
		w:         make([]float64, lambda),
	}, nil
}

type xnes struct {
	XNES
	full
	utilities []float64 // by rank
	u, w      []float64 // by candidate
}

// Update follows G = Σ uᵢ(zᵢzᵢᵀ - I), split into its trace and the rest:
//
//	m ← m + η_m·σ·B·Σ uᵢzᵢ
//	σ ← σ·exp(η_σ·g_σ/2),   g_σ = tr(G)/n
//	B ← B·exp(η_B·G_B/2),   G_B = G - g_σ·I = Σ uᵢzᵢzᵢᵀ - c·I
func (s *xnes) Update(r *Ranking) error {
	if r.Tied() {
		return nil
	}
	s.backend.RowSquares(s.w, s.z)
	r.Share(s.u, s.utilities)
	var c, sum float64
	for i, u := range s.u {
		c, sum = c+u*s.w[i], sum+u
		s.w[i] = s.EtaB / 2 * u
	}
	c /= float64(len(s.m))

	if err := s.work.MulExp(s.b, expm.LowRank{Shift: -s.EtaB / 2 * c, Z: s.z, Weights: s.w, Y: s.y}); err != nil {
		return err
	}
	s.combine(s.m, s.EtaMu*s.sigma, s.u, s.y, 1)
	s.sigma *= math.Exp(s.EtaSigma / 2 * (c - sum))
	return nil
}
