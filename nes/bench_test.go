package nes_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/floats"
)

func BenchmarkGeneration(b *testing.B) {
	for _, method := range []nes.Method{nes.XNES{}, nes.CMAES{}} {
		for _, dim := range []int{2, 3, 5, 7, 10, 14, 20, 40, 100, 500, 1000} {
			b.Run(fmt.Sprint(method.Name(), "/", dim), func(b *testing.B) {
				var opt *nes.Optimizer
				var values []float64
				for b.Loop() {
					if opt == nil || opt.Status() != nes.Running {
						opt, _ = nes.New(method, nes.Config{Mean: slices.Repeat([]float64{1}, dim), Sigma: 0.5})
						values = make([]float64, opt.Population())
					}
					x := opt.Ask()
					for i := range values {
						values[i] = floats.Dot(x.RawRowView(i), x.RawRowView(i))
					}
					if err := opt.Tell(values); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
