package quality

import (
	"github.com/natgrad/natgrad/nes"
)

// A Solver is an optimizer under test, from [Method], [Gonum] or [Goptuna].
type Solver struct {
	// Name labels the solver in tables, figures and data. It may be changed.
	Name string

	method string // without the policy
	err    error  // why it cannot run
	// run evaluates at least once, and returns when the objective is finished
	// or the optimizer gives up.
	run func(*objective, start) error
}

// A start is the beginning of one independent run.
type start struct {
	mean     []float64
	seed     uint64
	restarts int // the number of earlier runs
}

var policySuffix = map[nes.Restarts]string{nes.NoRestarts: "", nes.IPOP: "+ipop", nes.BIPOP: "+bipop"}

func newSolver(method string, policy nes.Restarts, run func(*objective, start) error) Solver {
	s := Solver{method: method, run: run}
	suffix, ok := policySuffix[policy]
	if s.Name = method + suffix; !ok {
		s.err = badExperiment("the restart policy is %d; want NoRestarts, IPOP or BIPOP", policy)
	}
	return s
}

// Check returns the reason, if any, for which [Run] would refuse the solver.
func (s Solver) Check() error {
	if s.err == nil && s.run == nil {
		return badExperiment("the solver has no method")
	}
	return s.err
}

// Method returns a solver that runs m with the default population and stop
// rules. Under [nes.NoRestarts], each run is followed by an independent one.
// Trials call m.Start concurrently.
func Method(m nes.Method, policy nes.Restarts) Solver {
	if m == nil {
		return Solver{}
	}
	return newSolver(m.Name(), policy, func(o *objective, from start) error {
		opt, err := nes.New(m, nes.Config{Mean: from.mean, Sigma: startSigma, Seed: from.seed, MaxEvals: o.left(), Restarts: policy})
		if err != nil {
			return err
		}
		var values []float64
		for {
			x := opt.Ask()
			values = values[:0]
			for i := range x.RawMatrix().Rows {
				values = append(values, o.eval(x.RawRowView(i)))
			}
			if o.finished() {
				return nil
			}
			if err := opt.Tell(values); err != nil || opt.Status() != nes.Running {
				return err
			}
		}
	})
}
