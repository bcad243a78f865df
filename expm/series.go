package expm

import (
	"math"

	"github.com/natgrad/natgrad/blas"
)

// maxTerms is the length of the longest series, and tableLength leaves room
// to round it up to whole blocks.
const maxTerms, tableLength = 144, 160

// The Taylor coefficients of eˣ and (1 + x)^(-1/2).
var (
	expTaylor     = taylor(func(j float64) float64 { return 1 / j })
	invSqrtTaylor = taylor(func(j float64) float64 { return (0.5 - j) / j })
)

func taylor(ratio func(j float64) float64) []float64 {
	c := []float64{1}
	for j := 1; j < tableLength; j++ {
		c = append(c, c[j-1]*ratio(float64(j)))
	}
	return c
}

// A series sums power series in a matrix X that has a real spectrum and a
// small norm, by the method of Paterson and Stockmeyer.
type series struct {
	*kernels
	symmetric bool
	x         matrix // set by the caller
	powers    matrix // I, X, X², …, stacked
	blocks    matrix
}

// start makes room for an X of order n.
func (s *series) start(k *kernels, n int, symmetric bool) {
	s.kernels, s.symmetric = k, symmetric
	s.powers.resize((blockLength(termLimit(n))+1)*n, n)
	s.x = s.powers.square(1)
}

// termLimit is the length of a series that costs as much as the spectral route.
func termLimit(n int) int {
	half := max(5, spectralCost(n)/2)
	return half * half
}

// blockLength is the number of powers that makes a series of this length cheapest.
func blockLength(terms int) int {
	length := 2
	for length*length < terms {
		length++
	}
	return length
}

func (s *series) product(c, a, b *matrix, beta float64) {
	if s.symmetric {
		s.mulSym(c, blas.NoTrans, a, b, beta)
	} else {
		s.mul(c, a, b, beta)
	}
}

// sum returns Σ c[first+j]·Xʲ, with as many terms as bring the whole series to
// rounding level. It fails if there would be too many, if they would cancel,
// or if X is not finite.
func (s *series) sum(c []float64, first int) (sum matrix, ok bool) {
	n, square := s.x.rows, s.powers.square(2)
	s.product(&square, &s.x, &s.x, 0)
	bound := math.Sqrt(math.Abs(square.trace())) // of the spectrum
	terms, limit := 2, termLimit(n)
	for power := bound * bound; math.Abs(c[terms])*power > epsilon/4 && terms <= limit; power *= bound {
		terms++
	}
	if !(bound <= 2) || terms > limit {
		return sum, false
	}

	terms -= first
	length := blockLength(terms)
	count := (terms + length - 1) / length
	identity := s.powers.square(0)
	clear(identity.data)
	identity.shift(1)
	for j := 3; j <= length; j++ {
		power, a, b := s.powers.square(j), s.powers.square(j/2), s.powers.square(j-j/2)
		s.product(&power, &a, &b, 0)
	}

	// With each power seen as one long row, one product gives every block's
	// combination of them. Horner's rule in X^length then joins the blocks.
	s.blocks.resize(count*n, n)
	size := len(identity.data)
	s.backend.Dgemm(blas.NoTrans, blas.NoTrans, count, size, length, 1, c[first:], length, s.powers.data, size, 0, s.blocks.data, size)
	sum, step := s.blocks.square(count-1), s.powers.square(length)
	for i := count - 2; i >= 0; i-- {
		next := s.blocks.square(i)
		s.product(&next, &sum, &step, 1)
		sum = next
	}
	return sum, true
}

// timesOnePlusX returns (I + X)·m. It reuses the room of X².
func (s *series) timesOnePlusX(m *matrix) matrix {
	out := s.powers.square(2)
	copy(out.data, m.data)
	s.product(&out, &s.x, m, 1)
	return out
}
