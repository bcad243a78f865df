package nes

import (
	"github.com/natgrad/natgrad/blas"
	"gonum.org/v1/gonum/mat"
)

// mirrored is the candidates m ± σ·y, from one row of y for each pair. With an
// odd population the last candidate has no twin.
type mirrored struct {
	normal
	y *mat.Dense
}

func newMirrored(s Setup) mirrored {
	return mirrored{newNormal(s), blas.NewDense((s.Population+1)/2, len(s.Mean))}
}

func (g *mirrored) Candidates(dst *mat.Dense, first int) {
	count, _ := dst.Dims()
	from, to := (first+1)/2, (first+count)/2 // the pairs that are wanted whole
	if from < to {
		var x, y mat.Dense
		g.backend.Pairs(view(&x, dst, 2*from-first, 2*to-first), view(&y, g.y, from, to), g.sigma, g.m)
	}
	if first%2 == 1 {
		g.single(dst.RawRowView(0), -g.sigma, from-1)
	}
	if (first+count)%2 == 1 {
		g.single(dst.RawRowView(count-1), g.sigma, to)
	}
}

// single sets x to one candidate of a pair.
func (g *mirrored) single(x []float64, step float64, pair int) {
	copy(x, g.m)
	g.backend.Axpy(step, g.y.RawRowView(pair), x)
}

func (g *mirrored) Marshal(c *Codec) {
	g.normal.Marshal(c)
	c.Matrix(g.y)
}

// pairDifferences sets dst[j] to the weight of candidate 2j less that of its twin.
func pairDifferences(dst, w []float64) {
	for j := range dst {
		if dst[j] = w[2*j]; 2*j+1 < len(w) {
			dst[j] -= w[2*j+1]
		}
	}
}
