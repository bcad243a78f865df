package sampler

import (
	"cmp"
	"math"
	"slices"

	"github.com/natgrad/natgrad/nes"
)

func numbersOf(trials []*trial, keep func(*trial) bool) (numbers []int) {
	for _, t := range trials {
		if keep(t) {
			numbers = append(numbers, t.number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// firstScored returns the n lowest numbers of scored trials, or nil if there are fewer.
func firstScored(trials []*trial, n int) []int {
	if numbers := numbersOf(trials, func(t *trial) bool { return t.scored }); len(numbers) >= n {
		return numbers[:n]
	}
	return nil
}

// tellingFailures returns the numbers of a generation's failed trials, if there
// are so many that the cause may be a region which the search should leave. They
// then rank last. A few failures are more likely bad luck, and are left out.
func tellingFailures(siblings []*trial, population int) []int {
	if numbers := numbersOf(siblings, func(t *trial) bool { return t.finished && !t.scored }); 2*len(numbers) >= population {
		return numbers
	}
	return nil
}

// members returns the trials that follow the late ones in an update, or nil if some are missing.
func members(siblings []*trial, population, late int) []int {
	failed := tellingFailures(siblings, population)
	failed = failed[:min(len(failed), population/share)]
	if scored := firstScored(siblings, population-late-len(failed)); scored != nil {
		return append(scored, failed...)
	}
	return nil
}

// Late trials, which were still running at the last update, may fill one in so
// many places of the next, and so may failed ones. Without the late ones, four
// workers waste a third of a small population's trials.
const share = 3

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
