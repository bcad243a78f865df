package nes_test

import (
	"math"
	"slices"
	"testing"

	"github.com/natgrad/natgrad/blas"
	"github.com/natgrad/natgrad/internal/backendtest"
	"github.com/natgrad/natgrad/internal/mattest"
	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/reference"
	"gonum.org/v1/gonum/mat"
)

// goldenSetup returns the arguments that match a run of reference/generate.py.
func goldenSetup(c reference.Case) (nes.Method, nes.Config) {
	config := nes.Config{Mean: c.Floats("start"), Sigma: 0.25, Seed: 7, Population: c.Arrays["ranks"].Cols}
	switch c.Name {
	case "vkdcma":
		return nes.VkDCMA{K: 2}, config
	case "mixed":
		reals := len(config.Mean) - 3
		config.Mean = slices.Concat(config.Mean, []float64{0, 0})
		config.Kinds = append(make([]nes.Kind, reals), nes.Integer(), nes.Integer(), nes.Integer(), nes.Categorical(2), nes.Categorical(5))
		config.Lower, config.Upper = append(all(math.Inf(-1), reals), 0, -10, -3, 0, 0), append(all(math.Inf(1), reals), 1, 10, 3, 1, 4)
		return nes.CMAES{}, config
	}
	return methods[slices.IndexFunc(methods, func(m nes.Method) bool { return m.Name() == c.Name })], config
}

func TestGoldenRuns(t *testing.T) {
	cases := reference.Load(t, "runs")
	backendtest.Each(t, func(t *testing.T, b *blas.Backend) {
		worst := map[string]float64{}
		for _, c := range cases {
			method, config := goldenSetup(c)
			if config.Backend = b; testing.Short() && len(config.Mean) > 50 {
				continue
			}
			opt, ranks := newOptimizer(t, method, config), c.Dense("ranks")
			for g := range ranks.RawMatrix().Rows {
				opt.Ask()
				if err := opt.Tell(ranks.RawRowView(g)); err != nil {
					t.Fatal(err)
				}
			}
			n := len(c.Floats("stds"))
			err := max(
				mattest.Error(opt.Ask().Slice(0, 3, 0, len(config.Mean)), c.Dense("next")),
				mattest.Error(mat.NewDense(1, n, opt.StdDevs()[:n]), c.Dense("stds")),
			)
			if worst[c.Name] = max(worst[c.Name], err); err > 1e-10 {
				t.Errorf("%s, n = %d, λ = %d: error %g", c.Name, n, config.Population, err)
			}
		}
		t.Log("largest errors:", worst)
	})
}
