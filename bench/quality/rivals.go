package quality

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/c-bata/goptuna/cmaes"
	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
)

// Gonum returns a solver that runs gonum's [optimize.CmaEsChol]. Each run is
// followed by an independent one, with twice the population under [nes.IPOP].
// There is no BIPOP.
func Gonum(policy nes.Restarts) Solver { return rival("gonum", policy, runGonum) }

// Goptuna is like [Gonum] for goptuna's [cmaes.Optimizer], without a study around it.
func Goptuna(policy nes.Restarts) Solver { return rival("goptuna", policy, runGoptuna) }

// maxDoublings is where package nes stops doubling a population too.
const maxDoublings = 12

func rival(name string, policy nes.Restarts, run func(o *objective, from start, population int) error) Solver {
	s := newSolver(name, policy, func(o *objective, from start) error {
		population := 4 + int(3*math.Log(float64(len(from.mean)))) // the default of both
		if policy == nes.IPOP {
			population <<= min(from.restarts, maxDoublings)
		}
		return run(o, from, population)
	})
	if policy == nes.BIPOP {
		s.err = badExperiment("%s has no BIPOP; use IPOP or independent restarts", name)
	}
	return s
}

func runGonum(o *objective, from start, population int) error {
	// CmaEsChol samples from its factor alone, so the step size must go there.
	n := len(from.mean)
	var covariance mat.Cholesky
	covariance.Factorize(mat.NewDiagDense(n, slices.Repeat([]float64{startSigma * startSigma}, n)))
	method := &optimize.CmaEsChol{InitStepSize: 1, InitCholesky: &covariance, Population: population, Src: rand.NewPCG(from.seed, 0)}
	problem := optimize.Problem{Func: o.eval, Status: func() (optimize.Status, error) {
		if o.finished() {
			return optimize.Success, nil
		}
		return optimize.NotTerminated, nil
	}}
	before := o.left()
	if _, err := optimize.Minimize(problem, from.mean, nil, method); o.left() == before {
		return err
	}
	return nil // a numerical breakdown ends only this run
}

func runGoptuna(o *objective, from start, population int) error {
	opt, err := cmaes.NewOptimizer(from.mean, startSigma,
		cmaes.OptimizerOptionSeed(int64(from.seed)), cmaes.OptimizerOptionPopulationSize(population))
	if err != nil {
		return err
	}
	generation := make([]*cmaes.Solution, population)
	for {
		for i := range generation {
			x, err := opt.Ask()
			if err != nil {
				return err
			}
			generation[i] = &cmaes.Solution{Params: x, Value: o.eval(x)}
		}
		// A numerical breakdown ends only this run. ShouldStop overlooks a NaN.
		if o.finished() || math.IsNaN(generation[0].Value) || opt.Tell(generation) != nil || opt.ShouldStop() {
			return nil
		}
	}
}
