package eigen

import (
	"math"
	"sync"

	"github.com/natgrad/natgrad/internal/asm"
)

// maxBands is the most threads that one pass can use.
const maxBands = 8

// A pass sets A ← A - v·wᵀ - w·vᵀ and y ← A·u on the leading k rows.
//
// A large one is cut into bands that each sum their own part of y. The cut
// depends on k alone, so the result does not depend on the threads.
type pass struct {
	set      asm.Set
	a        matrix
	v, w, u  []float64
	parts    [maxBands][]float64
	k, bands int
}

var passes = sync.Pool{New: func() any { return new(pass) }}

// run returns y.
func (p *pass) run(s *Solver) []float64 {
	for p.bands = 1; p.bands < maxBands && p.k >= p.bands*s.Band; {
		p.bands *= 2
	}
	if p.bands == 1 {
		p.Do(0)
	} else {
		s.Crew.Run(p, p.bands)
	}
	y := p.parts[0][:len(p.u)]
	for _, part := range p.parts[1:p.bands] {
		p.set.Axpy(1, part[:len(y)], y)
	}
	return y
}

// Do passes over one band.
func (p *pass) Do(band int) {
	y := p.parts[band]
	clear(y[:len(p.u)])
	if from, to := p.start(band), p.start(band+1); from < to {
		p.set.UpdateMultiply(from, to, p.a.data, p.a.stride, p.v, p.w, p.u, y)
	}
}

// start returns the first row of a band, for bands of equal area.
func (p *pass) start(band int) int {
	row := p.k * band
	if p.bands > 1 {
		row = int(float64(p.k) * math.Sqrt(float64(band)/float64(p.bands)))
	}
	return (row + 3) &^ 3
}
