package expm

import (
	"fmt"
	"math"

	"github.com/natgrad/natgrad/blas"
	"github.com/natgrad/natgrad/internal/asm"
	"gonum.org/v1/gonum/mat"
)

// epsilon is the spacing of float64 at 1.
const epsilon = 0x1p-52

// Eigen is the eigendecomposition A = QΛQᵀ of a symmetric matrix, from which
// it builds any function f(A) = Q·f(Λ)·Qᵀ.
type Eigen struct {
	// Backend does the arithmetic. Nil means blas.Default().
	Backend *blas.Backend

	kernels
	values  []float64
	vectors matrix // as rows; no data in the values-only mode
	// memory holds the values and vectors at its start and work space at its
	// end, so that a failed factorization of any order spares the last good one.
	memory []float64
	input  matrix    // a copy of a matrix that has no raw form
	image  []float64 // f(Λ)
	noise  float64   // the usual error of an eigenvalue
	floor  float64   // up to which an eigenvalue may not be positive
}

// Factorize computes the eigenvalues and eigenvectors of a.
// After an error, e still holds its previous factorization.
func (e *Eigen) Factorize(a mat.Symmetric) error {
	view := upper(a, &e.input)
	return e.factorize(&view, true)
}

// FactorizeValues computes the eigenvalues alone, in less time and memory.
func (e *Eigen) FactorizeValues(a mat.Symmetric) error {
	view := upper(a, &e.input)
	return e.factorize(&view, false)
}

func (e *Eigen) factorize(a *matrix, withVectors bool) error {
	e.use(e.Backend)
	n, stride := a.rows, asm.Stride(a.rows)
	kept, work := stride, blas.EighWork(n, withVectors)
	if withVectors {
		kept += n * stride
	}
	held := asm.Stride(len(e.values)) + len(e.vectors.data)
	memory := asm.Grow(e.memory, max(len(e.memory), max(kept, held)+work))
	values, vectors := memory[:n], matrix{}
	if withVectors {
		vectors = matrix{memory[stride:kept], n, n, stride}
	}
	exact := a.isDiagonal()
	if err := e.backend.Eigh(n, a.data, a.stride, values, vectors.data, stride, memory[len(memory)-work:]); err != nil {
		return fmt.Errorf("expm: %w", err)
	}
	e.memory, e.values, e.vectors = memory, values, vectors
	norm := max(-values[0], values[n-1])
	e.noise = 4 * epsilon * norm
	if e.floor = e.noise; exact { // unless scaling by the norm made it subnormal
		e.floor = 0x1p-1022 * norm
	}
	return nil
}

// Values returns the eigenvalues in ascending order, in dst if that is not nil.
// It panics if e holds no factorization or dst has the wrong length.
func (e *Eigen) Values(dst []float64) []float64 {
	if e.values == nil {
		panic("expm: no eigenvalues; call Factorize first")
	}
	if dst != nil && len(dst) != len(e.values) {
		panic(mat.ErrSliceLengthMismatch)
	}
	return append(dst[:0], e.values...)
}

// VectorsTo stores the eigenvectors in the columns of q, in the order of
// [Eigen.Values]. It panics with [ErrNoVectors] if e holds none.
func (e *Eigen) VectorsTo(q *mat.Dense) {
	n := e.vectors.rows
	if n == 0 {
		panic(ErrNoVectors)
	}
	if q.IsEmpty() {
		q.ReuseAs(n, n)
	}
	dst := q.RawMatrix()
	if dst.Rows != n || dst.Cols != n {
		panic(mat.ErrShape)
	}
	e.set.Transpose(n, n, e.vectors.data, e.vectors.stride, dst.Data, dst.Stride)
}

// Exp sets dst to exp(A).
func (e *Eigen) Exp(dst *mat.SymDense) error { return e.ExpScaled(dst, 1) }

// ExpScaled sets dst to exp(tA).
func (e *Eigen) ExpScaled(dst *mat.SymDense, t float64) error {
	if math.IsNaN(t - t) {
		return fmt.Errorf("expm: %w: t is %v", ErrNotFinite, t)
	}
	return e.apply(dst, "exp", func(x float64) float64 { return exp(t * x) })
}

// Sqrt sets dst to the positive semidefinite square root of A. Eigenvalues
// that are negative by no more than rounding count as zero.
func (e *Eigen) Sqrt(dst *mat.SymDense) error { return e.apply(dst, "square root", e.sqrt) }

// InvSqrt sets dst to the inverse of the square root of A, which must be
// positive definite to working precision.
func (e *Eigen) InvSqrt(dst *mat.SymDense) error {
	return e.apply(dst, "inverse square root", e.invSqrt)
}

// Log sets dst to the logarithm of A, which must be positive definite to
// working precision.
func (e *Eigen) Log(dst *mat.SymDense) error {
	return e.apply(dst, "logarithm", func(x float64) float64 { return math.Log(e.positive(x)) })
}

// Apply sets dst to f(A). It returns ErrDomain if f gives NaN at an
// eigenvalue, and ErrOverflow if it gives an infinity.
func (e *Eigen) Apply(dst *mat.SymDense, f func(float64) float64) error {
	return e.apply(dst, "f", f)
}

// exp is math.Exp, which on some processors overflows early, at 709.44.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

func (e *Eigen) sqrt(x float64) float64 {
	if x < 0 && -x <= float64(len(e.values))*e.noise {
		return 0
	}
	return math.Sqrt(x)
}

func (e *Eigen) invSqrt(x float64) float64 { return 1 / math.Sqrt(e.positive(x)) }

// positive returns the eigenvalue x if its sign is beyond doubt, and otherwise NaN.
func (e *Eigen) positive(x float64) float64 {
	if x > e.floor {
		return x
	}
	return math.NaN()
}

type function = func(float64) float64

func (e *Eigen) apply(dst *mat.SymDense, name string, f function) error {
	n := e.vectors.rows
	if n == 0 {
		return ErrNoVectors
	}
	checkDst(dst, n)
	if err := e.mapValues(name, f); err != nil {
		return err
	}
	out, weighted := sized(dst, n), e.weighted()
	e.mulUpper(&out, 1, blas.Trans, &weighted, &e.vectors, 0)
	return nil
}

func (e *Eigen) mapValues(name string, f function) error {
	e.image = e.image[:0]
	for _, x := range e.values {
		y := f(x)
		if math.IsNaN(y - y) {
			err := ErrOverflow
			if math.IsNaN(y) {
				err = ErrDomain
			}
			return fmt.Errorf("expm: %w: %s at eigenvalue %v", err, name, x)
		}
		e.image = append(e.image, y)
	}
	return nil
}

// weighted returns f(Λ)·Qᵀ, in the work space.
func (e *Eigen) weighted() matrix {
	w := e.vectors
	w.data = e.memory[len(e.memory)-len(w.data):]
	e.weigh(&w, e.image, &e.vectors)
	return w
}
