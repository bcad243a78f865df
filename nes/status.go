package nes

import (
	"fmt"
	"time"
)

// Status says whether to go on, or why not. It is advice: Ask and Tell keep working.
type Status uint8

// The statuses. Checkpoints store these numbers.
const (
	Running        Status = iota
	TargetReached         // the best value is at most Config.Target
	BudgetSpent           // Config.MaxEvals values have been told
	DeadlinePassed        // it is later than Config.Deadline
	FlatValues            // the generations' best values no longer differ
	TinySteps             // every standard deviation is negligible beside its first
	NoEffect              // steps are too small to change the mean in float64
	IllConditioned        // the distribution has collapsed in some direction
	Diverging             // steps grow without limit: the objective may be unbounded below
	Stagnating            // values have not improved for a long time
	AllNaN                // several generations in a row had nothing but NaN
	Halted                // in a Result: the callback, the context or an error ended the run
)

var statusNames = [...]string{
	"running", "target reached", "budget spent", "deadline passed", "flat values", "tiny steps",
	"no effect", "ill-conditioned", "diverging", "stagnating", "nothing but NaN", "halted",
}

func (s Status) String() string {
	if int(s) >= len(statusNames) {
		return fmt.Sprintf("Status(%d)", s)
	}
	return statusNames[s]
}

// Status returns Running, or the reason to stop.
func (o *Optimizer) Status() Status {
	if limit := o.limitReached(); limit != Running {
		return limit
	}
	return o.watch.status
}

// limitReached returns the status of the rules that span restarts.
func (o *Optimizer) limitReached() Status {
	switch c := &o.config; {
	case c.Target != nil && o.bestF <= *c.Target:
		return TargetReached
	case c.MaxEvals > 0 && o.evals >= c.MaxEvals:
		return BudgetSpent
	case o.late():
		return DeadlinePassed
	}
	return Running
}

func (o *Optimizer) late() bool {
	return !o.config.Deadline.IsZero() && time.Until(o.config.Deadline) <= 0
}
