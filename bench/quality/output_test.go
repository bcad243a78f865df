package quality

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/natgrad/natgrad/nes"
)

// scripted runs on the sphere in five dimensions, with 40 evaluations. In
// instance i, evaluation k has the gap gaps[i-1][k-1], or the last of those.
func scripted(t *testing.T, gaps ...[]float64) *Result {
	return mustRun(t, newSolver("xnes", nes.NoRestarts, func(o *objective, _ start) error {
		script, x := gaps[o.trial.Instance-1], o.problem.Solution()
		x[0] += math.Sqrt(script[min(o.trial.Evals, len(script)-1)])
		o.eval(x)
		return nil
	}), Experiment{Functions: []int{1}, Instances: ascending(nil, 1, len(gaps)), Dims: []int{5}, Budget: 8})
}

// threeTrials succeed after 4 and 6 evaluations, and fail after 40.
func threeTrials(t *testing.T) *Result {
	return scripted(t, []float64{400, 900, 4, 0}, []float64{9, 9, 9, 9, 9, 0}, []float64{400, 0.25})
}

func TestStatistics(t *testing.T) {
	trials := threeTrials(t).Trials
	// The residuals are 4 - 25, 6 - 25 and 40.
	if got, want := trials.ERT(1e-8), (ERT{25, math.Sqrt(1.5*(441+361+1600)) / 2, 2}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := trials.ERT(10); got.Evals != (3+1+2)/3 || got.Successes != 3 {
		t.Errorf("to a gap of 10: got %v", got)
	}
	if got := trials[2:].ERT(0.1); !math.IsInf(got.Evals, 1) || got.Successes != 0 {
		t.Errorf("without a success: got %v", got)
	}
	// A gap of 9 reaches 6 targets, one of 4 reaches 7, and one of 0.25 reaches 14.
	for budget, hits := range map[float64]float64{0.1: 0, 0.2: 6, 0.7: 7 + 6 + 14, math.Inf(1): 51 + 51 + 14} {
		if got := trials.Share(budget); got != hits/153 {
			t.Errorf("within %v: %v hits, want %v", budget, 153*got, hits)
		}
	}
}

func TestReport(t *testing.T) {
	var text strings.Builder
	if err := Report(&text, threeTrials(t)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"f1 25 ± 120% (2/3)", "targets reached 75.8%", "xnes xNES (2012) f1 5 25 ± 120% (2/3) 1340 0.02"} {
		if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), want) {
			t.Errorf("no %q in\n%s", want, &text)
		}
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestWriteCOCO(t *testing.T) {
	result, folder := scripted(t, []float64{400, 900, 4, 0}, []float64{0.25}), filepath.Join(t.TempDir(), "new", "xnes")
	if err := result.WriteCOCO(folder); err != nil {
		t.Fatal(err)
	}
	const index = `suite = 'bbob', funcId = 1, DIM = 5, Precision = 1.000e-08, algId = 'xnes', logger = 'bbob', data_format = 'bbob-new2'
% natgrad
data_f1/bbobexp_f1_DIM5.dat, 1:4|0.0e+00, 2:40|2.5e-01
`
	if got := read(t, folder, "bbobexp_f1.info"); got != index {
		t.Errorf("the index is\n%s", got)
	}
	// COCO's first two spheres have the optima 79.48 and 394.48.
	const data = `% f evaluations | g evaluations | best noise-free fitness - Fopt (7.948000000000e+01) | measured fitness | best measured fitness
1 0 +4.000000000e+02 +4.794800000e+02 +4.794800000e+02
3 0 +4.000000000e+00 +8.348000000e+01 +8.348000000e+01
4 0 +0.000000000e+00 +7.948000000e+01 +7.948000000e+01
% f evaluations | g evaluations | best noise-free fitness - Fopt (3.944800000000e+02) | measured fitness | best measured fitness
1 0 +2.500000000e-01 +3.947300000e+02 +3.947300000e+02
40 0 +2.500000000e-01 +3.947300000e+02 +3.947300000e+02
`
	if got := read(t, folder, "data_f1", "bbobexp_f1_DIM5.dat"); got != data {
		t.Errorf("the data is\n%s", got)
	}
	var times []string
	for line := range strings.Lines(read(t, folder, "data_f1", "bbobexp_f1_DIM5.tdat")) {
		times = append(times, strings.Fields(line)[0])
	}
	if want := strings.Fields("% 1 2 3 4 % 1 2 3 4 5 6 7 8 10 11 12 14 15 17 19 22 25 28 31 35 39 40"); !slices.Equal(times, want) {
		t.Errorf("the times are %v, want the whole parts of 10^(k/20) and the last", times)
	}

	if err := result.WriteCOCO(folder); !errors.Is(err, fs.ErrExist) {
		t.Errorf("writing again: got %v", err)
	}
	result.Solver.Name = "Rechenberg's"
	if err := result.WriteCOCO(folder + "2"); !errors.Is(err, ErrExperiment) {
		t.Errorf("with a quote in the name: got %v", err)
	}
}

func TestPlotPanels(t *testing.T) {
	for want, dims := range map[string][]int{"Separable, d = 2": {2}, "All functions, d = 3": {2, 3}} {
		path := filepath.Join(t.TempDir(), "runtimes.svg")
		if err := Plot(path, mustRun(t, solvers[0], Experiment{Functions: []int{1}, Dims: dims, Budget: 30})); err != nil {
			t.Fatal(err)
		}
		if svg := read(t, path); !strings.Contains(svg, want) || strings.Count(svg, "cmaes+bipop") != 2 {
			t.Errorf("want two panels, one of them %q", want)
		}
	}
}
