// Package gonumopt runs any [nes.Method] as a gonum [optimize.Method].
package gonumopt

import (
	"errors"
	"math"
	"slices"

	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/optimize"
)

// ErrDiverging accompanies optimize.Failure when the steps grow without limit.
var ErrDiverging = errors.New("gonumopt: diverging; the objective may be unbounded below")

// Method adapts an evolution strategy to optimize.Minimize, which supplies the
// starting point and, through Settings.Concurrent, the workers.
//
// A major iteration is a generation that finds a better point, or else one in
// every n, for n variables. They grow rarer while the gains stay below 1e-10, so
// that gonum's default convergence test, which depends on the units of the
// objective, leaves the decision to config.Stop. gonum checks Settings.Runtime at
// major iterations only; config.Deadline is more punctual.
type Method struct {
	method nes.Method
	config nes.Config

	status optimize.Status
	err    error
}

// New returns the adapter. The starting point replaces config.Mean, and the
// fields of config that belong to Run have no effect.
func New(method nes.Method, config nes.Config) *Method {
	return &Method{method: method, config: config}
}

// Uses implements optimize.Method. It needs no derivatives.
func (*Method) Uses(optimize.Available) (optimize.Available, error) { return optimize.Available{}, nil }

// Init implements optimize.Method.
func (m *Method) Init(_, tasks int) int {
	m.status, m.err = optimize.NotTerminated, nil
	return tasks
}

// Status implements optimize.Statuser.
func (m *Method) Status() (optimize.Status, error) { return m.status, m.err }

// Run implements optimize.Method.
func (m *Method) Run(operation chan<- optimize.Task, result <-chan optimize.Task, tasks []optimize.Task) {
	defer close(operation)
	config := m.config
	config.Mean = tasks[0].X
	e := exchange{operation: operation, result: result, tasks: tasks, best: optimize.Location{F: math.Inf(1)}}
	if first := tasks[0]; first.Op&optimize.FuncEvaluation != 0 && first.F < e.best.F { // from Settings.InitValues
		e.best.X, e.best.F, e.improved = slices.Clone(first.X), first.F, true
	}
	opt, err := nes.New(m.method, config)
	pace := pace{dim: len(config.Mean), level: math.Inf(1)}
	for err == nil && opt.Status() == nes.Running {
		values, ok := e.evaluate(opt.Ask())
		if !ok {
			e.finish()
			return
		}
		err = opt.Tell(values)
		if pace.due(e.best.F, e.improved) && !e.report() {
			e.finish()
			return
		}
	}
	if m.status, m.err = optimize.Failure, err; err == nil {
		m.status, m.err = translate(opt)
	}
	operation <- optimize.Task{Op: optimize.MethodDone, Location: tasks[0].Location}
	e.finish()
}

func translate(opt *nes.Optimizer) (optimize.Status, error) {
	if _, f := opt.Best(); math.IsNaN(f) && opt.Evals() > 0 {
		return optimize.Failure, nes.ErrAllNaN
	}
	switch opt.Status() {
	case nes.TargetReached:
		return optimize.FunctionThreshold, nil
	case nes.BudgetSpent:
		return optimize.FunctionEvaluationLimit, nil
	case nes.DeadlinePassed:
		return optimize.RuntimeLimit, nil
	case nes.FlatValues:
		return optimize.FunctionConvergence, nil
	case nes.TinySteps, nes.NoEffect:
		return optimize.StepConvergence, nil
	case nes.Diverging:
		return optimize.Failure, ErrDiverging
	}
	return optimize.MethodConverge, nil
}
