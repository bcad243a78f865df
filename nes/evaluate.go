package nes

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// An evaluator calls the objective on the rows of one Ask at a time.
type evaluator struct {
	*Optimizer
	ctx       context.Context
	objective func(context.Context, []float64) (float64, error)
	values    []float64
	missing   []bool

	// Shared by workers.
	worker    func() // work, bound once so that starting it allocates nothing
	workers   sync.WaitGroup
	next      atomic.Int64
	failed    atomic.Bool // the first worker to set it for an error owns err
	err       error
	unwinding sync.Once
	unwind    func() // repeats a worker's panic or Goexit
}

// errLate ends a generation at the deadline, which is a status and no error.
var errLate = errors.New("deadline")

// generation asks, evaluates, and tells whatever values it gets.
func (e *evaluator) generation() (err error) {
	e.Ask()
	n := e.asked
	e.values, e.missing = slices.Grow(e.values[:0], n)[:n], slices.Grow(e.missing[:0], n)[:n]
	for i := range e.missing {
		e.missing[i] = true
	}
	defer func() { // on a panic too
		if tellErr := e.tell(e.values, e.missing); err == nil || errors.Is(err, errLate) {
			err = tellErr
		}
	}()
	if e.config.Workers > 1 {
		return e.inParallel(min(n, e.config.Workers))
	}
	for row := range n {
		if err := e.evaluate(row); err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluator) evaluate(row int) error {
	if err := e.ctx.Err(); err != nil {
		return err
	}
	if e.late() {
		return errLate
	}
	dim := len(e.bestX)
	f, err := e.objective(e.ctx, e.points[row*dim:][:dim:dim])
	if err != nil {
		return fmt.Errorf("nes: objective: %w", err)
	}
	e.values[row], e.missing[row] = f, false
	return nil
}

func (e *evaluator) inParallel(workers int) error {
	if e.worker == nil {
		e.worker = e.work
	}
	e.next.Store(0)
	e.workers.Add(workers)
	for range workers {
		go e.worker()
	}
	if e.workers.Wait(); e.unwind != nil {
		e.unwind()
	}
	return e.err
}

// A workerFault is a runtime error with the stack that it happened on, which a
// panic on another goroutine would not show. Other panic values pass as they are.
type workerFault struct {
	fault runtime.Error
	stack []byte
}

func (f workerFault) Error() string { return fmt.Sprintf("%v\n\nin worker %s", f.fault, f.stack) }
func (f workerFault) Unwrap() error { return f.fault }
func (workerFault) RuntimeError()   {}

func (e *evaluator) work() {
	returned := false
	defer func() {
		if !returned {
			value := recover()
			if fault, ok := value.(runtime.Error); ok {
				value = workerFault{fault, debug.Stack()}
			}
			e.failed.Store(true)
			e.unwinding.Do(func() {
				if e.unwind = runtime.Goexit; value != nil {
					e.unwind = func() { panic(value) }
				}
			})
		}
		e.workers.Done()
	}()
	for !e.failed.Load() {
		row := int(e.next.Add(1)) - 1
		if row >= len(e.values) {
			break
		}
		if err := e.evaluate(row); err != nil && e.failed.CompareAndSwap(false, true) {
			e.err = err
		}
	}
	returned = true
}
