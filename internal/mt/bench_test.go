package mt

import (
	"fmt"
	"testing"

	"github.com/natgrad/natgrad/internal/asm"
)

func BenchmarkNormals(b *testing.B) {
	for _, set := range asm.Available() {
		for _, n := range []int{10, 100, 10000} {
			b.Run(fmt.Sprint(set, "/", n), func(b *testing.B) {
				s, dst := New(set, 1), make([]float64, n)
				for b.Loop() {
					s.Normals(dst)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/normal")
			})
		}
	}
}
