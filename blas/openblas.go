//go:build openblas && cgo

package blas

// #cgo LDFLAGS: -llapacke -lopenblas
import "C"

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/netlib/blas/netlib"
	"gonum.org/v1/netlib/lapack/lapacke"
)

var defaultBackend = Wrap("openblas", netlib.Implementation{}, dsyevd{})

// OpenBLAS returns the backend that runs on the system's OpenBLAS and LAPACKE.
// The environment variable OPENBLAS_NUM_THREADS limits its threads.
func OpenBLAS() *Backend { return defaultBackend }

// dsyevd answers Dsyev with LAPACK's divide and conquer. LAPACKE checks no
// lengths; Backend.Eigh has, and its work space exceeds the 1 + 6n + 2n² needed.
type dsyevd struct{}

var indexBuffers = sync.Pool{New: func() any { return new([]int32) }}

func (dsyevd) Dsyev(job lapack.EVJob, uplo Uplo, n int, a []float64, lda int, w, work []float64, lwork int) bool {
	indices := indexBuffers.Get().(*[]int32)
	defer indexBuffers.Put(indices)
	*indices = slices.Grow((*indices)[:0], 3+5*n)[:3+5*n]
	return lapacke.Dsyevd(byte(job), byte(uplo), n, a, lda, w, work, min(lwork, 1<<31-1), *indices, len(*indices))
}
