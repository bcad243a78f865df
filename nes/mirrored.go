package nes

import (
	"github.com/natgrad/natgrad/blas"
	"gonum.org/v1/gonum/mat"
)

// mirrored is the candidates m ± σ·y, from one row of y for each pair. With an
// odd population the last candidate has no twin.
type mirrored struct {
	normal
	y     *mat.Dense
	steps [2][]float64
}

func newMirrored(s Setup) mirrored {
	n := len(s.Mean)
	return mirrored{newNormal(s), blas.NewDense((s.Population+1)/2, n), [2][]float64{make([]float64, n), make([]float64, n)}}
}

func (g *mirrored) Candidates(dst *mat.Dense, first int) {
	fillWith(g.steps[0], g.sigma)
	fillWith(g.steps[1], -g.sigma)
	var row mat.Dense
	for i := range dst.RawMatrix().Rows {
		g.place(view(&row, dst, i, i+1), g.y, (first+i)/2, g.steps[(first+i)%2])
	}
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
