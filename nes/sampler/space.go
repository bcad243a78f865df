package sampler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/natgrad/natgrad/nes"
)

// A space lists the params that are searched jointly, one for each coordinate.
// They have distinct names, and are in the order of those.
type space []param

func (s space) find(name string) (i int, ok bool) {
	return slices.BinarySearchFunc(s, name, func(p param, name string) int { return strings.Compare(p.name, name) })
}

// grown returns s with the params that the trials have established, and whether
// there are any. A new name needs two trials, and takes the second's range. Another
// range for a known name needs them all, and replaces the old one.
func (s space) grown(method nes.Method, trials []*trial) (next space, grew bool) {
	_, mixes := method.(nes.Mixer)
	next, ranges, names := slices.Clone(s), map[param]int{}, map[string]int{}
	for _, t := range trials {
		for name, distribution := range t.distributions {
			p, err := newParam(name, distribution)
			i, known := next.find(name)
			if err != nil || known && next[i] == p || p.single() || !mixes && p.categorical() {
				continue
			}
			ranges[p]++
			names[name]++
			if known && ranges[p] == len(trials) {
				next[i], grew = p, true
			} else if !known && names[name] == min(2, len(trials)) {
				next, grew = slices.Insert(next, i, p), true
			}
		}
	}
	return next, grew
}

// maxGrid is the number of levels beyond which a stepped param is as good as continuous.
const maxGrid = 1 << 20

// onGrid reports whether the method sees p as a level's index. Otherwise it sees [0, 1].
func onGrid(method nes.Method, p param) bool {
	_, mixes := method.(nes.Mixer)
	return mixes && (p.categorical() || p.levels() <= maxGrid)
}

// width returns the length of p's range, as the method sees it.
func width(method nes.Method, p param) float64 {
	if onGrid(method, p) {
		return p.levels()
	}
	return 1
}

// optimizer starts a search of s.
func (s space) optimizer(method nes.Method, c *Config, from origin, rand nes.Rand) (*nes.Optimizer, error) {
	n := max(1, len(s)) // an empty space gets one fixed variable, and can still grow
	config := nes.Config{
		Mean: make([]float64, n), Lower: make([]float64, n), Upper: make([]float64, n),
		Scales: make([]float64, n), Kinds: make([]nes.Kind, n),
		Sigma: c.Sigma, Population: c.Population, Restarts: c.Restarts, Seed: c.Seed, Rand: rand,
	}
	for i, p := range s {
		u := from.place(p, c.Start)
		config.Mean[i], config.Upper[i], config.Scales[i] = u, 1, from.spread(p)*width(method, p)
		if levels := p.levels(); onGrid(method, p) {
			config.Mean[i], config.Upper[i] = min(max(u*levels-0.5, 0), levels-1), levels-1
			config.Kinds[i] = nes.Integer()
		}
		if p.categorical() {
			config.Kinds[i] = nes.Categorical(int(p.levels()))
		}
	}
	return nes.New(method, config)
}

// values maps a candidate of that search to the params' ranges.
func (s space) values(method nes.Method, candidate []float64) []float64 {
	values := make([]float64, len(s))
	for i, p := range s {
		u := candidate[i]
		if onGrid(method, p) {
			u = (u + 0.5) / p.levels()
		}
		values[i] = p.value(u)
	}
	return values
}

// checkStart reports a start outside its range, and returns the names that have no use in s.
func (s space) checkStart(start map[string]float64) (unused []string, err error) {
	for name, x := range start {
		if i, ok := s.find(name); !ok || s[i].categorical() {
			unused = append(unused, name)
		} else if p := s[i]; p.clamp(x) != x {
			return nil, fmt.Errorf("%w: Start[%q] is %v, outside its range [%v, %v]", nes.ErrConfig, name, x, p.low, p.high)
		}
	}
	slices.Sort(unused)
	return unused, nil
}
