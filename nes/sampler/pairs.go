package sampler

import "slices"

// pairs arranges one generation of a mirrored method, whose candidates 2i and
// 2i+1 share their random numbers. Only the next trial after the one in slot 2i
// may take slot 2i+1, so no two workers can claim the same twin.
type pairs struct {
	*ledger
	from       string
	population int
}

// first returns the trial whose pair t would complete, or nil.
func (p pairs) first(t *trial) *trial {
	first := p.previous(t)
	if t.enqueued || first == nil || first.record == nil {
		return nil
	}
	if r := first.record; r.From != p.from || r.Slot%2 == 1 || r.Slot >= p.population-1 {
		return nil
	}
	return first
}

// filled returns, for each slot, the number of a finished trial or vacant.
func (p pairs) filled() []int {
	siblings := slices.SortedFunc(slices.Values(p.drawn[p.from]), func(s, t *trial) int { return s.number - t.number })
	failuresCount := tellingFailures(siblings, p.population) != nil
	usable := func(t *trial) bool { return t.scored || t.finished && failuresCount }

	numbers := slices.Repeat([]int{vacant}, p.population)
	for _, t := range siblings {
		switch slot := t.record.Slot; {
		case slot >= p.population || numbers[slot] != vacant || !usable(t):
		case slot%2 == 1:
			if first := p.first(t); first != nil && first.record.Slot == slot-1 && usable(first) {
				numbers[slot-1], numbers[slot] = first.number, t.number
			}
		case slot == p.population-1: // has no twin
			numbers[slot] = t.number
		}
	}
	return numbers
}

// members returns the trials of the next update, or nil if some are missing.
func (p pairs) members() []int {
	if numbers := p.filled(); !slices.Contains(numbers, vacant) {
		return numbers
	}
	return nil
}

// seat returns the slot for t, and the trial of the slot before if t is its twin.
// Otherwise t opens the unfilled pair that has been tried least.
func (p pairs) seat(t *trial) (slot int, first *trial) {
	if first := p.first(t); first != nil {
		return first.record.Slot + 1, first
	}
	tries := map[int]int{}
	for _, sibling := range p.drawn[p.from] {
		tries[sibling.record.Slot]++
	}
	slot = vacant
	for i, number := range p.filled() {
		if i%2 == 0 && number == vacant && (slot == vacant || tries[i] < tries[slot]) {
			slot = i
		}
	}
	return max(slot, 0), nil
}
