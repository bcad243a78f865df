package nes

import "math"

// OpenAIES estimates the gradient from mirrored pairs and centred ranks, and
// follows it with Adam. Its σ does not adapt: it decays on a schedule, so the
// mean travels at most about 0.3·(n + 100)·Sigma in each coordinate.
//
// A zero field means the default, and [Off] means 0.
type OpenAIES struct {
	Rate        float64 // Adam's step as a multiple of σ; 0.3 by default
	SigmaDecay  float64 // the fraction of σ lost each generation; 1/(n + 100) by default
	WeightDecay float64 // the pull of the mean towards 0; none by default
}

// Name returns "openaies".
func (OpenAIES) Name() string { return "openaies" }

// DefaultPopulation is twice the usual one, because candidates come in pairs.
func (OpenAIES) DefaultPopulation(dim int) int { return 2 * defaultPopulation(dim) }

// Mirrored implements [Mirrored].
func (OpenAIES) Mirrored() bool { return true }

// Start implements [Method].
func (x OpenAIES) Start(s Setup) (State, error) {
	n, lambda, pairs := len(s.Mean), s.Population, (s.Population+1)/2
	err := resolve(rate{"Rate", &x.Rate, 0.3}, rate{"SigmaDecay", &x.SigmaDecay, 1 / float64(n+100)}, rate{"WeightDecay", &x.WeightDecay, 0})
	if err != nil {
		return nil, err
	}
	if x.SigmaDecay >= 1 {
		return nil, badConfig("SigmaDecay is %v; want less than 1", x.SigmaDecay)
	}
	scores := make([]float64, lambda)
	for rank := range scores {
		scores[rank] = 0.5 - float64(rank)/float64(lambda-1)
	}
	return &openAIES{
		OpenAIES: x, mirrored: newMirrored(s),
		scores: scores, s: make([]float64, lambda), differences: make([]float64, pairs),
		g: make([]float64, n), a: make([]float64, n), b: make([]float64, n),
	}, nil
}

type openAIES struct {
	OpenAIES
	mirrored
	scores, s, differences []float64 // by rank; by candidate; by pair
	g, a, b                []float64 // the gradient, and Adam's averages of it and its square
	steps                  int
}

// Adam's constants.
const beta1, beta2, adamEpsilon = 0.9, 0.999, 1e-8

func (s *openAIES) Sample() { s.rand.Normals(s.y) }

// Update takes an Adam step on g = -(1/λ)·Σ (sⱼ⁺ - sⱼ⁻)·zⱼ + κ·m.
func (s *openAIES) Update(r *Ranking) error {
	if r.Tied() { // or momentum would move the mean on a plateau
		return nil
	}
	r.Share(s.s, s.scores)
	pairDifferences(s.differences, s.s)
	s.combine(s.g, -1/float64(len(s.s)), s.differences, s.y, 0)
	s.steps++
	k := float64(s.steps)
	alpha := s.Rate * s.sigma * math.Sqrt(1-math.Pow(beta2, k)) / (1 - math.Pow(beta1, k))
	for j, g := range s.g {
		g += s.WeightDecay * s.m[j]
		a, b := beta1*s.a[j]+(1-beta1)*g, beta2*s.b[j]+(1-beta2)*g*g
		s.a[j], s.b[j] = a, b
		s.m[j] -= alpha * a / (math.Sqrt(b) + adamEpsilon)
	}
	s.sigma *= 1 - s.SigmaDecay
	return nil
}

func (s *openAIES) StdDevs(dst []float64) { fillWith(dst, s.sigma) }

func (s *openAIES) Marshal(c *Codec) {
	s.mirrored.Marshal(c)
	c.Floats(s.a)
	c.Floats(s.b)
	c.Int(&s.steps, 0, math.MaxInt)
}
