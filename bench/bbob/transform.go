package bbob

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A matrix is square, and stored by rows.
type matrix [][]float64

// apply stores m·x in dst, and returns it.
func (m matrix) apply(dst, x []float64) []float64 {
	for i, row := range m {
		dst[i] = floats.Dot(row, x)
	}
	return dst
}

// transpose works in place.
func (m matrix) transpose() matrix {
	for i := range m {
		for j := range i {
			m[i][j], m[j][i] = m[j][i], m[i][j]
		}
	}
	return m
}

// ramp rises from 0 at the first of n indices to 1 at the last.
func ramp(i, n int) float64 { return float64(i) / float64(n-1) }

// geometric returns n numbers that rise from 1 to last by equal factors.
func geometric(last float64, n int) []float64 {
	g := make([]float64, n)
	for i := range g {
		g[i] = math.Pow(last, ramp(i, n))
	}
	return g
}

// stretch returns the diagonal of Λ^α, which gives a sphere the condition α.
func stretch(alpha float64, n int) []float64 { return geometric(math.Sqrt(alpha), n) }

// corner replaces each number by ±size, according to its side of the middle.
func corner(x []float64, middle, size float64) []float64 {
	for i, v := range x {
		x[i] = math.Copysign(size, v-middle)
	}
	return x
}

// oscillation is T_osz: the identity with smooth ripples at every scale.
func oscillation(x float64) float64 {
	if x == 0 || math.IsInf(x, 0) {
		return x
	}
	c1, c2 := 10.0, 7.9
	if x < 0 {
		c1, c2 = 5.5, 3.1
	}
	log := math.Log(math.Abs(x))
	return x * math.Exp(0.049*(math.Sin(c1*log)+math.Sin(c2*log)))
}

// oscillate applies T_osz in place.
func oscillate(x []float64) []float64 {
	for i, v := range x {
		x[i] = oscillation(v)
	}
	return x
}

// skew applies T_asy^β in place. It bends the positive half of each axis.
func skew(beta float64, x []float64) []float64 {
	for i, v := range x {
		if v > 0 {
			x[i] = power(v, 1+beta*ramp(i, len(x))*math.Sqrt(v))
		}
	}
	return x
}

// power is math.Pow for x ≥ 0 < y. It gives up the last digits for speed.
func power(x, y float64) float64 { return math.Exp(y * math.Log(x)) }

// penalty is f_pen, the squared distance from [-5, 5]ⁿ.
func penalty(x []float64) (sum float64) {
	for _, v := range x {
		if excess := math.Abs(v) - 5; excess > 0 {
			sum += excess * excess
		}
	}
	return sum
}

// round takes halves upward, unlike math.Round.
func round(x float64) float64 { return math.Floor(x + 0.5) }

func square(x float64) float64 { return x * x }

func squares(z []float64) float64 { return floats.Dot(z, z) }

func weightedSquares(weights, z []float64) (sum float64) {
	for i, v := range z {
		sum += weights[i] * v * v
	}
	return sum
}
