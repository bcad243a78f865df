package gemm

import (
	"fmt"
	"testing"

	"github.com/natgrad/natgrad/internal/asm"
)

func BenchmarkProduct(b *testing.B) {
	products := []Product{}
	for _, n := range []int{2, 10, 17, 32, 33, 64, 100, 128, 256, 500, 512, 1024} {
		products = append(products, Product{M: n, N: n, K: n})
	}
	for _, n := range []int{32, 64, 256, 1024} {
		products = append(products, Product{M: n, N: n, K: n, TransA: true, Part: Upper}, Product{M: n, N: n, K: n, TransB: true})
	}
	for _, s := range [][2]int{{10, 10}, {12, 20}, {15, 40}, {17, 100}, {22, 500}, {24, 1000}} {
		k, d := s[0], s[1]
		products = append(products, Product{M: k, N: d, K: d, TransB: true}, Product{M: k, N: d, K: d}, Product{M: d, N: d, K: k, TransA: true, Beta: 0.5})
	}
	for _, set := range asm.Available() {
		for _, p := range products {
			name := fmt.Sprintf("%v/%dx%dx%d,transA=%t,transB=%t,part=%d", set, p.M, p.N, p.K, p.TransA, p.TransB, p.Part)
			b.Run(name, func(b *testing.B) {
				n := max(p.M, p.N, p.K)
				p.Alpha, p.Lda, p.Ldb, p.Ldc = 1, n, n, n
				p.A, p.B, p.C = make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
				for i := range p.A {
					p.A[i], p.B[i] = 1, 1
				}
				for b.Loop() {
					Engine{Set: set}.Run(&p)
				}
				flops := float64(2 * p.M * p.N * p.K)
				if p.Part != Full {
					flops /= 2
				}
				b.ReportMetric(flops*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
