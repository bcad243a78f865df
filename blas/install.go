package blas

import (
	"math"

	"github.com/natgrad/natgrad/internal/asm"
	"gonum.org/v1/gonum/blas/blas64"
	blasgonum "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/lapack"
	lapackgonum "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// lastLAPACK is what lapack64 uses as far as Install knows; gonum has no way to ask.
var lastLAPACK lapack.Float64 = lapackgonum.Implementation{}

// Install makes gonum's mat package run on b: Dgemm, Dsyrk, Dgemv, Dsymv and
// Dsyev are b's, and the rest are gonum's own. restore brings back the previous
// BLAS, and the LAPACK of the previous Install or else gonum's.
//
// Results change by rounding, and eigenvectors may change sign. Products no
// longer skip zeros, so 0·Inf gives NaN.
//
// Like blas64.Use, neither may run while any goroutine is using gonum.
func Install(b *Backend) (restore func()) {
	oldBLAS, oldLAPACK := blas64.Implementation(), lastLAPACK
	lastLAPACK = installedLAPACK{backend: b}
	blas64.Use(installedBLAS{backend: b})
	lapack64.Use(lastLAPACK)
	return func() {
		lastLAPACK = oldLAPACK
		blas64.Use(oldBLAS)
		lapack64.Use(oldLAPACK)
	}
}

type installedBLAS struct {
	blasgonum.Implementation
	backend *Backend
}

// worthwhile reports whether a matrix-vector product is large enough for the
// kernels to beat gonum's plain loops, which have nothing to set up or gather.
func worthwhile(m, n, incX, incY int) bool {
	return min(m, n) >= 96 || min(m, n) >= 48 && incX == 1 && incY == 1
}

func (i installedBLAS) Dgemm(tA, tB Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	i.backend.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

func (i installedBLAS) Dsyrk(uplo Uplo, tA Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	i.backend.Dsyrk(uplo, tA, n, k, alpha, a, lda, beta, c, ldc)
}

func (i installedBLAS) Dgemv(tA Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if !worthwhile(m, n, incX, incY) {
		i.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
	} else {
		i.backend.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

func (i installedBLAS) Dsymv(uplo Uplo, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if !worthwhile(n, n, incX, incY) {
		i.Implementation.Dsymv(uplo, n, alpha, a, lda, x, incX, beta, y, incY)
	} else {
		i.backend.Dsymv(uplo, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

type installedLAPACK struct {
	lapackgonum.Implementation
	backend *Backend
}

// Dsyev leaves gonum the queries, the tiniest sizes and the bad arguments.
func (i installedLAPACK) Dsyev(job lapack.EVJob, uplo Uplo, n int, a []float64, lda int, w, work []float64, lwork int) bool {
	vectors := job == lapack.EVCompute
	if !vectors && job != lapack.EVNone || uplo != Upper && uplo != Lower ||
		n < 5 || lda < n || !holds(a, n, n, lda) || len(w) < n || lwork < 3*n-1 || len(work) < lwork {
		return i.Implementation.Dsyev(job, uplo, n, a, lda, w, work, lwork)
	}
	buf := buffers.Get().(*[]float64)
	defer buffers.Put(buf)
	set, stride := i.backend.set(), asm.Stride(n)
	*buf = asm.Grow(*buf, n*stride+EighWork(n, vectors))
	q, scratch, input, ld := (*buf)[:n*stride], (*buf)[n*stride:], a, lda
	if uplo == Lower {
		set.Transpose(n, n, a, lda, q, stride)
		input, ld = q, stride
	}
	if !vectors {
		q = nil
	}
	if i.backend.Eigh(n, input, ld, w, q, stride, scratch) != nil {
		for j := range n { // for callers that ignore the result
			w[j] = math.NaN()
		}
		return false
	}
	if vectors {
		set.Transpose(n, n, q, stride, a, lda)
	}
	return true
}
