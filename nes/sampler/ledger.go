package sampler

import (
	"fmt"
	"math"
	"slices"

	"github.com/c-bata/goptuna"
)

// A trial is what a worker knows of one of the study's trials.
type trial struct {
	id, number int
	enqueued   bool    // its parameters are not the draw's, so it enters no update
	record     *record // nil until it has drawn
	finished   bool

	scored        bool    // it completed, or was pruned after it reported a value
	loss          float64 // its value, with lower better; NaN unless scored
	step          int     // of that value; math.MaxInt if it completed
	distributions map[string]any
	values        map[string]float64
}

// usable reports whether t ended with a value below +Inf.
func (t *trial) usable() bool { return t.scored && t.loss < math.Inf(1) }

// A ledger is a worker's copy of the study's trials.
type ledger struct {
	study   *goptuna.Study
	trials  []*trial            // by number
	open    []*trial            // those not finished
	drawn   map[string][]*trial // those not enqueued, by the update that they were drawn from
	authors []*trial            // those with an update that the history has yet to take
}

// maxSingleReads is the number of trials beyond which one query for all is cheaper.
const maxSingleReads = 64

// refresh reads what has changed in the trials up to the current one, at least.
func (l *ledger) refresh(current goptuna.FrozenTrial) error {
	changed, err := l.fetch(current)
	if err != nil {
		return fmt.Errorf("sampler: reading the trials: %w", err)
	}
	for _, frozen := range changed {
		if frozen.Number == len(l.trials) {
			t := &trial{id: frozen.ID, number: frozen.Number}
			l.trials, l.open = append(l.trials, t), append(l.open, t)
		}
		if !l.holds(frozen) {
			return fmt.Errorf("%w: the trials are not numbered consecutively at %d", ErrState, frozen.Number)
		}
		if err := l.read(l.trials[frozen.Number], frozen); err != nil {
			return fmt.Errorf("trial %d: %w", frozen.Number, err)
		}
	}
	l.open = slices.DeleteFunc(l.open, func(t *trial) bool { return t.finished })
	if !l.holds(current) || l.trials[current.Number].finished {
		return fmt.Errorf("sampler: trial %d is not running in this study: %w", current.Number, goptuna.ErrTrialCannotBeUpdated)
	}
	return nil
}

func (l *ledger) holds(t goptuna.FrozenTrial) bool {
	return t.Number >= 0 && t.Number < len(l.trials) && l.trials[t.Number].id == t.ID
}

// fetch returns the open and the new trials, and perhaps more. Reading only
// those keeps the cost of a trial independent of the study's length.
func (l *ledger) fetch(current goptuna.FrozenTrial) ([]goptuna.FrozenTrial, error) {
	if len(l.trials) == 0 {
		return l.study.GetTrials()
	}
	last := l.trials[len(l.trials)-1]
	// The new IDs are unknown if another study of the database took some in between.
	if added := current.Number - last.number; added > 0 && current.ID-last.id != added || len(l.open)+added > maxSingleReads {
		return l.study.GetTrials()
	}
	var ids []int
	for _, t := range l.open {
		ids = append(ids, t.id)
	}
	for id := last.id + 1; id <= current.ID; id++ {
		ids = append(ids, id)
	}
	trials := make([]goptuna.FrozenTrial, len(ids))
	for i, id := range ids {
		var err error
		if trials[i], err = l.study.Storage.GetTrial(id); err != nil {
			return nil, err
		}
	}
	return trials, nil
}

func (l *ledger) read(t *trial, frozen goptuna.FrozenTrial) error {
	if t.finished {
		return nil
	}
	if t.record == nil {
		if err := l.readAttrs(t, frozen); err != nil {
			return err
		}
	}
	if frozen.State.IsFinished() {
		t.finish(frozen, l.study.Direction())
	}
	return nil
}

func (l *ledger) readAttrs(t *trial, frozen goptuna.FrozenTrial) (err error) {
	attrs := frozen.SystemAttrs
	if !frozen.State.IsFinished() { // in memory that map is live, and its worker may be writing to it
		if attrs, err = l.study.Storage.GetTrialSystemAttrs(t.id); err != nil {
			return err
		}
	}
	_, t.enqueued = attrs["fixed_params"]
	r, err := readRecord(attrs)
	if r != nil {
		l.enter(t, r)
	}
	return err
}

// enter notes that the storage holds r for t.
func (l *ledger) enter(t *trial, r *record) {
	t.record = r
	if !t.enqueued {
		l.drawn[r.From] = append(l.drawn[r.From], t)
	}
	if r.Update != nil {
		l.authors = append(l.authors, t)
	}
}

func (t *trial) finish(frozen goptuna.FrozenTrial, direction goptuna.StudyDirection) {
	t.finished, t.loss, t.distributions, t.values = true, math.NaN(), frozen.Distributions, frozen.InternalParams
	if frozen.State == goptuna.TrialStateComplete {
		t.scored, t.loss, t.step = true, frozen.Value, math.MaxInt
	} else if step, ok := frozen.GetLatestStep(); ok && frozen.State == goptuna.TrialStatePruned {
		t.scored, t.loss, t.step = true, frozen.IntermediateValues[step], step
	}
	if direction == goptuna.StudyDirectionMaximize {
		t.loss = -t.loss
	}
}

// finished returns the trials with these numbers, or nil unless all are known to have finished.
func (l *ledger) finished(numbers []int) []*trial {
	trials := make([]*trial, len(numbers))
	for i, number := range numbers {
		if number >= len(l.trials) || !l.trials[number].finished {
			return nil
		}
		trials[i] = l.trials[number]
	}
	return trials
}

// previous returns the last trial before t that was not enqueued, or nil.
func (l *ledger) previous(t *trial) *trial {
	for _, earlier := range slices.Backward(l.trials[:t.number]) {
		if !earlier.enqueued {
			return earlier
		}
	}
	return nil
}
