package quality

import (
	"math"
	"slices"
	"sort"
)

// Runtime returns the evaluations spent until the gap was at most target, or
// all of them if it never was. It is exact for the targets 10^(k/20) from 1e-8
// up; for one in between, it may be as late as for the next smaller.
func (t *Trial) Runtime(target float64) (evals int, reached bool) {
	i := sort.Search(len(t.descent), func(i int) bool { return t.descent[i].best-t.optimum <= target })
	if i == len(t.descent) {
		return t.Evals, false
	}
	return t.descent[i].evals, true
}

// Trials is a sample over which to take statistics.
type Trials []Trial

// Function returns the trials on one function.
func (ts Trials) Function(function int) Trials {
	return slices.DeleteFunc(slices.Clone(ts), func(t Trial) bool { return t.Function != function })
}

// Dim returns the trials in one dimension.
func (ts Trials) Dim(dim int) Trials {
	return slices.DeleteFunc(slices.Clone(ts), func(t Trial) bool { return t.Dim != dim })
}

// An ERT is an expected running time: that of repeating trials until one succeeds.
type ERT struct {
	Evals     float64 // of all trials over the number of successes; +Inf if there is none
	StdErr    float64 // of Evals, to first order; NaN with under two successes
	Successes int
}

// ERT returns the expected running time to a gap of at most target.
func (ts Trials) ERT(target float64) ERT {
	var total float64
	ert := ERT{Evals: math.Inf(1), StdErr: math.NaN()}
	for i := range ts {
		evals, reached := ts[i].Runtime(target)
		if total += float64(evals); reached {
			ert.Successes++
		}
	}
	if ert.Successes > 0 {
		ert.Evals = total / float64(ert.Successes)
	}
	if ert.Successes > 1 {
		var squares float64
		for i := range ts {
			evals, reached := ts[i].Runtime(target)
			residual := float64(evals)
			if reached {
				residual -= ert.Evals
			}
			squares += residual * residual
		}
		n := float64(len(ts))
		ert.StdErr = math.Sqrt(squares*n/(n-1)) / float64(ert.Successes)
	}
	return ert
}

// targets are COCO's 51: five to a decade, from 1e2 to 1e-8.
var targets = func() (all []float64) {
	for k := 2 * recordsPerDecade; level(k) >= finalTarget; k -= recordsPerDecade / 5 {
		all = append(all, level(k))
	}
	return all
}()

// Share returns the fraction of all pairs of a trial and a target that were
// reached within budget times the dimension evaluations. The targets are COCO's
// 51, from 1e2 to 1e-8. A budget of +Inf counts all that the trials did.
func (ts Trials) Share(budget float64) float64 {
	hits := 0
	for i := range ts {
		// A harder target is never reached sooner.
		hits += sort.Search(len(targets), func(k int) bool {
			evals, reached := ts[i].Runtime(targets[k])
			return !reached || float64(evals) > budget*float64(ts[i].Dim)
		})
	}
	return float64(hits) / float64(len(ts)*len(targets))
}
