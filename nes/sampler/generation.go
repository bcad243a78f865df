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

// Trials that were still running at an update may fill one in so many places of
// the next. Without them, four workers waste a third of a small population's
// trials; with more, the old distribution holds the search back in valleys.
const lateShare = 3

// bestUnused returns the numbers of the n best scored trials that are not used, or of all.
func bestUnused(trials []*trial, used []int, n int) (numbers []int) {
	unused := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !t.scored || slices.Contains(used, t.number) })
	slices.SortFunc(unused, func(s, t *trial) int { return cmp.Or(compareTrials(s, t), s.number-t.number) })
	for _, t := range unused[:min(n, len(unused))] {
		numbers = append(numbers, t.number)
	}
	return numbers
}

// compareTrials puts first the trial that got further, and then the better one.
func compareTrials(s, t *trial) int {
	return cmp.Or(cmp.Compare(t.step, s.step), nes.Compare(s.loss, t.loss))
}

// losses returns the values to tell for a generation. An intermediate value
// cannot be compared with a final one, so pruned trials are moved behind those
// that got further.
func losses(trials []*trial) []float64 {
	values, order := make([]float64, len(trials)), make([]int, len(trials))
	for i, t := range trials {
		values[i], order[i] = t.loss, i
	}
	slices.SortStableFunc(order, func(i, j int) int { return compareTrials(trials[i], trials[j]) })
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
