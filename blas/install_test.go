package blas

import (
	"testing"

	"github.com/natgrad/natgrad/internal/mattest"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/mat"
)

// gonum's cases are small, so they also run on the backend itself, which Install spares those.
func TestGonumSuites(t *testing.T) {
	defer Install(Native())()
	for _, impl := range []interface {
		testblas.Dgemmer
		testblas.Dsyker
		testblas.Dgemver
		testblas.Dsymver
	}{blas64.Implementation(), Native()} {
		testblas.TestDgemm(t, impl)
		testblas.DsyrkTest(t, impl)
		testblas.DgemvTest(t, impl)
		testblas.DsymvTest(t, impl)
	}
	impl := lastLAPACK.(installedLAPACK)
	testlapack.DsyevTest(t, impl)
	if !testing.Short() { // these reach our routines through gonum's blocked algorithms
		testlapack.DpotrfTest(t, impl)
		testlapack.DsytrdTest(t, impl)
		testlapack.DgeqrfTest(t, impl)
	}
}

// countingSolver counts the calls that reach it.
type countingSolver struct {
	Eigensolver
	calls int
}

func (c *countingSolver) Dsyev(job lapack.EVJob, uplo Uplo, n int, a []float64, lda int, w, work []float64, lwork int) bool {
	c.calls++
	return c.Eigensolver.Dsyev(job, uplo, n, a, lda, w, work, lwork)
}

func TestInstallAndRestore(t *testing.T) {
	stock, solver := blas64.Implementation(), &countingSolver{Eigensolver: lastLAPACK}
	a := mattest.Rotated(mattest.Rand(1), mattest.Normals(mattest.Rand(2), 70))
	factorize := func(wantCalls int) {
		t.Helper()
		var e mat.EigenSym
		var q mat.Dense
		e.Factorize(a, true)
		e.VectorsTo(&q)
		if residual, orthogonality := mattest.Ratios(a, e.Values(nil), &q); max(residual, orthogonality) > 10 || solver.calls != wantCalls {
			t.Errorf("ratios %g and %g after %d calls; want %d", residual, orthogonality, solver.calls, wantCalls)
		}
	}
	restoreOuter := Install(Wrap("counting", stock, solver))
	factorize(1)
	restoreInner := Install(Native())
	factorize(1)
	restoreInner()
	factorize(2)
	restoreOuter()
	if factorize(2); blas64.Implementation() != stock {
		t.Error("the BLAS was not restored")
	}
}
