package nestest

import (
	"math/rand/v2"
	"testing"

	"github.com/natgrad/natgrad/internal/testfunc"
	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Rotation checks that rotating the objective, the start and the normal
// deviates rotates the whole run. Methods with a full covariance should pass.
func Rotation(t *testing.T, method nes.Method) {
	for _, n := range []int{3, 30} {
		s := subject{t, method}
		var qr mat.QR
		var q mat.Dense
		draws, identity := mat.NewDense(n, n, nil), mat.NewDiagDense(n, nil)
		for i := range n {
			identity.SetDiag(i, 1)
		}
		newRotatedRand(identity).Normals(draws)
		qr.Factorize(draws)
		qr.QTo(&q)

		// run works in the coordinates x = r·y, and returns the final mean as a y.
		run := func(r mat.Matrix) []float64 {
			times := func(m mat.Matrix, x []float64) []float64 {
				var y mat.VecDense
				y.MulVec(m, mat.NewVecDense(n, x))
				return y.RawVector().Data
			}
			opt := s.optimizer(nes.Config{Mean: times(r, draws.RawRowView(0)), Sigma: 0.5, Rand: newRotatedRand(r)})
			s.advance(opt, func(x []float64) float64 { return testfunc.Rosenbrock(times(r.T(), x)) }, 40)
			return times(r.T(), opt.Mean())
		}
		if plain, rotated := run(identity), run(&q); !floats.EqualApprox(plain, rotated, 1e-9) {
			t.Errorf("in %d dimensions the mean is %v, and after rotating there and back %v", n, plain, rotated)
		}
	}
}

// A rotatedRand is a fixed stream whose normal vectors are rotated.
type rotatedRand struct {
	rng      *rand.Rand
	rotation mat.Matrix
}

func newRotatedRand(r mat.Matrix) rotatedRand { return rotatedRand{rand.New(rand.NewPCG(1, 2)), r} }

func (r rotatedRand) Normals(dst *mat.Dense) {
	dst.Apply(func(_, _ int, _ float64) float64 { return r.rng.NormFloat64() }, dst)
	dst.Mul(dst, r.rotation.T())
}

func (r rotatedRand) Uniforms(dst *mat.Dense) {
	dst.Apply(func(_, _ int, _ float64) float64 { return r.rng.Float64() }, dst)
}
