package sampler

import (
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/c-bata/goptuna"
	"github.com/natgrad/natgrad/nes"
)

// A worker follows the protocol for one study, on behalf of all of its goroutines.
type worker struct {
	settings settings
	warned   sync.Map // of parameter names

	mu      sync.Mutex
	ledger  ledger
	history history
	replica replica
	points  map[int]point // of the running trials, by number
}

func newWorker(s *Sampler, study *goptuna.Study) *worker {
	m, ok := s.method.(nes.Mirrored)
	random := noise{seed: s.config.Seed, mirrored: ok && m.Mirrored()}
	return &worker{
		settings: newSettings(s.method, &s.config),
		ledger:   ledger{study: study, drawn: map[string][]*trial{}},
		history:  history{nodes: map[string]*node{}},
		replica:  replica{method: s.method, config: &s.config, noise: random, injects: s.injects},
		points:   map[int]point{},
	}
}

// point returns the trial's point, which is drawn at its first parameter.
func (w *worker) point(current goptuna.FrozenTrial) (point, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p, ok := w.points[current.Number]; ok {
		return p, nil
	}
	if err := w.ledger.refresh(current); err != nil {
		return point{}, err
	}
	maps.DeleteFunc(w.points, func(number int, _ point) bool { return w.ledger.trials[number].finished })
	if err := w.catchUp(); err != nil {
		return point{}, err
	}
	p, err := w.draw(w.ledger.trials[current.Number])
	if err == nil {
		w.points[current.Number] = p
	}
	return p, err
}

// catchUp brings the replica to the head of the history.
func (w *worker) catchUp() error {
	w.history.extend(&w.ledger)
	for _, n := range w.history.pathFrom(w.replica.at) {
		if n.parent == nil {
			if err := w.settings.match(n.Settings); err != nil {
				return err
			}
		}
		if err := w.replica.apply(n); errors.Is(err, errMisfit) {
			w.ledger.study.GetLogger().Warn("natgrad: an update does not fit this worker's distribution; going on without it", fmt.Sprintf("trial=%d", n.author))
			w.history.reject(n)
			return w.catchUp()
		} else if err != nil {
			return err
		}
	}
	return nil
}

// draw makes the next update if its trials have finished, draws the point of t
// and records both.
func (w *worker) draw(t *trial) (point, error) {
	u, err := w.dueUpdate()
	if err != nil || u == nil && w.history.head == nil {
		return point{}, err
	}
	r := &record{Version: formatVersion, Update: u}
	var first *trial
	if u != nil {
		r.From = u.id() // nothing has been drawn from it, so slot 0 is free
	} else if r.From = w.history.head.id; w.replica.noise.mirrored {
		r.Slot, first = w.pairs().seat(t)
	}
	if err := r.write(w.ledger.study.Storage, t.id); err != nil {
		return point{}, fmt.Errorf("sampler: recording trial %d: %w", t.number, err)
	}
	w.ledger.enter(t, r)
	if u != nil {
		w.history.extend(&w.ledger)
		if err := w.replica.apply(w.history.nodes[r.From]); err != nil {
			return point{}, err
		}
	}
	return w.replica.draw(t, r.Slot, first), nil
}

// dueUpdate returns the update that follows the head, or nil if it lacks trials.
func (w *worker) dueUpdate() (*update, error) {
	head := w.history.head
	if head == nil {
		return w.firstUpdate()
	}
	population := w.replica.opt.Population()
	if w.replica.mayRetreat() {
		if t := w.replica.origin.refuge(w.ledger.trials, w.ledger.drawn[head.id], population); t != nil {
			return &update{Parent: head.id, Trials: []int{t.number}, Retreat: true}, nil
		}
	}
	var late, numbers []int
	if w.replica.noise.mirrored {
		numbers = w.pairs().members()
	} else {
		if w.replica.before != nil {
			late = bestUnused(w.ledger.drawn[head.Parent], head.Trials, population/share)
		}
		numbers = members(w.ledger.drawn[head.id], population, len(late))
	}
	if numbers == nil {
		return nil, nil
	}
	return &update{Parent: head.id, Restarts: w.replica.opt.Restarts(), Trials: append(late, numbers...), Late: len(late)}, nil
}

// firstUpdate tries the settings on the startup trials, because stored settings are final.
func (w *worker) firstUpdate() (*update, error) {
	method, config := w.replica.method, w.replica.config
	numbers := firstScored(w.ledger.trials, config.StartupTrials)
	if numbers == nil {
		return nil, nil
	}
	s, _ := space{}.grown(method, w.ledger.finished(numbers))
	unused, err := s.checkStart(config.Start)
	if err == nil {
		_, err = s.optimizer(method, config, origin{}, nil)
	}
	if err != nil {
		return nil, err
	}
	if len(unused) > 0 {
		w.ledger.study.GetLogger().Warn("natgrad: Start has names that are no numeric parameter of the startup trials", fmt.Sprintf("names=%q", unused))
	}
	return &update{Trials: numbers, Settings: w.settings}, nil
}

func (w *worker) pairs() pairs {
	return pairs{&w.ledger, w.history.head.id, w.replica.opt.Population()}
}
