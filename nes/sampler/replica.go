package sampler

import (
	"errors"
	"slices"

	"github.com/natgrad/natgrad/nes"
)

// A replica is a worker's own copy of the search distribution.
type replica struct {
	method  nes.Method
	config  *Config
	noise   noise
	injects bool

	at      *node // the last update applied
	space   space
	columns map[param]int
	opt     *nes.Optimizer
	before  []byte // opt before the last update; nil if late trials are of no use
}

// errMisfit reports an update whose author restarted when this replica did not,
// or the reverse: on another processor, a stop rule may round the other way.
var errMisfit = errors.New("sampler: an update does not fit the distribution")

// apply takes a child of the last update, or a first update.
func (r *replica) apply(n *node) error {
	var known space
	if n.parent != nil {
		if len(n.members) != r.opt.Population() || n.Restarts != r.opt.Restarts() || n.Late > 0 && r.before == nil {
			return errMisfit
		}
		known = r.space
	}
	r.at = nil // so that an error leads to a replay from the start
	if next, grew := known.grown(r.method, n.members); grew || n.parent == nil {
		opt, err := next.optimizer(r.method, r.config, &r.noise)
		if err != nil {
			return err
		}
		r.space, r.columns, r.opt, r.before = next, next.columns(), opt, nil
	} else if err := r.tell(n); err != nil {
		return err
	}
	r.at = n
	return nil
}

// tell draws the generation of n again, and updates the distribution.
func (r *replica) tell(n *node) error {
	late, err := r.redraw(n.members[:n.Late])
	if err != nil {
		return err
	}
	if r.injects {
		if r.before, err = r.opt.MarshalBinary(); err != nil {
			return err
		}
	}
	for _, x := range late {
		if err := r.opt.Inject(x); err != nil {
			return err
		}
	}
	r.noise.assign(n.Trials)
	r.opt.Ask()
	err = r.opt.Tell(losses(n.members))
	if r.opt.Restarts() != n.Restarts {
		r.before = nil
	}
	return err
}

// redraw returns the candidates of trials that were drawn before the last update.
// Their stored parameters would not do: those have another processor's rounding,
// which each update would then feed back and amplify.
func (r *replica) redraw(late []*trial) (candidates [][]float64, err error) {
	if len(late) == 0 {
		return nil, nil
	}
	old, err := r.space.optimizer(r.method, r.config, &r.noise)
	if err == nil {
		err = old.UnmarshalBinary(r.before)
	}
	if err != nil {
		return nil, err
	}
	for _, t := range late {
		candidates = append(candidates, r.candidate(old, t, 0, nil))
	}
	return candidates, nil
}

// A point holds the jointly drawn values of one trial.
type point struct {
	columns map[param]int // nil in a startup trial
	values  []float64
}

// draw returns the point in a slot for t, whose twin is first if not nil.
func (r *replica) draw(t *trial, slot int, first *trial) point {
	return point{r.columns, r.space.values(r.method, r.candidate(r.opt, t, slot, first))}
}

func (r *replica) candidate(opt *nes.Optimizer, t *trial, slot int, first *trial) []float64 {
	numbers := slices.Repeat([]int{vacant}, opt.Population())
	numbers[slot] = t.number
	if first != nil {
		numbers[slot-1] = first.number
	}
	r.noise.assign(numbers)
	defer opt.Discard()
	return slices.Clone(opt.Ask().RawRowView(slot))
}
