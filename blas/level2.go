package blas

import (
	"sync"

	"github.com/natgrad/natgrad/internal/asm"
	"github.com/natgrad/natgrad/internal/gemm"
)

// Dgemv sets y ← alpha·op(A)·x + beta·y, where A is m×n.
func (b *Backend) Dgemv(tA Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	lenY, lenX := stored(transposed(tA), m, n)
	if !checkLevel2(m, n, a, lda, vector{x, lenX, incX}, vector{y, lenY, incY}) {
		return
	}
	if b = b.orDefault(); b.wrapped != nil {
		b.wrapped.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	contiguous(vector{x, lenX, incX}, vector{y, lenY, incY}, func(x, y []float64) {
		b.gemv(tA != NoTrans, alpha, a, lda, x, beta, y)
	})
}

// gemv is the product with one row, yᵀ = xᵀ·op(A)ᵀ.
func (b *Backend) gemv(trans bool, alpha float64, a []float64, lda int, x []float64, beta float64, y []float64) {
	var p gemm.Product
	p.M, p.N, p.K, p.Alpha, p.Beta = 1, len(y), len(x), alpha, beta
	p.A, p.B, p.Ldb, p.TransB, p.C = x, a, lda, !trans, y
	b.engine.Run(&p)
}

// Dsymv sets y ← alpha·A·x + beta·y for a symmetric n×n A, of which it reads one triangle.
func (b *Backend) Dsymv(uplo Uplo, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	upper := triangle(uplo) == gemm.Upper
	if !checkLevel2(n, n, a, lda, vector{x, n, incX}, vector{y, n, incY}) {
		return
	}
	if b = b.orDefault(); b.wrapped != nil {
		b.wrapped.Dsymv(uplo, n, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	contiguous(vector{x, n, incX}, vector{y, n, incY}, func(x, y []float64) {
		if beta != 1 {
			b.gemv(true, 0, nil, 0, nil, beta, y)
		}
		if alpha != 0 {
			b.symv(upper, alpha, a, lda, x, y)
		}
	})
}

// symv adds alpha·A·x to y. Each strip of rows serves twice while it is in cache.
func (b *Backend) symv(upper bool, alpha float64, a []float64, lda int, x, y []float64) {
	for lo := 0; lo < len(x); lo += asm.Line {
		hi := min(lo+asm.Line, len(x))
		from, to, row, col := 0, lo, 1, lda
		if upper {
			from, to, row, col = hi, len(x), lda, 1
		}
		if from < to {
			b.gemv(false, alpha, a[lo*lda+from:], lda, x[from:to], 1, y[lo:hi])
			b.gemv(true, alpha, a[lo*lda+from:], lda, x[lo:hi], 1, y[from:to])
		}
		for i := lo; i < hi; i++ {
			scaled, sum := alpha*x[i], a[i*lda+i]*x[i]
			for j := i + 1; j < hi; j++ {
				entry := a[i*row+j*col]
				sum += entry * x[j]
				y[j] += entry * scaled
			}
			y[i] += alpha * sum
		}
	}
}

// checkLevel2 panics on bad arguments, and reports whether there is work to do.
func checkLevel2(m, n int, a []float64, lda int, x, y vector) bool {
	require(n >= 0, nLT0)
	require(m >= 0, mLT0)
	require(lda >= max(1, n), badLdA)
	require(x.inc != 0, zeroIncX)
	require(y.inc != 0, zeroIncY)
	if m == 0 || n == 0 {
		return false
	}
	require(holds(a, m, n, lda), shortA)
	require(holds(x.data, x.n, 1, max(x.inc, -x.inc)), shortX)
	require(holds(y.data, y.n, 1, max(y.inc, -y.inc)), shortY)
	return true
}

// A vector is n values inc apart, backwards from the end if inc is negative.
type vector struct {
	data   []float64
	n, inc int
}

func (v vector) first() int { return max(0, (1-v.n)*v.inc) }

// gather returns the values at unit stride: in place if they are, and otherwise in room.
func (v vector) gather(room []float64) []float64 {
	if v.inc == 1 {
		return v.data[:v.n]
	}
	for i, at := 0, v.first(); i < len(room); i, at = i+1, at+v.inc {
		room[i] = v.data[at]
	}
	return room
}

var buffers = sync.Pool{New: func() any { return new([]float64) }}

// contiguous calls update with x and y at unit stride, in copies if need be.
func contiguous(x, y vector, update func(x, y []float64)) {
	if x.inc == 1 && y.inc == 1 {
		update(x.data[:x.n], y.data[:y.n])
		return
	}
	buf := buffers.Get().(*[]float64)
	defer buffers.Put(buf)
	*buf = asm.Grow(*buf, x.n+y.n)
	ys := y.gather((*buf)[x.n:])
	if update(x.gather((*buf)[:x.n]), ys); y.inc != 1 {
		for i, at := 0, y.first(); i < len(ys); i, at = i+1, at+y.inc {
			y.data[at] = ys[i]
		}
	}
}
