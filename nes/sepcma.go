package nes

import "math"

// SepCMA is CMA-ES with a diagonal covariance, at O(λn) a generation. It learns
// the scale of each variable quickly, and no correlations.
type SepCMA struct{}

// Name returns "sepcma".
func (SepCMA) Name() string { return "sepcma" }

// Start implements [Method].
func (SepCMA) Start(s Setup) (State, error) {
	r := newRecombination(s.Population)
	n, muW := float64(len(s.Mean)), r.muW
	root := math.Sqrt(n)
	c1 := 1 / (n + 2*root + muW/n)
	return &sepCMA{
		separable:     separable{newDiagonal(s)},
		recombination: r,
		csa:           newCSA(len(s.Mean), &r),
		c1:            c1,
		cMu:           min(1-c1, (muW+1/muW-1.75)/(n+4*root+muW/2)),
		cC:            (1 + 1/n + muW/n) / (root + 1/n + 2*muW/n),
		pC:            make([]float64, len(s.Mean)),
	}, nil
}

type sepCMA struct {
	separable
	recombination
	csa
	c1, cMu, cC float64
	pC          []float64
}

// Update adapts the variances C = d², with yᵢ = d ⊙ zᵢ:
//
//	C ← a·C + c₁·p_c² + c_μ·Σ wᵢyᵢ²
func (s *sepCMA) Update(r *Ranking) error {
	r.Assign(s.w, s.weights)
	s.backend.Moments(s.first, s.second, s.w, s.z)
	growth, h := s.adapt(s.first)

	a, gain := 1+s.c1*(1-h)*s.cC*(2-s.cC)-s.c1-s.cMu, h*s.gain(s.cC)
	for j, d := range s.d {
		y := d * s.first[j]
		p := (1-s.cC)*s.pC[j] + gain*y
		s.m[j] += s.sigma * y
		s.pC[j], s.d[j] = p, math.Sqrt(max(0, a+s.cMu*s.second[j])*d*d+s.c1*p*p)
	}
	s.sigma *= growth
	if factor := s.rebalance(s.d); factor != 1 {
		s.backend.Scale(s.d, factor, s.d)
		s.backend.Scale(s.pC, factor, s.pC)
	}
	return nil
}

func (s *sepCMA) Marshal(c *Codec) {
	s.separable.Marshal(c)
	s.csa.Marshal(c)
	c.Floats(s.pC)
}
