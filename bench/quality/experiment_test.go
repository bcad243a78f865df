package quality

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/natgrad/natgrad/bench/bbob"
	"github.com/natgrad/natgrad/nes"
)

var solvers = []Solver{Method(nes.CMAES{}, nes.BIPOP), Method(nes.XNES{}, nes.NoRestarts), Gonum(nes.IPOP), Goptuna(nes.IPOP)}

func mustRun(t *testing.T, s Solver, e Experiment) *Result {
	t.Helper()
	r, err := Run(context.Background(), s, e)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestSeedAloneDecides(t *testing.T) {
	for _, s := range solvers {
		e := Experiment{Functions: []int{24, 1, 1}, Instances: []int{1, 2}, Dims: []int{3}, Budget: 1001, Seed: 7, Workers: 3}
		calls := 0
		e.Progress = func() { calls++ }
		all := mustRun(t, s, e).Trials
		if size, _ := e.Size(); calls != 4 || size != 4 {
			t.Errorf("%s: %d calls of Progress for %d trials, want 4", s.Name, calls, size)
		}
		e.Functions, e.Workers = []int{24}, 1
		if !reflect.DeepEqual(mustRun(t, s, e).Trials, all[2:]) {
			t.Errorf("%s: trials depend on their neighbours or the workers", s.Name)
		}
		if e.Seed++; reflect.DeepEqual(mustRun(t, s, e).Trials, all[2:]) {
			t.Errorf("%s: the seed has no effect", s.Name)
		}
	}
}

func TestTrialsEndAtTheTargetOrTheBudget(t *testing.T) {
	for _, s := range solvers {
		// A prime budget ends within a generation, and takes several runs to spend.
		trials := mustRun(t, s, Experiment{Functions: []int{1, 24}, Instances: []int{1}, Dims: []int{5}, Budget: 4001}).Trials
		if evals, reached := trials[0].Runtime(1e-8); !reached || evals != trials[0].Evals {
			t.Errorf("%s on the sphere: gap %g after %d of %d evaluations", s.Name, trials[0].Gap, evals, trials[0].Evals)
		}
		if trials[1].Evals != 5*4001 {
			t.Errorf("%s on f24: %d evaluations", s.Name, trials[1].Evals)
		}
	}
}

func TestRivalsRestartAfresh(t *testing.T) {
	for policy, want := range map[nes.Restarts][]int{nes.NoRestarts: {6, 6, 6, 6}, nes.IPOP: {6, 12, 24, 48}} {
		var populations []int
		seen := map[float64]bool{}
		mustRun(t, rival("spy", policy, func(o *objective, from start, population int) error {
			if populations = append(populations, population); seen[from.mean[0]] || math.Abs(from.mean[0]) > 4 {
				t.Errorf("a run starts at %v", from.mean)
			}
			seen[from.mean[0]] = true
			o.eval(from.mean)
			return nil
		}), Experiment{Functions: []int{1}, Instances: []int{1}, Dims: []int{2}, Budget: 2})
		if !slices.Equal(populations, want) {
			t.Errorf("populations %v, want %v", populations, want)
		}
	}
}

func TestCancelStopsATrial(t *testing.T) {
	for _, s := range solvers {
		// The sphere is soon solved, and f24 would go on for ever.
		ctx, cancel := context.WithCancel(context.Background())
		_, err := Run(ctx, s, Experiment{Functions: []int{1, 24}, Instances: []int{1}, Dims: []int{5}, Budget: 1e8, Workers: 2, Progress: cancel})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", s.Name, err)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	good := solvers[0]
	for _, c := range []struct {
		solver Solver
		e      Experiment
		is     error
		want   string
	}{
		{Solver{}, Experiment{}, ErrExperiment, "no method"},
		{Method(nil, nes.IPOP), Experiment{}, ErrExperiment, "no method"},
		{Method(nes.XNES{}, 9), Experiment{}, ErrExperiment, "policy is 9"},
		{Gonum(nes.BIPOP), Experiment{}, ErrExperiment, "gonum has no BIPOP"},
		{Method(nes.XNES{EtaB: -3}, nes.IPOP), Experiment{}, nes.ErrConfig, "xnes+ipop on f24"},
		{good, Experiment{Budget: -1}, ErrExperiment, "Budget is -1"},
		{good, Experiment{Budget: math.MaxInt}, ErrExperiment, "overflows"},
		{good, Experiment{Workers: -1}, ErrExperiment, "Workers is -1"},
		{good, Experiment{Instances: ascending(nil, 1, 10_000)}, ErrExperiment, "240000 trials"},
		{good, Experiment{Dims: []int{0}}, bbob.ErrProblem, "dimension is 0"},
	} {
		if _, err := Run(context.Background(), c.solver, c.e); !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// The sphere and the ellipsoids have one optimum, so 15 trials have little scatter.
func TestPublishedRuntimes(t *testing.T) {
	for method, published := range map[nes.Method]map[int]float64{
		nes.CMAES{}: {1: 1290, 2: 4000, 10: 3930},
		nes.XNES{}:  {1: 5490, 2: 8330, 10: 8330},
	} {
		trials := mustRun(t, Method(method, nes.NoRestarts), Experiment{Functions: []int{1, 2, 10}}).Trials
		for function, want := range published {
			if got := trials.Function(function).ERT(1e-7).Evals; math.Abs(got/want-1) > 0.15 {
				t.Errorf("%s on f%d: %.0f evaluations, and %.0f are published", method.Name(), function, got, want)
			}
		}
	}
}
