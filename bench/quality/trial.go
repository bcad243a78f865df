package quality

import (
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/natgrad/natgrad/bench/bbob"
)

// The protocol of the published CMA-ES runs.
const (
	startRadius = 4
	startSigma  = 2
	finalTarget = 1e-8
)

// A Trial is the record of one solver on one problem, over all restarts.
type Trial struct {
	Function, Instance, Dim int

	Evals int     // spent until the final target or the end of the budget
	Gap   float64 // from the optimum up to the best value

	budget  int
	optimum float64
	descent []record // the first evaluation, and each that passed a level
	clock   []record // evaluations at geometrically spaced times
}

// A record is one evaluation.
type record struct {
	evals       int
	value, best float64
}

// recordsPerDecade is the density of both kinds of record.
const recordsPerDecade = 20

func level(k int) float64 {
	if k%recordsPerDecade == 0 {
		return math.Pow10(k / recordsPerDecade) // exactly the constant that a caller writes
	}
	return math.Pow(10, float64(k)/recordsPerDecade)
}

// levelBelow returns the largest level under x, which is positive and finite.
func levelBelow(x float64) float64 {
	k := int(math.Floor(recordsPerDecade*math.Log10(x))) + 1
	for level(k) >= x {
		k--
	}
	return level(k)
}

// An objective is a problem as a solver sees it. It fills in a Trial.
type objective struct {
	ctx     context.Context
	trial   *Trial
	problem *bbob.Problem

	last      record
	nextLevel float64
	nextTick  int // the level, as a number of evaluations, that the clock waits for
	nextTime  int
}

// finished reports whether the solver should return.
func (o *objective) finished() bool {
	return o.trial.Gap <= finalTarget || o.left() == 0 || o.ctx.Err() != nil
}

func (o *objective) left() int { return o.trial.budget - o.trial.Evals }

// eval counts nothing once the trial has finished, so a solver may complete its generation.
func (o *objective) eval(x []float64) float64 {
	if o.finished() {
		return math.Inf(1)
	}
	t, value := o.trial, o.problem.Eval(x)
	t.Evals++
	o.last.evals, o.last.value = t.Evals, value
	if value < o.last.best {
		o.last.best, t.Gap = value, value-t.optimum
	}
	if t.Gap <= o.nextLevel || t.Evals == 1 {
		t.descent = append(t.descent, o.last)
		o.nextLevel = levelBelow(max(finalTarget, min(t.Gap, 1e300)))
	}
	if t.Evals >= o.nextTime {
		t.clock = append(t.clock, o.last)
		for ; o.nextTime <= t.Evals; o.nextTick++ {
			o.nextTime = int(level(o.nextTick))
		}
	}
	return value
}

func (t *Trial) run(ctx context.Context, solver Solver, seed uint64) error {
	problem, err := bbob.New(t.Function, t.Instance, t.Dim)
	if err != nil {
		return err
	}
	t.optimum, t.Gap = problem.Optimum(), math.Inf(1)
	o := &objective{ctx: ctx, trial: t, problem: problem, last: record{best: math.Inf(1)}}

	// The solver is no part of the key: all get the same starting points.
	var key [32]byte
	for i, word := range []uint64{seed, uint64(t.Function), uint64(t.Instance), uint64(t.Dim)} {
		binary.LittleEndian.PutUint64(key[8*i:], word)
	}
	rng := rand.New(rand.NewChaCha8(key))
	for restarts := 0; !o.finished(); restarts++ {
		from := start{mean: make([]float64, t.Dim), seed: rng.Uint64(), restarts: restarts}
		for i := range from.mean {
			from.mean[i] = startRadius * (2*rng.Float64() - 1)
		}
		if err := solver.run(o, from); err != nil {
			return err
		}
	}
	t.descent, t.clock = endWith(t.descent, o.last), endWith(t.clock, o.last)
	return ctx.Err()
}

func endWith(records []record, last record) []record {
	if len(records) > 0 && records[len(records)-1].evals == last.evals {
		return records
	}
	return append(records, last)
}
