package expm

import (
	"math"

	"github.com/natgrad/natgrad/blas"
	"github.com/natgrad/natgrad/internal/asm"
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
	spoiled   bool      // the padding may hold NaN
	limit     int       // the length of a series that costs as much as the spectral route
	size      int       // of one matrix in the stack
	stack     []float64 // I, X, X², …, and then the blocks of the sum

	x, sum, root matrix // views of the stack; the caller sets x
}

// start makes room for an X of order n.
func (s *series) start(k *kernels, n int, symmetric bool) {
	s.kernels, s.symmetric = k, symmetric
	if n == s.x.rows && !s.spoiled {
		return
	}
	longest := max(5, spectralCost(n)/2)
	s.limit, s.size = longest*longest, n*asm.Stride(n)
	s.stack = asm.Grow(s.stack, (2*longest+1)*s.size)
	clear(s.stack)
	s.spoiled = false
	square := func(i int) matrix { return matrix{s.at(i), n, n, asm.Stride(n)} }
	identity := square(0)
	identity.shift(1)
	s.x, s.root, s.sum = square(1), square(2), square(longest+1)
}

func (s *series) at(i int) []float64 { return s.stack[i*s.size:][:s.size] }

// product sets c ← a·b + beta·c for matrices of the stack. Their padding is
// zero and stays so, and computing it spares the kernels their masks.
func (s *series) product(c, a, b []float64, beta float64) {
	n, stride := s.x.rows, s.x.stride
	if s.symmetric && n > smallSquare {
		s.mulSym(&matrix{c, n, n, stride}, blas.NoTrans, &matrix{a, n, n, stride}, &matrix{b, n, n, stride}, beta)
		return
	}
	lanes := s.set.Shape().Lanes
	s.backend.Dgemm(blas.NoTrans, blas.NoTrans, n, (n+lanes-1)&-lanes, n, 1, a, stride, b, stride, beta, c, stride)
}

// evaluate sets sum to Σ c[first+j]·Xʲ, with as many terms as bring the whole
// series to rounding level. It fails if there would be too many, if they would
// cancel, or if X is not finite.
func (s *series) evaluate(c []float64, first int) bool {
	s.product(s.at(2), s.x.data, s.x.data, 0)
	bound := math.Sqrt(math.Abs(s.root.trace())) // of the spectrum
	if s.spoiled = math.IsNaN(bound - bound); !(bound <= 2) {
		return false
	}
	terms := 2
	for power := bound * bound; math.Abs(c[terms])*power > epsilon/4; power *= bound {
		if terms++; terms > s.limit {
			return false
		}
	}

	// The series is count blocks of length terms each.
	terms -= first
	length := max(2, int(math.Ceil(math.Sqrt(float64(terms)))))
	count := length
	for (count-1)*length >= terms {
		count--
	}
	for j := 3; j <= length; j++ {
		s.product(s.at(j), s.at(j/2), s.at(j-j/2), 0)
	}
	// With each power seen as one long row, one product gives every block's
	// combination of them. Horner's rule in X^length then joins the blocks.
	blocks := s.sum.data[:count*s.size]
	s.backend.Dgemm(blas.NoTrans, blas.NoTrans, count, s.size, length, 1, c[first:], length, s.stack, s.size, 0, blocks, s.size)
	for i := count - 2; i >= 0; i-- {
		s.product(blocks[i*s.size:], blocks[(i+1)*s.size:], s.at(length), 1)
	}
	return true
}

// multiplyByOnePlusX sets root to (I + X)·sum.
func (s *series) multiplyByOnePlusX() {
	copy(s.root.data, s.sum.data)
	s.product(s.root.data, s.x.data, s.sum.data, 1)
}
