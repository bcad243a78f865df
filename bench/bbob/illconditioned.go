package bbob

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Functions 10 to 14.

func discusWeights(n int) []float64 {
	weights := slices.Repeat([]float64{1}, n)
	weights[0] = 1e6
	return weights
}

func rotatedQuadratic(weightsIn func(dim int) []float64) definition {
	return func(in instance) (formula, []float64) {
		solution, rotation, weights := in.location(), in.second().rotation(), weightsIn(in.dim)
		return func(x, y, z []float64) float64 {
			return weightedSquares(weights, oscillate(rotation.apply(y, floats.SubTo(z, x, solution))))
		}, solution
	}
}

func bentCigar(in instance) (formula, []float64) {
	solution, rotation := in.second().location(), in.second().rotation()
	return func(x, y, z []float64) float64 {
		rotation.apply(z, skew(0.5, rotation.apply(y, floats.SubTo(z, x, solution))))
		return square(z[0]) + 1e6*squares(z[1:])
	}, solution
}

func sharpRidge(in instance) (formula, []float64) {
	solution, inner, outer := in.location(), in.stretchedRotation(10), in.second().rotation()
	return func(x, y, z []float64) float64 {
		outer.apply(z, inner.apply(y, floats.SubTo(z, x, solution)))
		return square(z[0]) + 100*math.Sqrt(squares(z[1:]))
	}, solution
}

func differentPowers(in instance) (formula, []float64) {
	solution, rotation := in.location(), in.second().rotation()
	return func(x, y, z []float64) float64 {
		var sum float64
		for i, v := range rotation.apply(y, floats.SubTo(z, x, solution)) {
			sum += power(math.Abs(v), 2+4*ramp(i, len(x)))
		}
		return math.Sqrt(sum)
	}, solution
}
