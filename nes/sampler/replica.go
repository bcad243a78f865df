package sampler

import (
	"errors"
	"slices"

	"github.com/natgrad/natgrad/nes"
)

// A replica is a worker's own copy of the search distribution.
type replica struct {
	method nes.Method
	config *Config
	noise  noise

	at      *node // the last update applied
	space   space
	columns map[param]int
	opt     *nes.Optimizer
}

// errMisfit reports an update whose author restarted when this replica did not,
// or the reverse: on another processor, a stop rule may round the other way.
var errMisfit = errors.New("sampler: an update does not fit the distribution")

// apply takes a child of the last update, or a first update.
func (r *replica) apply(n *node) error {
	var known space
	if n.parent != nil {
		if len(n.members) != r.opt.Population() || n.Restarts != r.opt.Restarts() {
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
		r.space, r.columns, r.opt = next, next.columns(), opt
	} else {
		r.noise.assign(n.Trials)
		r.opt.Ask()
		if err := r.opt.Tell(losses(n.members)); err != nil {
			return err
		}
	}
	r.at = n
	return nil
}

// A point holds the jointly drawn values of one trial.
type point struct {
	columns map[param]int // nil in a startup trial
	values  []float64
}

// draw returns the candidate in a slot for t, whose twin is first if not nil.
func (r *replica) draw(t *trial, slot int, first *trial) point {
	numbers := slices.Repeat([]int{vacant}, r.opt.Population())
	numbers[slot] = t.number
	if first != nil {
		numbers[slot-1] = first.number
	}
	r.noise.assign(numbers)
	defer r.opt.Discard()
	return point{r.columns, r.space.values(r.method, r.opt.Ask().RawRowView(slot))}
}
