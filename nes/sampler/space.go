package sampler

import (
	"fmt"
	"slices"

	"github.com/natgrad/natgrad/nes"
)

// A space lists the params that are searched jointly, one for each coordinate.
type space []param

// grown returns s with the params that the trials have established, and whether
// there are any. A new name needs two trials, so that a range which changes in
// every trial stays out. Another range for a known name needs them all.
func (s space) grown(method nes.Method, trials []*trial) (space, bool) {
	_, mixes := method.(nes.Mixer)
	known, names, counts := s.columns(), map[string]bool{}, map[param]int{}
	for _, p := range s {
		names[p.name] = true
	}
	for _, t := range trials {
		for name, distribution := range t.distributions {
			p, err := newParam(name, distribution)
			if _, ok := known[p]; !ok && err == nil && !p.single() && (mixes || !p.categorical()) {
				counts[p]++
			}
		}
	}
	next := slices.Clone(s)
	for p, count := range counts {
		if count == len(trials) || count >= 2 && !names[p.name] {
			next = append(next, p)
		}
	}
	slices.SortFunc(next, compareParams)
	return next, len(next) > len(s)
}

func (s space) columns() map[param]int {
	columns := make(map[param]int, len(s))
	for i, p := range s {
		columns[p] = i
	}
	return columns
}

// maxGrid is the number of levels beyond which a stepped param is as good as continuous.
const maxGrid = 1 << 20

// onGrid reports whether the method sees p as a level's index. Otherwise it sees [0, 1].
func onGrid(method nes.Method, p param) bool {
	_, mixes := method.(nes.Mixer)
	return mixes && (p.categorical() || p.levels() <= maxGrid)
}

// optimizer starts a search of s.
func (s space) optimizer(method nes.Method, c *Config, rand nes.Rand) (*nes.Optimizer, error) {
	n := max(1, len(s)) // an empty space gets one fixed variable, and can still grow
	config := nes.Config{
		Mean: make([]float64, n), Lower: make([]float64, n), Upper: make([]float64, n),
		Scales: make([]float64, n), Kinds: make([]nes.Kind, n),
		Sigma: c.Sigma, Population: c.Population, Restarts: c.Restarts, Seed: c.Seed, Rand: rand,
	}
	for i, p := range s {
		u := 0.5
		if x, ok := c.Start[p.name]; ok {
			u = p.unit(x)
		}
		config.Mean[i], config.Upper[i], config.Scales[i] = u, 1, 1
		if levels := p.levels(); onGrid(method, p) {
			config.Mean[i], config.Upper[i], config.Scales[i] = min(max(u*levels-0.5, 0), levels-1), levels-1, levels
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
		i := slices.IndexFunc(s, func(p param) bool { return p.name == name && !p.categorical() })
		if i < 0 {
			unused = append(unused, name)
		} else if p := s[i]; p.clamp(x) != x {
			return nil, fmt.Errorf("%w: Start[%q] is %v, outside its range [%v, %v]", nes.ErrConfig, name, x, p.low, p.high)
		}
	}
	slices.Sort(unused)
	return unused, nil
}
