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
func (e Engine) threads(p *Product) int {
	work := 2 * float64(p.M) * float64(p.N) * float64(p.K) / flopsPerThread
	if p.Part != Full {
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
	set           asm.Set
	plan          plan
	byRows        bool
	strips        int
	callerInFront bool

	claimed     atomic.Int32
	front, back atomic.Int32
	helping     atomic.Int32
	help        func() // bound once, so that starting it allocates nothing
}

var teams = sync.Pool{New: func() any {
	t := new(team)
	t.help = func() {
		t.work(!t.callerInFront)
		t.helping.Add(-1)
	}
	return t
}}

func (p *Product) inParallel(set asm.Set, plan plan, threads int) {
	t := teams.Get().(*team)
	t.Product, t.set, t.plan = *p, set, plan
	// Strips of rows would each pack all of B, so those of columns come first.
	t.byRows, t.strips = p.M > 2*p.N || !plan.pack && p.M >= p.N, threads
	if !plan.pack { // small strips let the caller go on while the helpers wake
		t.strips *= 12
	}
	t.callerInFront = !t.callerInFront
	t.claimed.Store(0)
	t.front.Store(0)
	t.back.Store(int32(t.strips))
	t.helping.Store(int32(threads - 1))
	for range threads - 1 {
		go t.help()
	}
	// An idle thread waits 50 µs before it takes the newest goroutine from this
	// one, but takes a goroutine that has yielded at once. The caller and its
	// helper therefore swap processors, and swap ends to keep their caches.
	runtime.Gosched()
	t.work(t.callerInFront)
	// What is left is at most one strip each, and waking from sleep can take longer.
	for t.helping.Load() > 0 {
		runtime.Gosched()
	}
	t.Product = Product{}
	teams.Put(t)
}

// work computes strips until none is left. The caller takes them from one end,
// and the helpers from the other.
func (t *team) work(fromFront bool) {
	for int(t.claimed.Add(1)) <= t.strips {
		var i int
		if fromFront {
			i = int(t.front.Add(1)) - 1
		} else {
			i = int(t.back.Add(-1))
		}
		rows, cols := span{0, t.M}, span{0, t.N}
		if t.byRows {
			rows = span{t.cut(i, t.M), t.cut(i+1, t.M)}
		} else {
			cols = span{t.cut(i, t.N), t.cut(i+1, t.N)}
		}
		if rows.len() > 0 && cols.len() > 0 {
			t.multiply(t.set, t.plan, rows, cols)
		}
	}
}

// cut returns the start of strip i along a side of length n, for strips of equal area.
func (t *team) cut(i, n int) int {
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
