package bbob

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Functions 1 to 5.

func sphere(in instance) (formula, []float64) {
	solution := in.location()
	return func(x, _, z []float64) float64 {
		return squares(floats.SubTo(z, x, solution))
	}, solution
}

func ellipsoidWeights(n int) []float64 { return geometric(1e6, n) }

func separableEllipsoid(in instance) (formula, []float64) {
	solution, weights := in.location(), ellipsoidWeights(in.dim)
	return func(x, _, z []float64) float64 {
		return weightedSquares(weights, oscillate(floats.SubTo(z, x, solution)))
	}, solution
}

// ripples has a minimum of 0 at every point with integer coordinates.
func ripples(z []float64) (sum float64) {
	for _, v := range z {
		sum += 1 - math.Cos(2*math.Pi*v)
	}
	return 10 * sum
}

func rastrigin(z []float64) float64 { return ripples(z) + squares(z) }

func separableRastrigin(in instance) (formula, []float64) {
	solution, factors := in.location(), stretch(10, in.dim)
	return func(x, _, z []float64) float64 {
		floats.Mul(skew(0.2, oscillate(floats.SubTo(z, x, solution))), factors)
		return rastrigin(z)
	}, solution
}

func bucheRastrigin(in instance) (formula, []float64) {
	solution, factors := in.location(), stretch(10, in.dim)
	for i := 0; i < in.dim; i += 2 {
		solution[i] = math.Abs(solution[i])
	}
	return func(x, _, z []float64) float64 {
		floats.Mul(oscillate(floats.SubTo(z, x, solution)), factors)
		for i := 0; i < len(z); i += 2 {
			z[i] = max(z[i], 10*z[i])
		}
		return rastrigin(z) + 100*penalty(x)
	}, solution
}

// linearSlope falls to a corner of the box, and is flat beyond it.
func linearSlope(in instance) (formula, []float64) {
	solution, slopes := corner(in.location(), 0, 5), geometric(10, in.dim)
	return func(x, _, _ []float64) (sum float64) {
		for i, v := range x {
			sum += slopes[i] * max(0, 5-v*math.Copysign(1, solution[i]))
		}
		return sum
	}, solution
}
