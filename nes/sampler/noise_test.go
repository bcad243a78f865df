package sampler_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/c-bata/goptuna"
	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/nes/sampler"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// One long generation, far from the bounds, shows the draws themselves.
func TestDrawsAreMirroredOrthogonalAndNormal(t *testing.T) {
	const dim, block, blocks, sigma = 3, 5, 600, 0.01
	study := newStudy(t, nes.SNES{}, sampler.Config{Sigma: sigma, Population: block * (blocks + 1)})
	check(t, study.Optimize(bowlIn(dim), block*(blocks+1)))
	var last []float64
	for trials := range slices.Chunk(trialsOf(t, study)[block:], block) {
		var z [block][dim]float64
		for i, trial := range trials {
			for j := range dim {
				z[i][j] = trial.InternalParams[fmt.Sprint("x", j)] / (10 * sigma)
			}
		}
		for i := range block {
			for j := range i {
				want := 0.0
				if i/2 == j/2 {
					want = -floats.Dot(z[i][:], z[i][:])
				}
				if got := floats.Dot(z[i][:], z[j][:]); !(math.Abs(got-want) < 1e-9) {
					t.Fatalf("trials %d and %d have the product %v, want %v", trials[j].Number, trials[i].Number, got, want)
				}
			}
		}
		last = append(last, z[block-1][0])
	}
	slices.Sort(last)
	for i, x := range last { // Kolmogorov and Smirnov's test, at the level 0.001
		if gap := math.Abs(distuv.UnitNormal.CDF(x) - (float64(i)+0.5)/blocks); gap > 1.95/math.Sqrt(blocks) {
			t.Fatalf("the distribution function is off by %v at %v", gap, x)
		}
	}
}

// Twins tie here, and the methods that share tied utilities learn nothing of the mean from them.
func TestLeavesTheCentreOfASymmetricObjective(t *testing.T) {
	objective := func(trial goptuna.Trial) (sum float64, _ error) {
		for i := range 6 {
			x, err := trial.SuggestInt(fmt.Sprint("x", i), -50, 50)
			if err != nil {
				return 0, err
			}
			sum += math.Pow(math.Abs(float64(x))-20, 2)
		}
		return sum, nil
	}
	for _, method := range []nes.Method{nes.XNES{}, nes.SNES{}} {
		for _, startup := range []int{1, 2} {
			study := newStudy(t, method, sampler.Config{Population: 10, StartupTrials: startup})
			check(t, study.Optimize(objective, 3000))
			wantBelow(t, study, 3)
		}
	}
}
