package crew

import (
	"runtime"
	"slices"
	"testing"
	"time"
)

type counts []int

func (c counts) Do(task int) { c[task]++ }

func TestEachTaskRunsOnceAndHelpersLeave(t *testing.T) {
	before := runtime.NumGoroutine()
	for round := range 200 {
		c, job := Gather(1+round%4), make(counts, round)
		for range 20 {
			c.Run(job, len(job))
		}
		if c.Dismiss(); !slices.Equal(job, slices.Repeat(counts{20}, round)) {
			t.Fatalf("20 runs gave the counts %v", job)
		}
	}
	for tries := 0; runtime.NumGoroutine() > before; tries++ {
		if time.Sleep(time.Millisecond); tries > 20_000 {
			t.Fatalf("%d goroutines are left over", runtime.NumGoroutine()-before)
		}
	}
}

// A meeting finishes only if its two tasks run at the same time.
type meeting chan int

func (m meeting) Do(task int) {
	if task == 0 {
		<-m
	} else {
		m <- task
	}
}

func TestHelpersTakeTasks(t *testing.T) {
	c := Gather(2)
	defer c.Dismiss()
	if c.Run(make(meeting), 2); c.unfinished.Load() != 0 {
		t.Error("Run returned before its tasks")
	}
}
