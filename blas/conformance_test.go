package blas_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/natgrad/natgrad/blas"
	"github.com/natgrad/natgrad/internal/backendtest"
	"github.com/natgrad/natgrad/internal/mattest"
	"github.com/natgrad/natgrad/reference"
	gonum "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var flags = []blas.Transpose{blas.NoTrans, blas.Trans}

func TestGoldenGEMM(t *testing.T) {
	backendtest.Each(t, func(t *testing.T, b *blas.Backend) {
		for _, c := range reference.Load(t, "gemm") {
			for variant := range 4 {
				operand := func(name string, trans int) ([]float64, int) {
					m := c.Dense(name)
					if trans == 1 {
						m = mat.DenseCopyOf(m.T())
					}
					return m.RawMatrix().Data, m.RawMatrix().Stride
				}
				x, ldx := operand("a", variant%2)
				y, ldy := operand("b", variant/2)
				got := c.Dense("c")
				m, n := got.Dims()
				b.Dgemm(flags[variant%2], flags[variant/2], m, n, c.Arrays["a"].Cols, 1.5, x, ldx, y, ldy, -0.5, got.RawMatrix().Data, n)
				if err := mattest.Error(got, c.Dense("want")); err > 1e-14 {
					t.Errorf("%s, variant %d: error %g", c.Name, variant, err)
				}
			}
		}
	})
}

// A productTest holds three rooms of random values, each ending at a guard page.
type productTest struct {
	*testing.T
	*rand.Rand
	backend *blas.Backend
	rooms   [3][]float64
}

func (p *productTest) operand(room, rows, cols, trans int) (data []float64, stride int) {
	if trans == 1 {
		rows, cols = cols, rows
	}
	stride = max(1, cols) + p.IntN(3)
	return p.rooms[room][len(p.rooms[room])-max(0, (rows-1)*stride+cols):], stride
}

// check compares one product with gonum's. uplo is 0 for the whole of C.
func (p *productTest) check(m, n, k, variant int, uplo blas.Uplo) {
	a, lda := p.operand(0, m, k, variant%2)
	x, ldx := p.operand(1, k, n, variant/2)
	c, ldc := p.operand(2, m, n, 0)
	alpha, beta := []float64{1, -0.7, 1, 0.3, 0}[p.IntN(5)], []float64{0, 1, -1.3}[p.IntN(3)]
	inside := func(at int) bool {
		i, j := at/ldc, at%ldc
		return j < n && (uplo != blas.Upper || j >= i) && (uplo != blas.Lower || j <= i)
	}
	for i := range c {
		if c[i] = p.Float64(); beta == 0 && inside(i) {
			c[i] = math.NaN()
		}
	}
	before, want, tA, tX := slices.Clone(c), slices.Clone(c), flags[variant%2], flags[variant/2]
	gonum.Implementation{}.Dgemm(tA, tX, m, n, k, alpha, a, lda, x, ldx, beta, want, ldc)
	if uplo == 0 {
		p.backend.Dgemm(tA, tX, m, n, k, alpha, a, lda, x, ldx, beta, c, ldc)
	} else {
		p.backend.Dgemmt(uplo, tA, tX, n, k, alpha, a, lda, x, ldx, beta, c, ldc)
	}
	for i, got := range c {
		if inside(i) && !(math.Abs(got-want[i]) <= 1e-14*float64(k+1)) || !inside(i) && got != before[i] {
			p.Fatalf("%d×%d×%d, variant %d, uplo %q, alpha %v, beta %v: C[%d] went from %v to %v, and gonum's to %v", m, n, k, variant, uplo, alpha, beta, i, before[i], got, want[i])
		}
	}
}

func TestProducts(t *testing.T) {
	backendtest.Each(t, func(t *testing.T, b *blas.Backend) {
		p := productTest{T: t, Rand: mattest.Rand(1), backend: b}
		for i := range p.rooms {
			p.rooms[i] = mattest.Guarded(t, 300_000)
			copy(p.rooms[i], mattest.Normals(p.Rand, 300_000))
		}
		for variant := range 4 {
			for n := range 27 {
				for _, k := range []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 17, 35} {
					for m := range 11 {
						p.check(m, n, k, variant, 0)
					}
					p.check(n, n, k, variant, blas.Upper)
					p.check(n, n, k, variant, blas.Lower)
				}
			}
			shapes := [][3]int{{70, 70, 70}, {101, 101, 21}, {19, 19, 900}, {1, 333, 333}, {333, 1, 333}, {20, 2100, 40}, {40, 2100, 20}, {41, 401, 333}, {223, 223, 331}}
			for _, s := range shapes[:len(shapes)-mattest.IfShort(2)] {
				if p.check(s[0], s[1], s[2], variant, 0); s[0] == s[1] {
					p.check(s[0], s[1], s[2], variant, blas.Upper)
					p.check(s[0], s[1], s[2], variant, blas.Lower)
				}
			}
		}
	})
}

func TestMatrixVectorProducts(t *testing.T) {
	backendtest.Each(t, func(t *testing.T, b *blas.Backend) {
		rng := mattest.Rand(2)
		for range 300 {
			m, n, incX, incY := 1+rng.IntN(70), 1+rng.IntN(70), []int{1, 1, 3, -2}[rng.IntN(4)], []int{1, 1, 2, -1}[rng.IntN(4)]
			a, x, got := mattest.Normals(rng, 71*71), mattest.Normals(rng, 210), mattest.Normals(rng, 210)
			want, trans, uplo, beta := slices.Clone(got), flags[rng.IntN(2)], []blas.Uplo{blas.Upper, blas.Lower}[rng.IntN(2)], float64(rng.IntN(3))
			b.Dgemv(trans, m, n, 0.3, a, 71, x, incX, 0.5, got, incY)
			b.Dsymv(uplo, n/2, -2, a, 71, x, incX, beta, got, incY)
			gonum.Implementation{}.Dgemv(trans, m, n, 0.3, a, 71, x, incX, 0.5, want, incY)
			gonum.Implementation{}.Dsymv(uplo, n/2, -2, a, 71, x, incX, beta, want, incY)
			if !floats.EqualApprox(got, want, 1e-12) {
				t.Fatalf("%d×%d, %c, %c, increments %d and %d:\n got %v\nwant %v", m, n, trans, uplo, incX, incY, got, want)
			}
		}
	})
}

func eigh(b *blas.Backend, a *mat.SymDense) (values []float64, rows *mat.Dense, err error) {
	n := a.SymmetricDim()
	values, rows = make([]float64, n), mat.NewDense(n, n, nil)
	return values, rows, b.Eigh(n, a.RawSymmetric().Data, n, values, rows.RawMatrix().Data, n, make([]float64, blas.EighWork(n, true)))
}

func TestEigh(t *testing.T) {
	backendtest.Each(t, func(t *testing.T, b *blas.Backend) {
		for _, c := range reference.Load(t, "eigh") {
			values, rows, err := eigh(b, c.Sym("a"))
			var overlap mat.Dense
			overlap.Mul(rows, c.Dense("vectors"))
			overlap.MulElem(&overlap, &overlap)
			if err != nil || !floats.EqualApprox(values, c.Floats("values"), 1e-13) || math.Abs(overlap.Trace()-float64(len(values))) > 1e-12 {
				t.Errorf("order %s: values %v, overlap %v, %v", c.Name, values, overlap.Trace(), err)
			}
		}
		for _, kind := range mattest.Catalogue() {
			for _, scale := range []float64{1, 1e300, 1e-300} {
				a := kind.New(mattest.Rand(1), 43)
				a.ScaleSym(scale, a)
				values, rows, err := eigh(b, a)
				alone := make([]float64, 43)
				if err := b.Eigh(43, a.RawSymmetric().Data, 43, alone, nil, 0, make([]float64, blas.EighWork(43, false))); err != nil || !(floats.Distance(alone, values, math.Inf(1)) <= 1e-13*a.Norm(1)) {
					t.Errorf("%s × %g: the values alone are %v, %v", kind.Name, scale, alone, err)
				}
				if residual, orthogonality := mattest.Ratios(a, values, rows.T()); err != nil || max(residual, orthogonality) > 10 {
					t.Errorf("%s × %g: ratios %g and %g, %v", kind.Name, scale, residual, orthogonality, err)
				}
			}
		}
		values, _, err := eigh(b, mat.NewSymDense(2, []float64{1, math.NaN(), 0, 1}))
		if !errors.Is(err, blas.ErrNotFinite) || err.Error() != "input is not finite: entry (0, 1) is NaN" || values[0] != 0 {
			t.Errorf("a NaN gave %v, %v", values, err)
		}
	})
}

func TestOneBackendServesManyGoroutines(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	rng := mattest.Rand(1)
	a := mattest.Sym(650-mattest.IfShort(320), func(int, int) float64 { return rng.NormFloat64() })
	_, want, err := eigh(blas.Native().WithThreads(1), a)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for i := range 3 {
		group.Add(1)
		go func() {
			defer group.Done()
			if _, got, err := eigh(blas.Native(), a); err != nil || !mat.Equal(got, want) {
				t.Errorf("goroutine %d got other bits, %v", i, err)
			}
		}()
	}
	group.Wait()
}

func TestBadArgumentsPanic(t *testing.T) {
	x := make([]float64, 4)
	var b *blas.Backend
	for want, call := range map[string]func(){
		"blas: illegal transpose":           func() { b.Dgemm(0, blas.Trans, 2, 2, 2, 1, x, 2, x, 2, 0, x, 2) },
		"blas: k < 0":                       func() { b.Dgemm(blas.Trans, blas.Trans, 2, 2, -1, 1, x, 2, x, 2, 0, x, 2) },
		"blas: bad leading dimension of B":  func() { b.Dgemm(blas.NoTrans, blas.NoTrans, 2, 2, 2, 1, x, 2, x, 1, 0, x, 2) },
		"blas: insufficient length of a":    func() { b.Dgemm(blas.NoTrans, blas.NoTrans, 2, 2, 2, 1, x, math.MaxInt, x, 2, 0, x, 2) },
		"blas: insufficient length of c":    func() { b.Dgemm(blas.NoTrans, blas.NoTrans, 2, 2, 2, 1, x, 2, x, 2, 0, x[:3], 2) },
		"blas: insufficient length of y":    func() { b.Dgemv(blas.NoTrans, 2, 2, 1, x, 2, x, 1, 0, x, -4) },
		"blas: insufficient length of work": func() { _ = b.Eigh(2, x, 2, x, nil, 0, x) },
		"blas: dimension mismatch":          func() { b.Axpy(1, x, x[:3]) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); got != want {
					t.Errorf("got the panic %q; want %q", got, want)
				}
			}()
			call()
		}()
	}
	if _, err := b.WithKernels("mmx"); !errors.Is(err, blas.ErrKernels) {
		t.Errorf("an unknown kernel set gave %v", err)
	}
}
