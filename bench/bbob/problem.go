package bbob

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

const (
	// Functions is the number of functions, which are numbered from 1.
	Functions = 24
	// MaxInstance is the last instance. It keeps seeds within the generator's 31 bits.
	MaxInstance = 200_000
	// MaxDim is the largest dimension of functions 1 to 5, 8 and 20.
	MaxDim = 1_000_000
	// MaxRotatedDim is the largest dimension of the others, whose rotations
	// take O(n³) operations to build: seconds at this size.
	MaxRotatedDim = 2000
)

// ErrProblem reports a function, instance or dimension that is not in the suite.
var ErrProblem = errors.New("bbob: no such problem")

// A formula returns f(x) less the optimum. It may overwrite y and z, which are as long as x.
type formula func(x, y, z []float64) float64

// A definition draws an instance of a function: its formula and where it is 0.
type definition func(instance) (f formula, solution []float64)

var suite = [Functions + 1]struct {
	define    definition
	unrotated bool
	seedOf    int // the function whose seeds this one shares, if any
}{
	1:  {define: sphere, unrotated: true},
	2:  {define: separableEllipsoid, unrotated: true},
	3:  {define: separableRastrigin, unrotated: true},
	4:  {define: bucheRastrigin, unrotated: true, seedOf: 3},
	5:  {define: linearSlope, unrotated: true},
	6:  {define: attractiveSector},
	7:  {define: stepEllipsoid},
	8:  {define: plainRosenbrock, unrotated: true},
	9:  {define: rotatedValley(rosenbrock)},
	10: {define: rotatedQuadratic(ellipsoidWeights)},
	11: {define: rotatedQuadratic(discusWeights)},
	12: {define: bentCigar},
	13: {define: sharpRidge},
	14: {define: differentPowers},
	15: {define: rotatedRastrigin},
	16: {define: weierstrass},
	17: {define: schaffer(10)},
	18: {define: schaffer(1000), seedOf: 17},
	19: {define: rotatedValley(griewankRosenbrock)},
	20: {define: schwefel, unrotated: true},
	21: {define: gallagher{peaks: 101, radius: 5, topCondition: 1000}.define},
	22: {define: gallagher{peaks: 21, radius: 4.9, topCondition: 1000 * 1000}.define},
	23: {define: katsuura},
	24: {define: lunacek},
}

// A Problem is one instance of a function in one dimension. It is safe for concurrent use.
type Problem struct {
	formula  formula
	solution []float64
	optimum  float64
	scratch  sync.Pool // of *[]float64, twice as long as a point
}

// Check returns the error that [New] would, without building the problem.
func Check(function, instance, dim int) error {
	if function < 1 || function > Functions {
		return fmt.Errorf("%w: function is %d; want 1 to %d", ErrProblem, function, Functions)
	}
	if instance < 1 || instance > MaxInstance {
		return fmt.Errorf("%w: instance is %d; want 1 to %d", ErrProblem, instance, MaxInstance)
	}
	limit := MaxRotatedDim
	if suite[function].unrotated {
		limit = MaxDim
	}
	if dim < 2 || dim > limit {
		return fmt.Errorf("%w: dimension is %d; want 2 to %d for function %d", ErrProblem, dim, limit, function)
	}
	return nil
}

// New returns a problem. Functions and instances are numbered from 1.
func New(function, instance, dim int) (*Problem, error) {
	if err := Check(function, instance, dim); err != nil {
		return nil, err
	}
	in := newInstance(function, instance, dim)
	p := &Problem{optimum: in.optimum()}
	p.formula, p.solution = suite[function].define(in)
	p.scratch.New = func() any {
		room := make([]float64, 2*dim)
		return &room
	}
	return p, nil
}

// Eval returns the value at x, which it does not change. It reuses its scratch
// space, so it does not allocate. It panics if x has the wrong length.
func (p *Problem) Eval(x []float64) float64 {
	n := len(p.solution)
	if len(x) != n {
		panic(fmt.Sprintf("bbob: x has length %d in dimension %d", len(x), n))
	}
	room := p.scratch.Get().(*[]float64)
	defer p.scratch.Put(room)
	return p.formula(x, (*room)[:n], (*room)[n:]) + p.optimum
}

// Optimum returns the least value.
func (p *Problem) Optimum() float64 { return p.optimum }

// Solution returns a point at which the value is least.
func (p *Problem) Solution() []float64 { return slices.Clone(p.solution) }
