package asm

import "math"

// updateMultiply sets A ← A - v·wᵀ - w·vᵀ and then y ← y + A·u, in one pass
// over rows from ≤ i < to of a symmetric A; passes over all rows complete
// both. Row i is stored from column 0 to the end of the Line×Line block on the
// diagonal, and the vectors reach as far. from < to, both multiples of 4.
func updateMultiply(from, to int, a []float64, lda int, v, w, u, y []float64) {
	for i := from; i < to; i++ {
		left := i &^ (Line - 1)
		row := a[i*lda:][:left+Line]
		for j := range row {
			row[j] -= v[i]*w[j] + w[i]*v[j]
			y[j] += u[i] * row[j]
		}
		y[i] += dot(row[:left], u)
	}
}

// rotate applies plane rotations to rows of n values. cs holds at least one
// pair (c, s), and pair i takes rows x = i and y = i+1 to cx + sy and cy - sx.
func rotate(n int, a []float64, lda int, cs []float64) {
	for i := range len(cs) / 2 {
		c, s := cs[2*i], cs[2*i+1]
		x, y := a[i*lda:][:n], a[(i+1)*lda:][:n]
		for j := range x {
			x[j], y[j] = c*x[j]+s*y[j], c*y[j]-s*x[j]
		}
	}
}

// The kernels below serve the secular equation. A root λ is kept as the sum
// of an origin, which is a pole, and an offset, so that its distance to each
// pole has full relative accuracy. No slice is empty.

// secularSums evaluates the terms weights[j]/(poles[j] - λᵢ) at each root, for
// positive weights. It sets psi[i] and phi[i] to the sums of the negative and
// of the positive terms, and dpsi[i] and dphi[i] to their derivatives.
// len(offset) is a multiple of Line.
func secularSums(poles, weights, origin, offset, psi, phi, dpsi, dphi []float64) {
	for i := range offset {
		psi[i], phi[i], dpsi[i], dphi[i] = 0, 0, 0, 0
		for j, pole := range poles {
			r := 1 / (pole - origin[i] - offset[i])
			if term := weights[j] * r; term < 0 {
				psi[i], dpsi[i] = psi[i]+term, dpsi[i]+term*r
			} else {
				phi[i], dphi[i] = phi[i]+term, dphi[i]+term*r
			}
		}
	}
}

// loewner sets weights[j] to ∏ᵢ(λᵢ - x)/∏(poles[i] - x) at x = at[j], leaving
// out of the divisor the pole that equals x. The poles ascend and interlace
// the len(offset) roots, so each factor but one lies in (0, 1).
// len(at) is a multiple of Line.
func loewner(poles, origin, offset, at, weights []float64) {
	last := len(offset) - 1
	for j, x := range at {
		product := origin[last] - x + offset[last]
		for i := range last {
			pole := poles[i+1]
			if poles[i] < x {
				pole = poles[i]
			}
			product *= (origin[i] - x + offset[i]) / (pole - x)
		}
		weights[j] = product
	}
}

// cauchy sets row i of a to z[j]/(poles[j] - λᵢ), scaled to unit length, for
// each of the len(offset) roots. len(poles) is a multiple of Line.
func cauchy(poles, z, origin, offset, a []float64, lda int) {
	for i := range offset {
		row := a[i*lda:][:len(poles)]
		for j, pole := range poles {
			row[j] = z[j] / (pole - origin[i] - offset[i])
		}
		scale(1/math.Sqrt(dot(row, row)), row, row)
	}
}
