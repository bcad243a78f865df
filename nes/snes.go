package nes

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// SNES is the separable natural evolution strategy: xNES with one standard
// deviation for each coordinate, at O(λn) a generation.
//
// A zero rate means the paper's default, and [Off] freezes that parameter.
type SNES struct {
	EtaMu    float64 // of the mean; 1 by default
	EtaSigma float64 // of the standard deviations; (3 + ln n)/(5√n) by default
}

// Name returns "snes".
func (SNES) Name() string { return "snes" }

// Start implements [Method].
func (x SNES) Start(s Setup) (State, error) {
	n := float64(len(s.Mean))
	if err := resolve(rate{"EtaMu", &x.EtaMu, 1}, rate{"EtaSigma", &x.EtaSigma, (3 + math.Log(n)) / (5 * math.Sqrt(n))}); err != nil {
		return nil, err
	}
	return &snes{x, separable{newDiagonal(s)}, Utilities(s.Population), make([]float64, s.Population)}, nil
}

type snes struct {
	SNES
	separable
	utilities, u []float64 // by rank; by candidate
}

// Update follows, with s = σ·d,
//
//	m ← m + η_m·s ⊙ Σ uᵢzᵢ
//	s ← s ⊙ exp(η_σ/2·Σ uᵢ(zᵢ² - 1))
//
// and gives σ the part of the change that all coordinates share.
func (s *snes) Update(r *Ranking) error {
	if r.Tied() {
		return nil
	}
	r.Share(s.u, s.utilities)
	s.backend.Moments(s.first, s.second, s.u, s.z)
	shared := floats.Sum(s.second) / float64(len(s.m))
	for j, d := range s.d {
		s.m[j] += s.EtaMu * s.sigma * d * s.first[j]
		s.d[j] = d * expNearZero(s.EtaSigma/2*(s.second[j]-shared))
	}
	s.sigma *= math.Exp(s.EtaSigma / 2 * (shared - floats.Sum(s.u)))
	return nil
}

// expNearZero is math.Exp, but several times faster for the small changes of a
// large problem, where the exponentials would cost as much as all the rest.
func expNearZero(x float64) float64 {
	if math.Abs(x) > 1.0/64 {
		return math.Exp(x)
	}
	square := x * x
	return 1 + (x + square*(1.0/2+x*(1.0/6)+square*(1.0/24+x*(1.0/120)+square*(1.0/720))))
}
