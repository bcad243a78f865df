package sampler

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// A stream holds the random numbers of one trial for one purpose. Its
// definition is part of the stored format.
type stream struct{ *rand.ChaCha8 }

func newStream(seed uint64, trial int, purpose string) stream {
	return stream{rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %d %s", seed, trial, purpose)))}
}

// uniform returns a number strictly between 0 and 1.
func (s stream) uniform() float64 { return (float64(s.Uint64()>>12) + 0.5) * 0x1p-52 }

func (s stream) normal() float64 { return math.Sqrt2 * math.Erfinv(2*s.uniform()-1) }

// noise is the [nes.Rand] that draws each candidate from the stream of its trial.
type noise struct {
	seed    uint64
	streams []stream // by candidate; empty for one that will not be looked at
}

// vacant stands for the trial of a candidate that will not be looked at.
const vacant = -1

// assign gives each candidate of the next draw to the trial with that number.
func (n *noise) assign(trials []int) {
	n.streams = make([]stream, len(trials))
	for i, number := range trials {
		if number != vacant {
			n.streams[i] = newStream(n.seed, number, "joint")
		}
	}
}

func (n *noise) Normals(dst *mat.Dense)  { n.fill(dst, stream.normal) }
func (n *noise) Uniforms(dst *mat.Dense) { n.fill(dst, stream.uniform) }

func (n *noise) fill(dst *mat.Dense, next func(stream) float64) {
	rows, _ := dst.Dims()
	stride := 1
	if rows < len(n.streams) { // a row for each pair
		stride = 2
	}
	dst.Zero()
	for i := range rows {
		if s := n.streams[stride*i]; s.ChaCha8 != nil {
			row := dst.RawRowView(i)
			for j := range row {
				row[j] = next(s)
			}
		}
	}
}
