package sampler

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A stream holds the random numbers of one trial, or one block of trials, for
// one purpose. All that this file defines is part of the stored format.
type stream struct{ *rand.ChaCha8 }

func newStream(seed uint64, number int, purpose string) stream {
	return stream{rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %d %s", seed, number, purpose)))}
}

// uniform returns a number strictly between 0 and 1.
func (s stream) uniform() float64 { return (float64(s.Uint64()>>12) + 0.5) * 0x1p-52 }

func (s stream) normal() float64 { return math.Sqrt2 * math.Erfinv(2*s.uniform()-1) }

// orthogonal sets z to the last of count normal vectors, each turned to be
// orthogonal to those before it. It keeps its length, and so stays standard normal.
func (s stream) orthogonal(z []float64, count int) {
	basis := make([][]float64, count)
	var length float64
	for i := range basis {
		v := make([]float64, len(z))
		for j := range v {
			v[j] = s.normal()
		}
		length = math.Sqrt(floats.Dot(v, v))
		for _, unit := range basis[:i] {
			floats.AddScaled(v, -floats.Dot(unit, v), unit)
		}
		floats.Scale(1/math.Sqrt(floats.Dot(v, v)), v)
		basis[i] = v
	}
	floats.ScaleTo(z, length, basis[count-1])
}

// noise is the [nes.Rand] that draws each candidate from the number of its trial.
type noise struct {
	seed     uint64
	mirrored bool  // the method makes its own twins
	trials   []int // by candidate
	draws    int   // so far for these trials
}

// vacant stands for the trial of a candidate that will not be looked at.
const vacant = -1

// assign gives each candidate of the next generation to the trial with that number.
func (n *noise) assign(trials []int) { n.trials, n.draws = trials, 0 }

// maxDirections bounds the work of drawing one trial.
const maxDirections = 16

// Normals gives a block of trials the vectors z₁, -z₁, z₂, -z₂, …, with the z
// orthogonal. They tell more about the objective than independent ones, which
// matters on a study's small budget. The last z has no twin: if all had one, the
// mean could stay for ever at the centre of a symmetric objective.
func (n *noise) Normals(dst *mat.Dense) {
	if n.mirrored {
		n.independent(dst, stream.normal)
		return
	}
	block := 2*min(dst.RawMatrix().Cols, maxDirections) - 1
	n.fill(dst, func(z []float64, trial int, purpose string) {
		place := trial % block
		newStream(n.seed, trial/block, "block "+purpose).orthogonal(z, place/2+1)
		if place%2 == 1 {
			floats.Scale(-1, z)
		}
	})
}

func (n *noise) Uniforms(dst *mat.Dense) { n.independent(dst, stream.uniform) }

func (n *noise) independent(dst *mat.Dense, next func(stream) float64) {
	n.fill(dst, func(row []float64, trial int, purpose string) {
		s := newStream(n.seed, trial, "joint "+purpose)
		for j := range row {
			row[j] = next(s)
		}
	})
}

// fill makes one draw. Its purpose tells it from the generation's other draws.
func (n *noise) fill(dst *mat.Dense, draw func(row []float64, trial int, purpose string)) {
	rows, _ := dst.Dims()
	stride := 1
	if rows < len(n.trials) { // a row for each pair
		stride = 2
	}
	dst.Zero()
	for i := range rows {
		if trial := n.trials[stride*i]; trial != vacant {
			draw(dst.RawRowView(i), trial, strconv.Itoa(n.draws))
		}
	}
	n.draws++
}
