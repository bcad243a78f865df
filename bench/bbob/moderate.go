package bbob

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Functions 6 to 9.

func attractiveSector(in instance) (formula, []float64) {
	solution, inner, outer := in.location(), in.stretchedRotation(10), in.second().rotation()
	return func(x, y, z []float64) float64 {
		outer.apply(z, inner.apply(y, floats.SubTo(z, x, solution)))
		for i, v := range z {
			if v*solution[i] > 0 {
				z[i] *= 100
			}
		}
		return power(oscillation(squares(z)), 0.9)
	}, solution
}

func stepEllipsoid(in instance) (formula, []float64) {
	solution, inner, outer := in.location(), in.stretchedRotation(10), in.second().rotation()
	weights := geometric(100, in.dim)
	return func(x, y, z []float64) float64 {
		inner.apply(y, floats.SubTo(z, x, solution))
		tilt := math.Abs(y[0]) / 1e4 // of the lowest plateau
		for i, v := range y {
			if math.Abs(v) > 0.5 {
				y[i] = round(v)
			} else {
				y[i] = round(10*v) / 10
			}
		}
		return 0.1*max(tilt, weightedSquares(weights, outer.apply(z, y))) + penalty(x)
	}, solution
}

// valley is one term of Rosenbrock's function.
func valley(a, b float64) float64 { return 100*square(a*a-b) + square(a-1) }

// valleyScale keeps the point of all ones within the box in high dimensions.
func valleyScale(n int) float64 { return max(1, math.Sqrt(float64(n))/8) }

func rosenbrock(z []float64) (sum float64) {
	for i, next := range z[1:] {
		sum += valley(z[i], next)
	}
	return sum
}

func plainRosenbrock(in instance) (formula, []float64) {
	solution, scale := in.location(), valleyScale(in.dim)
	floats.Scale(0.75, solution)
	return func(x, _, z []float64) float64 {
		for i, v := range x {
			z[i] = scale*(v-solution[i]) + 1
		}
		return rosenbrock(z)
	}, solution
}

// rotatedValley turns a function whose minimum is at all ones around the origin.
func rotatedValley(f func(z []float64) float64) definition {
	return func(in instance) (formula, []float64) {
		rotation, scale := in.rotation(), valleyScale(in.dim)
		solution := rotation.transpose().apply(make([]float64, in.dim), slices.Repeat([]float64{0.5 / scale}, in.dim))
		rotation.transpose()
		return func(x, _, z []float64) float64 {
			for i, v := range rotation.apply(z, x) {
				z[i] = scale*v + 0.5
			}
			return f(z)
		}, solution
	}
}
