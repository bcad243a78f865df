package gemm

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/natgrad/natgrad/internal/asm"
)

// flopsPerThread is the least work that repays waking a thread.
const flopsPerThread = 5e6

// threads returns how many threads p should use.
func (e Engine) threads(p *Product, packed bool) int {
	work := 2 * float64(p.M) * float64(p.N) * float64(p.K) / flopsPerThread
	if p.Part != Full {
		work /= 2
	}
	if packed { // one strip each, so a helper that wakes late holds up the end
		work /= 2
	}
	if work < 2 || e.Threads == 1 {
		return 1
	}
	limit := runtime.GOMAXPROCS(0)
	if e.Threads > 0 {
		limit = min(limit, e.Threads)
	}
	return int(min(work, float64(limit)))
}

// A team computes a product as strips of C. No entry's rounding depends on its
// strip, so the result has the same bits however the strips are shared out.
type team struct {
	Product
	set    asm.Set
	plan   plan
	byRows bool
	strips int32

	claimed, finished atomic.Int32
	back              atomic.Int32 // the last strip that a helper has taken
	members           atomic.Int32
	help              func() // bound once, so that starting it allocates nothing
}

var teams sync.Pool

func newTeam() *team {
	if t, ok := teams.Get().(*team); ok {
		return t
	}
	t := new(team)
	t.help = func() {
		for t.claimed.Add(1) <= t.strips {
			t.compute(t.back.Add(-1))
		}
		t.leave()
	}
	return t
}

// inParallel waits only for strips that a helper has begun. On a busy machine
// the caller computes them all, and a helper that starts later just leaves.
func (p *Product) inParallel(set asm.Set, plan plan, threads int) {
	t := newTeam()
	t.Product, t.set, t.plan = *p, set, plan
	// Strips of rows would each pack all of B, so those of columns come first.
	t.byRows, t.strips = p.M > 2*p.N || !plan.pack && p.M >= p.N, int32(threads)
	if !plan.pack { // small strips let the caller go on while the helpers wake
		t.strips *= 12
	}
	t.claimed.Store(0)
	t.finished.Store(0)
	t.back.Store(t.strips)
	t.members.Store(int32(threads))
	for range threads - 1 {
		go t.help()
	}
	go func() {}() // the scheduler holds the newest goroutine back for this thread

	// Working from opposite ends, the same data tends to meet the same cache in the next product.
	for i := int32(0); t.claimed.Add(1) <= t.strips; i++ {
		t.compute(i)
	}
	// What is left is at most one strip each, and waking from sleep can take longer.
	for spins := 0; t.finished.Load() < t.strips; spins++ {
		if spins > patience {
			runtime.Gosched()
		}
	}
	t.Product = Product{}
	t.leave()
}

// patience is about a millisecond of spinning.
const patience = 1 << 21

func (t *team) leave() {
	if t.members.Add(-1) == 0 {
		teams.Put(t)
	}
}

func (t *team) compute(strip int32) {
	rows, cols := span{0, t.M}, span{0, t.N}
	if t.byRows {
		rows = span{t.cut(strip, t.M), t.cut(strip+1, t.M)}
	} else {
		cols = span{t.cut(strip, t.N), t.cut(strip+1, t.N)}
	}
	if rows.len() > 0 && cols.len() > 0 {
		t.multiply(t.set, t.plan, rows, cols)
	}
	t.finished.Add(1)
}

// cut returns the start of strip i along a side of length n, for strips of equal area.
func (t *team) cut(i int32, n int) int {
	share := float64(i) / float64(t.strips)
	switch {
	case t.Part == Full:
	case t.byRows == (t.Part == Lower):
		share = math.Sqrt(share)
	default:
		share = 1 - math.Sqrt(1-share)
	}
	return min(n, asm.Pad(int(share*float64(n))))
}
