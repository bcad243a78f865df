package nes_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"sync"
	"testing"

	"github.com/natgrad/natgrad/nes"
)

// A counter is the sphere, with a record of its calls.
type counter struct {
	sync.Mutex
	calls int
	best  float64
}

func newCounter() *counter { return &counter{best: math.Inf(1)} }

func (c *counter) eval(x []float64) float64 {
	c.Lock()
	defer c.Unlock()
	c.calls, c.best = c.calls+1, min(c.best, sphere(x))
	return sphere(x)
}

func TestOneBudget(t *testing.T) {
	eachMethod(t, func(t *testing.T, method nes.Method) {
		for _, budget := range []int{1, 3, 40, 20_001} {
			for _, workers := range []int{1, 8} {
				c, config := newCounter(), from(1, 2)
				config.MaxEvals, config.Workers, config.Restarts = budget, workers, nes.BIPOP
				r := minimize(t, c.eval, method, config)
				if c.calls != budget || r.Evals != budget || r.F != c.best || sphere(r.X) != c.best || r.Status != nes.BudgetSpent {
					t.Errorf("budget %d, %d workers: %d calls with the best %v gave %+v", budget, workers, c.calls, c.best, r)
				}
			}
		}
	})
}

func TestObjectiveMayWriteToItsArgument(t *testing.T) {
	eachMethod(t, func(t *testing.T, method nes.Method) {
		config := from(1, 3)
		config.MaxEvals = 300
		got := minimize(t, func(x []float64) float64 {
			defer clear(x[:cap(x)])
			return sphere(x)
		}, method, config)
		if want := minimize(t, sphere, method, config); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v; want %+v", got, want)
		}
	})
}

func TestInterruptionsLoseNothing(t *testing.T) {
	errBroken := errors.New("broken")
	eachMethod(t, func(t *testing.T, method nes.Method) {
		for _, workers := range []int{1, 4} {
			config := from(1, 3)
			config.MaxEvals, config.Workers = 200, workers
			want := minimize(t, sphere, method, config)
			for _, how := range []string{"cancel", "error", "panic", "exit"} {
				ctx, cancel := context.WithCancel(t.Context())
				opt, c := newOptimizer(t, method, config), newCounter()
				var once sync.Once
				f := func(_ context.Context, x []float64) (_ float64, err error) {
					if opt.Generation() == 3 {
						once.Do(func() {
							switch how {
							case "cancel":
								cancel()
							case "error":
								err = errBroken
							case "panic":
								panic(errBroken)
							case "exit":
								runtime.Goexit()
							}
						})
					}
					if err != nil {
						return 0, err
					}
					return c.eval(x), nil
				}
				outcome := make(chan any)
				go func() {
					var err error
					defer func() {
						if value := recover(); value != nil {
							outcome <- [1]any{value}
						} else {
							outcome <- errors.Is(err, errBroken) || errors.Is(err, context.Canceled)
						}
					}()
					_, err = opt.Run(ctx, f)
				}()
				if got := <-outcome; got != map[string]any{"cancel": true, "error": true, "panic": [1]any{errBroken}, "exit": false}[how] {
					t.Errorf("%s with %d workers ended in %v", how, workers, got)
				}
				if _, best := opt.Best(); best != c.best || opt.Evals() != c.calls || c.calls > 4*opt.Population() {
					t.Errorf("%s with %d workers: %d calls found %v; the optimizer has %d and %v", how, workers, c.calls, c.best, opt.Evals(), best)
				}
				if got, err := opt.Run(t.Context(), f); err != nil || !reflect.DeepEqual(got, want) || c.calls != 200 {
					t.Errorf("after %s with %d workers: %+v, %v; want %+v", how, workers, got, err, want)
				}
				cancel()
			}
		}
	})
}

func TestCallbackAndEndedContext(t *testing.T) {
	config := from(1, 3)
	config.Callback = func(o *nes.Optimizer) bool { return o.Generation() == 4 }
	if r := minimize(t, sphere, nes.CMAES{}, config); r.Generations != 4 || r.Status != nes.Halted {
		t.Errorf("the callback gave %+v", r)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := nes.Minimize(ctx, sphere, nes.CMAES{}, config); !errors.Is(err, context.Canceled) || r.Evals != 0 {
		t.Errorf("an ended context gave %+v, %v", r, err)
	}
}
