package sampler

import (
	"maps"
	"slices"
)

// An origin is where the search of a space begins.
type origin struct {
	values   map[string]float64 // by name; other params begin at their centre
	spreads  map[param]float64  // as fractions of Sigma; 1 for other params
	retreats int
}

func (o origin) spread(p param) float64 {
	if spread, ok := o.spreads[p]; ok {
		return spread
	}
	return 1
}

// moved returns a copy of o with the values that the trials gave the params of
// s. Of those that have a param, the best decides.
func (o origin) moved(s space, trials []*trial) origin {
	next := origin{map[string]float64{}, map[param]float64{}, o.retreats}
	maps.Copy(next.values, o.values)
	maps.Copy(next.spreads, o.spreads)
	for _, t := range slices.Backward(slices.SortedStableFunc(slices.Values(trials), compareTrials)) {
		for _, p := range s {
			if x, ok := t.values[p.name]; ok && t.usable() && finite(x) {
				next.values[p.name] = x
			}
		}
	}
	return next
}

// maxRetreats limits the harm from trials that fail for reasons of their own.
const maxRetreats = 3

// retreat returns the origin at t, with half the spreads.
func (o origin) retreat(s space, t *trial) origin {
	next := o.moved(s, []*trial{t})
	for _, p := range s {
		next.spreads[p] = o.spread(p) / 2
	}
	next.retreats++
	return next
}

// refuge returns the best of all the trials, if so many of a first generation
// were unusable that it may never be complete. Otherwise it returns nil.
func refuge(all, generation []*trial, population int) *trial {
	usable := len(numbersOf(generation, (*trial).usable))
	if len(numbersOf(generation, func(t *trial) bool { return t.finished }))-usable < population*(1+usable) {
		return nil
	}
	candidates := slices.DeleteFunc(slices.Clone(all), func(t *trial) bool { return !t.usable() })
	if len(candidates) == 0 {
		return nil
	}
	return slices.MinFunc(candidates, compareTrials)
}
