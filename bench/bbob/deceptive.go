package bbob

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Functions 20 to 24.

func schwefel(in instance) (formula, []float64) {
	// z·sin √|z| has this height at 100 times this place, its greatest in [-500, 500].
	const place, height = 4.2096874637, 418.9828872724339
	solution, factors := corner(in.uniforms(in.dim), 0.5, place/2), stretch(10, in.dim)
	return func(x, _, z []float64) float64 {
		var sum, previous float64
		for i, v := range x {
			offset := v*math.Copysign(2, solution[i]) - place
			z[i], previous = factors[i]*(offset+previous/4)+place, offset
			sum += height - 100*z[i]*math.Sin(math.Sqrt(math.Abs(100*z[i])))
		}
		return sum/float64(100*len(x)) + 100*penalty(z)
	}, solution
}

// gallagher is the upper envelope of Gaussian peaks, turned upside down.
type gallagher struct {
	peaks        int
	radius       float64 // of the box that holds their centres
	topCondition float64 // of the highest
}

type peak struct {
	logHeight       float64
	centre, weights []float64 // in rotated coordinates
}

func (g gallagher) define(in instance) (formula, []float64) {
	n, rotation := in.dim, in.rotation()
	centres := in.uniforms(g.peaks * n)
	for i, u := range centres {
		centres[i] = 2*g.radius*u - g.radius
	}
	solution := centres[:n]
	floats.Scale(0.8, solution)

	peaks, ranks := make([]peak, g.peaks), in.permutation(g.peaks-1)
	for i := range peaks {
		height, condition := 10.0, g.topCondition
		if i > 0 {
			height, condition = 1.1+8*ramp(i-1, len(ranks)), math.Pow(1000, 2*ramp(ranks[i-1], len(ranks)))
		}
		weights := make([]float64, n)
		for j, rank := range in.offset(1000 * i).permutation(n) {
			weights[j] = math.Pow(condition, ramp(rank, n)/2-0.25) / float64(2*n)
		}
		peaks[i] = peak{math.Log(height), rotation.apply(make([]float64, n), centres[i*n:][:n]), weights}
	}
	return func(x, _, z []float64) float64 {
		rotation.apply(z, x)
		highest := math.Inf(-1)
		for i := range peaks {
			highest = max(highest, peaks[i].logAt(z))
		}
		return square(oscillation(10-math.Exp(highest))) + penalty(x)
	}, slices.Clone(solution)
}

func (p *peak) logAt(z []float64) float64 {
	log, centre, weights := p.logHeight, p.centre[:len(z)], p.weights[:len(z)]
	for i, v := range z {
		log -= weights[i] * square(v-centre[i])
	}
	return log
}

func katsuura(in instance) (formula, []float64) {
	solution, inner, outer := in.location(), in.stretchedRotation(100), in.second().rotation()
	n := float64(in.dim)
	exponent := 10 / math.Pow(n, 1.2)
	return func(x, y, z []float64) float64 {
		var logProduct float64 // the product itself overflows in high dimensions
		for i, v := range outer.apply(z, inner.apply(y, floats.SubTo(z, x, solution))) {
			logProduct += math.Log(1 + float64(i+1)*sawtoothSeries(v))
		}
		return 10/(n*n)*math.Expm1(exponent*logProduct) + penalty(x)
	}, solution
}

// sawtoothSeries sums the distances from z to the nearest multiple of 2⁻ʲ, for j from 1 to 32.
func sawtoothSeries(z float64) (sum float64) {
	weight := 1.0
	for range 32 {
		z, weight = 2*z, weight/2
		sum += weight * math.Abs(z-math.RoundToEven(z))
	}
	return sum
}

// lunacek lays Rastrigin's ripples over two funnels, of which the wider is the worse.
func lunacek(in instance) (formula, []float64) {
	const mu0 = 2.5
	n := float64(in.dim)
	s := 1 - 1/(2*math.Sqrt(n+20)-8.2)
	mu1 := -math.Sqrt((mu0*mu0 - 1) / s)
	solution, inner, outer := corner(in.normals(in.dim), 0, mu0/2), in.stretchedRotation(100), in.second().rotation()
	return func(x, y, z []float64) float64 {
		var wide float64
		for i, v := range x {
			v *= math.Copysign(2, solution[i])
			z[i] = v - mu0
			wide += square(v - mu1)
		}
		funnels := min(squares(z), n+s*wide)
		return funnels + ripples(outer.apply(z, inner.apply(y, z))) + 1e4*penalty(x)
	}, solution
}
