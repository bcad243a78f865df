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

	at     *node // the last update applied
	space  space
	origin origin
	opt    *nes.Optimizer
	before []byte // opt before the last update; nil if late trials are of no use
}

// errMisfit reports an update whose author restarted when this replica did not,
// or the reverse: on another processor, a stop rule may round the other way.
var errMisfit = errors.New("sampler: an update does not fit the distribution")

// apply takes a child of the last update, or a first update.
func (r *replica) apply(n *node) (err error) {
	var known space
	if n.parent != nil {
		if !r.fits(n) {
			return errMisfit
		}
		known = r.space
	}
	r.at = nil // so that an error leads to a replay from the start
	switch next, grew := known.grown(r.method, n.members); {
	case n.parent == nil:
		err = r.begin(next, origin{})
	case n.Retreat:
		err = r.begin(known, r.origin.retreat(known, n.members[0]))
	case grew:
		err = r.begin(next, r.progress(n.members))
	default:
		err = r.tell(n)
	}
	if err == nil {
		r.at = n
	}
	return err
}

func (r *replica) fits(n *node) bool {
	if n.Retreat {
		return r.mayRetreat()
	}
	return len(n.members) == r.opt.Population() && n.Restarts == r.opt.Restarts() && (n.Late == 0 || r.before != nil)
}

func (r *replica) mayRetreat() bool {
	return r.opt.Generation() == 0 && r.origin.retreats < maxRetreats
}

func (r *replica) begin(s space, from origin) error {
	opt, err := s.optimizer(r.method, r.config, from, &r.noise)
	if err == nil {
		r.space, r.origin, r.opt, r.before = s, from, opt, nil
	}
	return err
}

// progress returns the origin that keeps what the search has found, up to the
// given generation. Restarts begin there too, and need the full spreads.
func (r *replica) progress(generation []*trial) origin {
	const least = 0.1 // a param's best value may depend on the one that joins
	next := r.origin.moved(r.space, generation)
	if r.config.Restarts == nes.NoRestarts {
		stdDevs := r.opt.StdDevs()
		for i, p := range r.space {
			next.spreads[p] = min(max(stdDevs[i]/(r.config.Sigma*width(r.method, p)), least), 1)
		}
	}
	return next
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
	old, err := r.space.optimizer(r.method, r.config, r.origin, &r.noise)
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
	space  space
	values []float64 // nil in a startup trial
}

// value returns the value of p, if its name is searched. On another numeric range
// than the searched one, such as a range that depends on another parameter, it has
// the same relative place. uniform chooses the place within a step.
func (x point) value(p param, uniform func() float64) (value float64, ok bool) {
	i, ok := x.space.find(p.name)
	if !ok {
		return 0, false
	}
	switch searched := x.space[i]; {
	case searched == p:
		return x.values[i], true
	case searched.categorical() || p.categorical():
		return 0, false
	default:
		return p.value(searched.unit(x.values[i]) + (uniform()-0.5)/searched.levels()), true
	}
}

// draw returns the point in a slot for t, whose twin is first if not nil.
func (r *replica) draw(t *trial, slot int, first *trial) point {
	return point{r.space, r.space.values(r.method, r.candidate(r.opt, t, slot, first))}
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
