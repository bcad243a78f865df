package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/c-bata/goptuna"
	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/floats"
)

const target, maxTrials = 1e-6, 20_000

// workersTable prints the median number of trials to reach the target, over 101 seeds.
func workersTable() error {
	printHeader("Problem", "Sampler", "One worker", "Four workers", "Ratio")
	for _, p := range []problem{sphere(2, 0), rosenbrock, sphere(5, 0), sphere(10, 0)} {
		for _, c := range []contender{ourCMAES, ourXNES, ours(nes.VkDCMA{})} {
			var medians []float64
			for _, workers := range []int{1, 4} {
				counts, err := overSeeds(101, func(seed int) (float64, error) { return c.trialsToTarget(p, workers, seed) })
				if err != nil {
					return err
				}
				medians = append(medians, quantile(0.5, counts))
			}
			printRow(p.name, c.name, fmt.Sprint(medians[0]), fmt.Sprint(medians[1]), fmt.Sprintf("%.2f", medians[1]/medians[0]))
		}
	}
	return nil
}

// trialsToTarget counts the trials begun until one finishes below the target.
// Each worker has its own sampler. A trial takes from 0.5 to 1.5 on a simulated
// clock, so that the result does not depend on the machine.
func (c contender) trialsToTarget(p problem, workers, seed int) (_ float64, err error) {
	storage, rng := goptuna.NewInMemoryStorage(), rand.New(rand.NewPCG(uint64(seed), 0))
	trials, values, ends := make([]goptuna.Trial, workers), make([]float64, workers), make([]float64, workers)
	for w := range trials {
		if trials[w].Study, err = c.open(storage, seed); err != nil {
			return 0, err
		}
	}
	for begun := range maxTrials {
		w := floats.MinIdx(ends)
		trial := &trials[w]
		if ends[w] > 0 {
			if values[w] < target {
				return float64(begun), nil
			}
			if err := errors.Join(storage.SetTrialValue(trial.ID, values[w]), storage.SetTrialState(trial.ID, goptuna.TrialStateComplete)); err != nil {
				return 0, err
			}
		}
		if trial.ID, err = storage.CreateNewTrial(trial.Study.ID); err != nil {
			return 0, err
		}
		if values[w], err = p.objective(*trial); err != nil {
			return 0, err
		}
		ends[w] += 0.5 + rng.Float64()
	}
	return math.Inf(1), nil
}
