package nes

import (
	"math"

	"github.com/natgrad/natgrad/blas"
	"gonum.org/v1/gonum/mat"
)

// A Method is an evolution strategy with its settings. Ours are plain values
// in which a zero field means the paper's default.
type Method interface {
	// Name identifies the method in errors and checkpoints.
	Name() string
	// Start returns the state of a new run. It is called again at each restart.
	Start(Setup) (State, error)
}

// Setup describes a run to a method. The method searches an unbounded space,
// which the optimizer scales and folds into the user's.
type Setup struct {
	Mean       []float64 // the start; the state may keep and change it
	Sigma      float64   // the first standard deviation of every coordinate
	Population int       // λ, at least 2
	Backend    *blas.Backend
	Rand       Rand

	// MaxStdDevs is nil without bounds. Beyond these standard deviations, the
	// fold's reflections begin to look like many optima.
	MaxStdDevs []float64
}

// Rand is the source of all of a state's randomness. Row i of each draw belongs
// to candidate i or, in a draw of ⌈λ/2⌉ rows, to candidates 2i and 2i+1.
type Rand interface {
	Normals(dst *mat.Dense)  // standard normal
	Uniforms(dst *mat.Dense) // in [0, 1)
}

// A State is the search distribution of one run.
type State interface {
	// Sample draws a generation. It may be called again before Update, which
	// then refers to the latest draw.
	Sample()
	// Candidates stores candidates first, first+1, … of the latest draw in the
	// rows of dst. The optimizer keeps no copy, and may ask for them again.
	Candidates(dst *mat.Dense, first int)
	// Update moves the distribution. An error from package expm means that it
	// has reached a numerical limit; the optimizer then freezes it.
	Update(*Ranking) error
	// Mean returns the mean, which the caller does not change.
	Mean() []float64
	// Sigma returns the overall step size.
	Sigma() float64
	// StdDevs stores the standard deviation of each coordinate in dst.
	StdDevs(dst []float64)
	// Marshal passes to c all that Sample and Update change.
	Marshal(c *Codec)
}

// A Sizer is a Method with its own default population.
type Sizer interface {
	DefaultPopulation(dim int) int
}

// A Mirrored method may make candidates 2i and 2i+1 from the same random numbers.
type Mirrored interface {
	Mirrored() bool
}

// A Mixer is a Method that can search variables that are not real.
type Mixer interface {
	// StartMixed replaces Start when there are such variables. Setup.Mean ends
	// with one coordinate for each grid. Candidates, means and standard deviations
	// have one more column for each categorical variable, with values from 0 up.
	StartMixed(s Setup, grids []Grid, categories []int) (State, error)
}

// An Injector is a State that can learn from points that it did not draw.
type Injector interface {
	// Inject makes the rows of x the first candidates of the latest draw.
	Inject(x *mat.Dense)
}

// A Rescaler is a State whose steps the optimizer may shorten, to find its way
// out of generations that have nothing but NaN and +Inf.
type Rescaler interface {
	// Rescale multiplies every standard deviation, from the next draw on.
	Rescale(factor float64)
}

// A Factored state has the covariance σ²·B·Bᵀ for a full matrix B. It can
// start from Config.Covariance, and its condition is watched.
type Factored interface {
	// Factor returns B, which the caller does not change.
	Factor() *mat.Dense
	// SetFactor replaces B before the first draw.
	SetFactor(b mat.Matrix)
}

// Off disables a learning rate or a stop rule, where zero would mean the default.
const Off = -1

// maxRate keeps the growth between two inspections far from overflow.
const maxRate = 4

// A rate is a learning rate field of a method, and its default.
type rate struct {
	name     string
	value    *float64
	standard float64
}

// resolve replaces each zero by its default, and Off by zero.
func resolve(rates ...rate) error {
	for _, r := range rates {
		switch v := *r.value; {
		case v == 0:
			*r.value = r.standard
		case v == Off:
			*r.value = 0
		case !(v > 0 && v <= maxRate):
			return badConfig("%s is %v; want a rate from 0 to %d, or Off", r.name, v, maxRate)
		}
	}
	return nil
}

func defaultPopulation(dim int) int { return 4 + int(3*math.Log(float64(dim))) }
