package sampler

import (
	"cmp"
	"math"
	"slices"

	"github.com/natgrad/natgrad/nes"
)

// firstScored returns the n lowest numbers of scored trials, or nil if there are fewer.
func firstScored(trials []*trial, n int) (numbers []int) {
	for _, t := range trials {
		if t.scored {
			numbers = append(numbers, t.number)
		}
	}
	if len(numbers) < n {
		return nil
	}
	slices.Sort(numbers)
	return numbers[:n]
}

// losses returns the values to tell for a generation. An intermediate value
// cannot be compared with a final one, so pruned trials are moved behind those
// that got further.
func losses(trials []*trial) []float64 {
	values, order := make([]float64, len(trials)), make([]int, len(trials))
	for i, t := range trials {
		values[i], order[i] = t.loss, i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(trials[j].step, trials[i].step), nes.Compare(values[i], values[j]))
	})
	worst := math.Inf(-1)
	for _, i := range order {
		if trials[i].step != math.MaxInt {
			values[i] = max(values[i], math.Nextafter(worst, math.Inf(1)))
		}
		if values[i] > worst {
			worst = values[i]
		}
	}
	return values
}
