package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/c-bata/goptuna"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

const samples, inputs, folds = 80, 7, 5

// A dataset is a regression problem with centred targets.
type dataset struct {
	x [samples][inputs]float64
	y [samples]float64
}

// friedman generates Friedman's first problem: five inputs matter, and the noise has variance 1.
func friedman() *dataset {
	d, rng := new(dataset), rand.New(rand.NewPCG(1, 1))
	for i := range d.x {
		x := &d.x[i]
		for j := range x {
			x[j] = rng.Float64()
		}
		d.y[i] = 10*math.Sin(math.Pi*x[0]*x[1]) + 20*(x[2]-0.5)*(x[2]-0.5) + 10*x[3] + 5*x[4] + rng.NormFloat64()
	}
	floats.AddConst(-stat.Mean(d.y[:], nil), d.y[:])
	return d
}

// kernelRidge tunes the penalty of kernel ridge regression, and a length for each input.
func (d *dataset) kernelRidge(trial goptuna.Trial) (float64, error) {
	penalty, err := trial.SuggestLogFloat("penalty", 1e-6, 10)
	if err != nil {
		return 0, err
	}
	var lengths [inputs]float64
	for j := range lengths {
		if lengths[j], err = trial.SuggestLogFloat(fmt.Sprint("length", j), 0.05, 50); err != nil {
			return 0, err
		}
	}
	return d.crossValidate(penalty, lengths)
}

// crossValidate returns the mean squared error on held-out folds, with a Gaussian kernel.
func (d *dataset) crossValidate(penalty float64, lengths [inputs]float64) (float64, error) {
	kernel := mat.NewSymDense(samples, nil)
	for i := range samples {
		kernel.SetSym(i, i, 1+penalty)
		for k := range i {
			distance := 0.0
			for j, length := range lengths {
				gap := (d.x[i][j] - d.x[k][j]) / length
				distance += gap * gap
			}
			kernel.SetSym(k, i, math.Exp(-distance/2))
		}
	}
	sum := 0.0
	for fold := range folds {
		var train []int
		var y []float64
		for i := range samples {
			if i%folds != fold {
				train, y = append(train, i), append(y, d.y[i])
			}
		}
		var gram mat.SymDense
		var cholesky mat.Cholesky
		var weights mat.VecDense
		if gram.SubsetSym(kernel, train); !cholesky.Factorize(&gram) {
			return 0, errors.New("the kernel matrix is not positive definite")
		}
		if err := cholesky.SolveVecTo(&weights, mat.NewVecDense(len(y), y)); err != nil {
			return 0, err
		}
		for i := fold; i < samples; i += folds {
			residual := d.y[i]
			for k, other := range train {
				residual -= weights.AtVec(k) * kernel.At(i, other)
			}
			sum += residual * residual
		}
	}
	return sum / samples, nil
}
