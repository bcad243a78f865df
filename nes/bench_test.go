package nes_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/floats"
)

func BenchmarkGeneration(b *testing.B) {
	for _, method := range append(slices.Clone(methods), nes.VkDCMA{K: 4}) {
		dims := []int{100, 10_000, 100_000}
		if method == (nes.CMAES{}) || method == (nes.XNES{}) {
			dims = []int{2, 3, 5, 10, 20, 40, 100, 500, 1000}
		}
		for _, dim := range dims {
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
