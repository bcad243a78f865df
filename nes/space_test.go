package nes_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/natgrad/natgrad/internal/mattest"
	"github.com/natgrad/natgrad/internal/testfunc"
	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// within wraps f so that it fails the test outside the bounds.
func within(t *testing.T, config nes.Config, f func([]float64) float64) func([]float64) float64 {
	return func(x []float64) float64 {
		for i, v := range x {
			if config.Lower != nil && !(v >= config.Lower[i]) || config.Upper != nil && !(v <= config.Upper[i]) {
				t.Fatalf("entry %d is %v, out of bounds", i, v)
			}
		}
		return f(x)
	}
}

func TestBounds(t *testing.T) {
	type v = []float64
	shifted := func(x v) float64 { return (x[0] - 3) * (x[0] - 3) }
	eachMethod(t, func(t *testing.T, method nes.Method) {
		for name, c := range map[string]struct {
			config     nes.Config
			f          func(v) float64
			want, unit v
		}{
			"one dimension": {nes.Config{Mean: v{10}, Sigma: 1, Lower: v{9.9}, Upper: v{10.1}}, sphere, v{9.9}, v{1}},
			"corner":        {nes.Config{Lower: all(1, 3), Upper: all(3, 3)}, sphere, all(1, 3), all(1, 3)},
			"narrow beside wide": {nes.Config{Lower: v{1e-9, -1e9}, Upper: v{2e-9, 1e9}},
				func(x v) float64 { return sphere(v{x[0]/1e-9 - 1.2, x[1]/2e9 - 0.1}) }, v{1.2e-9, 2e8}, v{1e-9, 2e9}},
			"loose box":        {nes.Config{Mean: v{1}, Sigma: 0.5, Lower: v{0}, Upper: v{1e30}}, shifted, v{3}, v{1}},
			"widest box":       {nes.Config{Mean: v{1}, Sigma: 0.5, Lower: v{-math.MaxFloat64}, Upper: v{math.MaxFloat64}}, shifted, v{3}, v{1}},
			"half open":        {nes.Config{Mean: v{-1, -3}, Sigma: 0.5, Upper: v{-1, math.Inf(1)}}, sphere, v{-1, 0}, v{1, 1}},
			"fixed variable":   {nes.Config{Lower: v{2, -5}, Upper: v{2, 5}}, sphere, v{2, 0}, v{1e-99, 1}},
			"nothing is free":  {nes.Config{Lower: v{2, 3}, Upper: v{2, 3}, Restarts: nes.IPOP}, sphere, v{2, 3}, v{1e-99, 1e-99}},
			"scales, no bound": {nes.Config{Mean: v{1e-8, 1e8}, Scales: v{1e-8, 1e8}}, func(x v) float64 { return sphere(v{x[0] * 1e8, x[1] / 1e8}) }, v{0, 0}, v{1e-8, 1e8}},
		} {
			f := within(t, c.config, c.f)
			r := minimize(t, f, method, c.config)
			f(r.Mean)
			for i, x := range r.X {
				if math.Abs(x-c.want[i]) > 1e-6*c.unit[i] {
					t.Errorf("%s: stopped (%v) at %v; want %v", name, r.Status, r.X, c.want)
				}
			}
		}
		config := nes.Config{Sigma: 0.5, Lower: all(0, 1000), Upper: all(1, 1000)}
		step(t, newOptimizer(t, method, config), within(t, config, sphere), 2)
	})
}

func TestTheStartIsTheGivenMean(t *testing.T) {
	mean := []float64{0, 0.01, 0.5, 0.999, 1}
	if got := newOptimizer(t, nes.CMAES{}, nes.Config{Mean: mean, Lower: all(0, 5), Upper: all(1, 5)}).Mean(); !floats.EqualApprox(got, mean, 1e-15) {
		t.Errorf("got %v; want %v", got, mean)
	}
}

func TestStartingCovariance(t *testing.T) {
	given := mat.NewSymDense(3, []float64{4, -1.5, 0, -1.5, 1, 20, 0, 20, 1e4})
	config := nes.Config{Mean: all(0, 3), Sigma: 2, Covariance: given, Population: 20_000}
	want := mattest.Sym(3, func(i, j int) float64 { return 4 * given.At(i, j) })
	for _, method := range []nes.Method{nes.CMAES{}, nes.XNES{}} {
		opt := newOptimizer(t, method, config)
		var sampled mat.SymDense
		stat.CorrelationMatrix(&sampled, opt.Ask(), nil)
		got, err := opt.Covariance()
		if err != nil || mattest.Error(got, want) > 1e-14 || math.Abs(sampled.At(0, 1)+0.75) > 0.02 || !floats.EqualApprox(opt.StdDevs(), []float64{4, 2, 200}, 1e-14) {
			t.Errorf("%s: covariance %v, sampled correlations %v, %v", method.Name(), got, &sampled, err)
		}
	}
	if _, err := nes.New(nes.SNES{}, config); !errors.Is(err, nes.ErrUnsupported) {
		t.Errorf("SNES with correlations gave %v", err)
	}
	config.Covariance = mat.NewDiagDense(3, []float64{1, 4, 9})
	if got := newOptimizer(t, nes.SNES{}, config).StdDevs(); !slices.Equal(got, []float64{2, 4, 6}) {
		t.Errorf("SNES with a diagonal covariance has %v", got)
	}
}

// halfDiscrete is 10 real variables and then 10 of the given kind.
func halfDiscrete(kind nes.Kind, lower, upper float64) nes.Config {
	config := from(1, 20)
	config.Kinds = append(make([]nes.Kind, 10), slices.Repeat([]nes.Kind{kind}, 10)...)
	config.Lower, config.Upper = append(all(math.Inf(-1), 10), all(lower, 10)...), append(all(math.Inf(1), 10), all(upper, 10)...)
	return config
}

func TestMixedProblemsAreSolved(t *testing.T) {
	wrongChoices := func(x []float64) (count float64) {
		for i, v := range x {
			if v != float64(i%5) {
				count++
			}
		}
		return count
	}
	seeds := 20 - mattest.IfShort(17)
	for name, c := range map[string]struct {
		f      func([]float64) float64
		config nes.Config
	}{
		"binary":          {testfunc.Ellipsoid(20), halfDiscrete(nes.Integer(), 0, 1)},
		"integer":         {testfunc.Ellipsoid(20), halfDiscrete(nes.Integer(), -10, 10)},
		"categorical":     {func(x []float64) float64 { return sphere(x[:10]) + wrongChoices(x[10:]) }, halfDiscrete(nes.Categorical(5), 0, 4)},
		"all categorical": {wrongChoices, nes.Config{Kinds: slices.Repeat([]nes.Kind{nes.Categorical(5)}, 12)}},
	} {
		evals := evalsToTarget(t, within(t, c.config, c.f), nes.CMAES{}, c.config, seeds)
		solved, _ := slices.BinarySearch(evals, math.Inf(1))
		if t.Logf("%s: %d of %d", name, solved, seeds); solved < seeds-1 {
			t.Errorf("%s: %d of %d seeds succeed", name, solved, seeds)
		}
	}
}

func TestIntegerSearchStops(t *testing.T) {
	config := nes.Config{Lower: all(1, 3), Upper: all(1000, 3), Kinds: slices.Repeat([]nes.Kind{nes.Integer()}, 3), MaxEvals: 100_000}
	for seed := range 20 {
		config.Seed = uint64(seed)
		r := minimize(t, func(x []float64) float64 { return sphere([]float64{x[0] - 263, x[1] - 263, x[2] - 263}) }, nes.CMAES{}, config)
		if r.F != 0 || r.Status != nes.FlatValues {
			t.Errorf("seed %d: stopped (%v) at %v", seed, r.Status, r.X)
		}
	}
}

func TestIntegersDoNotStickToABound(t *testing.T) {
	config := nes.Config{Lower: all(0, 3), Upper: all(1e6, 3), Kinds: slices.Repeat([]nes.Kind{nes.Integer()}, 3)}
	f := func(x []float64) float64 { return floats.Distance(x, all(20, 3), 2) }
	if evals := evalsToTarget(t, f, nes.CMAES{}, config, 20); math.IsInf(evals[18], 1) {
		t.Errorf("more than one seed fails: %v", evals)
	}
}

func TestCandidatesHaveTheirKinds(t *testing.T) {
	config := nes.Config{
		Kinds: []nes.Kind{nes.Categorical(3), nes.Stepped(0.1), nes.Real(), nes.Integer(), nes.Integer(), nes.Categorical(4)},
		Lower: []float64{0, 0, -1, -1.5, 0.5, 2}, Upper: []float64{2, 0.3, 1, 1.5, 1.5, 2}, Population: 300,
	}
	opt := newOptimizer(t, nes.CMAES{}, config)
	for j, want := range map[int][]float64{0: {0, 1, 2}, 1: {0, 0.1, 0.2, 0.3}, 3: {-1, 0, 1}, 4: {1}, 5: {2}} {
		if got := slices.Compact(slices.Sorted(slices.Values(mat.Col(nil, j, opt.Ask())))); !slices.Equal(got, want) {
			t.Errorf("variable %d takes %v; want %v", j, got, want)
		}
	}
	if good, bad := opt.Inject([]float64{1, 0.3, 0.5, -1, 1, 2}), opt.Inject([]float64{1, 0.25, 0.5, -1, 1, 2}); good != nil || !errors.Is(bad, nes.ErrPoint) {
		t.Errorf("injecting gave %v on the grid and %v off it", good, bad)
	}
	step(t, opt, within(t, config, sphere), 30)
	if got := opt.Mean(); !floats.EqualApprox(got, []float64{0, 0, 0, 0, 1, 2}, 1e-3) {
		t.Errorf("the mean is %v", got)
	}
	for _, method := range methods[1:] {
		if _, err := nes.New(method, config); !errors.Is(err, nes.ErrUnsupported) || !strings.Contains(err.Error(), "CMAES") {
			t.Errorf("%s gave %v", method.Name(), err)
		}
	}
}
