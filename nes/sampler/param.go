package sampler

import (
	"fmt"
	"math"

	"github.com/c-bata/goptuna"
)

// A param is a name with its distribution. The same name with another range is
// another param.
type param struct {
	name      string
	low, high float64
	step      float64 // 0 if continuous
	log       bool
	choices   string // quoted, if categorical
}

// maxInt is the largest float64 that converts back to an int64.
const maxInt = 1<<63 - 1024

func newParam(name string, distribution any) (param, error) {
	p, stepped := param{name: name}, true
	switch d := distribution.(type) {
	case goptuna.UniformDistribution:
		p.low, p.high, stepped = d.Low, d.High, false
	case goptuna.LogUniformDistribution:
		p.low, p.high, p.log, stepped = d.Low, d.High, true, false
	case goptuna.DiscreteUniformDistribution:
		p.low, p.high, p.step = d.Low, d.High, d.Q
	case goptuna.IntUniformDistribution:
		p.low, p.high, p.step = float64(d.Low), min(float64(d.High), maxInt), 1
	case goptuna.StepIntUniformDistribution:
		p.low, p.high, p.step = float64(d.Low), min(float64(d.High), maxInt), float64(d.Step)
	case goptuna.CategoricalDistribution:
		p.high, p.step, p.choices = float64(len(d.Choices)-1), 1, fmt.Sprintf("%+q", d.Choices)
	default:
		return p, fmt.Errorf("%w: %q is a %T: %w", ErrDistribution, name, d, goptuna.ErrUnknownDistribution)
	}
	switch {
	case !(finite(p.low) && finite(p.high) && p.low <= p.high):
		return p, fmt.Errorf("%w: %q has the range [%v, %v]; want finite ends in order", ErrDistribution, name, p.low, p.high)
	case p.low == p.high:
	case p.log && p.low <= 0:
		return p, fmt.Errorf("%w: %q is log-scaled from %v; want a positive number", ErrDistribution, name, p.low)
	case stepped && !(p.step > 0 && finite(p.step) && finite(p.levels())):
		return p, fmt.Errorf("%w: %q has the step %v; want a positive number", ErrDistribution, name, p.step)
	}
	return p, nil
}

func (p param) categorical() bool { return p.choices != "" }
func (p param) single() bool      { return p.low == p.high || p.levels() == 1 }

// levels returns the number of values, which is +Inf without a step. The last
// may be missed by rounding, as 3·0.1 misses 0.3.
func (p param) levels() float64 { return math.Floor((p.high-p.low)/p.step+1e-9) + 1 }

// value maps [0, 1] onto the range. Each level of a stepped range gets an equal share.
func (p param) value(u float64) float64 {
	x := (1-u)*p.low + u*p.high
	if p.log {
		x = math.Exp((1-u)*math.Log(p.low) + u*math.Log(p.high))
	} else if p.step > 0 {
		x = p.low + p.step*min(math.Floor(u*p.levels()), p.levels()-1)
	}
	return p.clamp(x)
}

// unit is the inverse of value. It maps a level to the middle of its share.
func (p param) unit(x float64) float64 {
	switch x = p.clamp(x); {
	case p.log:
		return (math.Log(x) - math.Log(p.low)) / (math.Log(p.high) - math.Log(p.low))
	case p.step > 0:
		return min(1, ((x-p.low)/p.step+0.5)/p.levels())
	}
	return (x/2 - p.low/2) / (p.high/2 - p.low/2)
}

func (p param) clamp(x float64) float64 { return min(max(x, p.low), p.high) }
