package bbob

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Functions 15 to 19.

func rotatedRastrigin(in instance) (formula, []float64) {
	solution, inner, outer := in.location(), in.stretchedRotation(10), in.second().rotation()
	return func(x, y, z []float64) float64 {
		skew(0.2, oscillate(outer.apply(y, floats.SubTo(z, x, solution))))
		return rastrigin(outer.apply(y, inner.apply(z, y)))
	}, solution
}

func weierstrass(in instance) (formula, []float64) {
	solution, inner, outer := in.location(), in.stretchedRotation(0.01), in.second().rotation()
	n := float64(in.dim)
	return func(x, y, z []float64) float64 {
		oscillate(outer.apply(y, floats.SubTo(z, x, solution)))
		var sum float64
		for _, v := range outer.apply(y, inner.apply(z, y)) {
			sum += weierstrassSeries(v)
		}
		mean := sum / n
		return 10*mean*mean*mean + 10/n*penalty(x)
	}, solution
}

// weierstrassSeries returns Σ 2⁻ᵏ·(1 - cos(2π·3ᵏ·z)) for k from 0 to 11.
// Cubing a point on the unit circle triples its angle, which saves eleven cosines.
func weierstrassSeries(z float64) (sum float64) {
	sin, cos := math.Sincos(2 * math.Pi * z)
	point, weight := complex(cos, sin), 1.0
	for range 12 {
		sum += weight * (1 - real(point))
		point, weight = point*point*point, weight/2
	}
	return sum
}

func schaffer(condition float64) definition {
	return func(in instance) (formula, []float64) {
		solution, first, last := in.location(), in.second().rotation(), in.stretchedRotation(condition)
		return func(x, y, z []float64) float64 {
			last.apply(z, skew(0.5, first.apply(y, floats.SubTo(z, x, solution))))
			var sum float64
			for i, next := range z[1:] {
				radius := math.Sqrt(square(z[i]) + square(next))
				sum += math.Sqrt(radius) * (1 + square(math.Sin(50*power(radius, 0.2))))
			}
			return square(sum/float64(len(z)-1)) + 10*penalty(x)
		}, solution
	}
}

func griewankRosenbrock(z []float64) float64 {
	var sum float64
	for i, next := range z[1:] {
		s := valley(z[i], next)
		sum += s/4000 + 1 - math.Cos(s)
	}
	return 10 * sum / float64(len(z)-1)
}
