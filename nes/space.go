package nes

import (
	"fmt"
	"math"
	"slices"

	"github.com/natgrad/natgrad/internal/asm"
)

// A space maps the unbounded raw points of a method to the user's: it scales
// the free variables, folds them into their bounds, and adds the fixed ones.
type space struct {
	set   asm.Set
	vars  []variable
	sigma float64

	// free gives the variable of each raw coordinate: the real ones, then those
	// on a grid, then the categorical ones.
	free       []int
	reals      int
	grids      []Grid
	categories []int

	table []float64 // asm's description of the fold; nil if raw points are the user's
	row   []float64 // scratch for one raw point
}

func newSpace(set asm.Set, vars []variable, sigma float64) *space {
	s := &space{set: set, vars: vars, sigma: sigma}
	plain := true
	var gridded, chosen []int
	for i, v := range vars {
		switch {
		case v.width() == 0:
		case v.form == continuous:
			s.free = append(s.free, i)
		case v.form == categorical:
			chosen, s.categories = append(chosen, i), append(s.categories, int(v.upper)+1)
		default:
			gridded, s.grids = append(gridded, i), append(s.grids, v.grid())
		}
		plain = plain && v.scale == 1 && !finite(v.lower) && !finite(v.upper) && v.form == continuous
	}
	s.reals, s.free = len(s.free), slices.Concat(s.free, gridded, chosen)
	if plain {
		return s
	}
	s.table, s.row = make([]float64, asm.FoldRows*s.reals), make([]float64, len(s.free))
	for j, i := range s.free[:s.reals] {
		v := &vars[i]
		// A margin tied to the width alone would freeze the search in a loose box.
		margin := min(v.width()/20, sigma*v.scale)
		column := [asm.FoldRows]float64{
			asm.FoldScale: v.scale, asm.FoldLower: v.lower, asm.FoldUpper: v.upper,
			asm.FoldMargin: margin, asm.FoldCurvature: 1 / (4 * margin),
		}
		if period := 2 * (v.width() + 2*margin); finite(period) {
			column[asm.FoldCentre], column[asm.FoldPeriod], column[asm.FoldFrequency] = v.lower/2+v.upper/2, period, 1/period
		}
		for row, value := range column {
			s.table[row*s.reals+j] = value
		}
	}
	return s
}

// dim is the length of a raw point. With nothing free, the method gets one
// coordinate that has no effect.
func (s *space) dim() int { return max(1, len(s.free)) }

// gaussian is the number of raw coordinates that are not categorical.
func (s *space) gaussian() int { return s.reals + len(s.grids) }

// rareChoices is how many more real variables would take as long to search as
// the rarest category takes to be drawn. Its chance is shared among the discrete
// variables, and then among the other categories of its own.
func (s *space) rareChoices() int {
	if len(s.categories) == 0 {
		return 0
	}
	const most = 1 << 24 // so that counts of generations fit 32 bits
	return int(min(most, float64(len(s.free)-s.reals)*float64(slices.Max(s.categories)-2)))
}

// toUser turns the raw points at the start of m consecutive rows of x into the user's.
func (s *space) toUser(x []float64, m int) {
	switch n := len(s.vars); {
	case s.table == nil:
	case s.reals == n:
		for i := 0; i < m; i += asm.Streams {
			s.set.Fold(min(asm.Streams, m-i), n, x[i*n:], n, x[i*n:], n, s.table, n)
		}
	default:
		for i := range m {
			s.spread(x[i*n:][:n])
		}
	}
}

// spread is toUser for a point whose coordinates change places.
func (s *space) spread(x []float64) {
	if copy(s.row, x); s.reals > 0 {
		s.set.Fold(1, s.reals, s.row, 0, s.row, 0, s.table, s.reals)
	}
	for j, grid := range s.grids {
		j += s.reals
		s.row[j] = s.vars[s.free[j]].level(grid.Nearest(s.row[j]))
	}
	for i := range x {
		x[i] = s.vars[i].lower
	}
	for j, i := range s.free {
		x[i] = s.row[j]
	}
}

// toRaw sets dst to a preimage of x. Of the fold's many, it takes the one in
// the same reflection of the box as near, or in the box itself if near is nil.
func (s *space) toRaw(dst, x, near []float64) {
	if s.table == nil {
		copy(dst, x)
		return
	}
	for j, i := range s.free {
		if j >= s.reals {
			dst[j] = x[i] / s.vars[i].scale
			continue
		}
		at := func(row int) float64 { return s.table[row*s.reals+j] }
		v, margin := &s.vars[i], at(asm.FoldMargin)
		t, left, right := x[i], v.lower-margin, v.upper+margin
		switch {
		case t < v.lower+margin:
			t = left + 2*margin*math.Sqrt((t-v.lower)/margin)
		case t > v.upper-margin:
			t = right - 2*margin*math.Sqrt((v.upper-t)/margin)
		}
		if near != nil {
			u := near[j] * v.scale
			shift := at(asm.FoldPeriod) * math.RoundToEven((u-at(asm.FoldCentre))*at(asm.FoldFrequency))
			switch {
			case u-shift < left:
				t = left + (left - t)
			case u-shift > right:
				t = right + (right - t)
			}
			t += shift
		}
		dst[j] = t / v.scale
	}
}

// start returns the raw starting point.
func (s *space) start() []float64 {
	x, raw := make([]float64, len(s.vars)), make([]float64, s.dim())
	for i, v := range s.vars {
		x[i] = v.mean
	}
	s.toRaw(raw, x, nil)
	return raw
}

// maxStdDevs returns a third of each real variable's width in raw units, or nil
// if none is finite.
func (s *space) maxStdDevs() []float64 {
	limits, bounded := slices.Repeat([]float64{math.Inf(1)}, s.gaussian()), false
	for j, i := range s.free[:s.reals] {
		limits[j] = s.vars[i].width() / 3 / s.vars[i].scale
		bounded = bounded || finite(limits[j])
	}
	if !bounded {
		return nil
	}
	return limits
}

// check reports a point that is not in the space.
func (s *space) check(x []float64) error {
	if len(x) != len(s.vars) {
		return fmt.Errorf("%w: it has %d entries; want %d", ErrPoint, len(x), len(s.vars))
	}
	for i, v := range s.vars {
		if !finite(x[i]) || x[i] < v.lower || x[i] > v.upper {
			return fmt.Errorf("%w: entry %d is %v; want a finite number in [%v, %v]", ErrPoint, i, x[i], v.lower, v.upper)
		}
		if v.form != continuous && math.Abs(math.Remainder(x[i]-v.base(), v.step)) > gridTolerance*v.step+0x1p-50*(math.Abs(x[i])+math.Abs(v.base())) {
			return fmt.Errorf("%w: entry %d is %v, which is no value of its kind, %v", ErrPoint, i, x[i], v.Kind)
		}
	}
	return nil
}
