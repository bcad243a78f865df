package sampler

import (
	"maps"
	"slices"
)

// An origin is where the search of a space begins. The zero value is Config's start.
type origin struct {
	places   map[string]float64 // by name, in [0, 1]
	spreads  map[param]float64  // as fractions of Sigma
	retreats int
}

func (o origin) place(p param, start map[string]float64) float64 {
	if u, ok := o.places[p.name]; ok {
		return u
	}
	if x, ok := start[p.name]; ok {
		return p.unit(x)
	}
	return 0.5
}

func (o origin) spread(p param) float64 {
	if spread, ok := o.spreads[p]; ok {
		return spread
	}
	return 1
}

// moved returns a copy of o with the places that the trials gave the names of
// s, each in the trial's own range. Of those that have a name, the best decides.
func (o origin) moved(s space, trials []*trial) origin {
	next := origin{map[string]float64{}, map[param]float64{}, o.retreats}
	maps.Copy(next.places, o.places)
	maps.Copy(next.spreads, o.spreads)
	for _, t := range slices.Backward(slices.SortedStableFunc(slices.Values(trials), compareTrials)) {
		for _, p := range s {
			own, err := newParam(p.name, t.distributions[p.name])
			if err != nil || own.single() || !t.usable() {
				continue
			}
			if u := own.unit(t.values[p.name]); finite(u) {
				next.places[p.name] = u
			}
		}
	}
	return next
}

// maxRetreats limits the harm from trials that fail for reasons of their own.
const maxRetreats = 4

// retreat returns the origin at t. From the second on, it has half the spreads.
func (o origin) retreat(s space, t *trial) origin {
	next := o.moved(s, []*trial{t})
	if next.retreats++; next.retreats > 1 {
		for _, p := range s {
			next.spreads[p] = o.spread(p) / 2
		}
	}
	return next
}

// refuge returns the best of all the trials, if the first generation from o has
// just lost a whole population's worth. Otherwise it returns nil. A second retreat
// also needs a usable trial in that generation, as a sign that this is no outage.
func (o origin) refuge(all, generation []*trial, population int) *trial {
	usable := numbersOf(generation, (*trial).usable)
	last := slices.Max(append(usable, -1))
	lost := numbersOf(generation, func(t *trial) bool { return t.finished && t.number > last })
	if len(lost) < population || o.retreats > 0 && len(usable) == 0 {
		return nil
	}
	candidates := slices.DeleteFunc(slices.Clone(all), func(t *trial) bool { return !t.usable() })
	if len(candidates) == 0 {
		return nil
	}
	return slices.MinFunc(candidates, compareTrials)
}
