package nes

import (
	"fmt"
	"slices"

	"github.com/natgrad/natgrad/blas"
	"gonum.org/v1/gonum/mat"
)

// Best returns a copy of the best point so far, over all restarts, and its
// value. Until a value other than NaN is told, they are the start and NaN.
func (o *Optimizer) Best() (x []float64, f float64) { return slices.Clone(o.bestX), o.bestF }

// Mean returns a copy of the distribution's mean, mapped into the bounds. On a
// noisy objective it is a better answer than the best point, which was lucky.
func (o *Optimizer) Mean() []float64 {
	x := make([]float64, len(o.space.vars))
	copy(x, o.state.Mean())
	o.space.toUser(x, 1)
	return x
}

// Sigma returns the method's overall step size.
func (o *Optimizer) Sigma() float64 { return o.state.Sigma() }

// Evals returns the number of values told.
func (o *Optimizer) Evals() int { return o.evals }

// Generation returns the number of finished generations, over all restarts.
func (o *Optimizer) Generation() int { return o.generations }

// Restarts returns the number of restarts so far.
func (o *Optimizer) Restarts() int { return o.history.count }

// Population returns the size of a generation in the current run.
func (o *Optimizer) Population() int { return len(o.ranking.Order) }

// StdDevs returns each variable's standard deviation, before bounds fold it.
// That of a fixed or categorical variable is 0.
func (o *Optimizer) StdDevs() []float64 {
	raw, std := make([]float64, o.space.dim()), make([]float64, len(o.space.vars))
	o.state.StdDevs(raw)
	for j, i := range o.space.free {
		std[i] = raw[j] * o.space.vars[i].scale
	}
	return std
}

// Covariance returns the distribution's covariance, before bounds fold it. The
// method's state must be [Factored]; StdDevs works for all.
func (o *Optimizer) Covariance() (*mat.SymDense, error) {
	if o.space.gaussian() == 0 && len(o.space.categories) > 0 {
		return nil, fmt.Errorf("%w: categorical variables have no covariance, and there are no others", ErrUnsupported)
	}
	factored, ok := o.state.(Factored)
	if !ok {
		return nil, fmt.Errorf("%w: %s keeps no full covariance; use StdDevs", ErrUnsupported, o.method.Name())
	}
	b := factored.Factor().RawMatrix()
	shape, c := make([]float64, b.Rows*b.Rows), mat.NewSymDense(len(o.space.vars), nil)
	o.config.Backend.Dsyrk(blas.Upper, blas.NoTrans, b.Rows, b.Cols, 1, b.Data, b.Stride, 0, shape, b.Rows)
	free, vars, sigma, data := o.space.free[:o.space.gaussian()], o.space.vars, o.Sigma(), c.RawSymmetric().Data
	for p, i := range free {
		row := shape[p*b.Rows+p:]
		for q, j := range free[p:] {
			data[min(i, j)*len(vars)+max(i, j)] = sigma * vars[i].scale * row[q] * (sigma * vars[j].scale)
		}
	}
	return c, nil
}
