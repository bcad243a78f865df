package eigen

import (
	"slices"

	"github.com/natgrad/natgrad/internal/asm"
	"github.com/natgrad/natgrad/internal/gemm"
)

// backTransform turns the rows of z from eigenvectors of the tridiagonal
// matrix into those of the original: Z ← Z·H₂·H₃⋯Hₙ₋₁. A block of reflectors,
// the rows of V, is applied at once as I - Vᵀ·U.
func (s *Solver) backTransform(n int, z, reflectors matrix, tau []float64, free arena) {
	u, w := free.matrix(n), free.matrix(n)
	for from := 2; from < n; {
		to := min(n, (from/s.Block+1)*s.Block)
		v, taus := reflectors.view(from, 0), tau[from:to]
		m, length := to-from, min(n, asm.Pad(to-1))
		if slices.ContainsFunc(taus, func(t float64) bool { return t != 0 }) {
			for i := range m {
				clear(v.from(i, 0)[from+i : length])
			}
			w.stride = asm.Pad(m)
			s.accumulate(m, length, u, v, taus, w)
			s.Run(&gemm.Product{M: n, N: m, K: length, Alpha: 1, A: z.data, Lda: z.stride, B: v.data, Ldb: v.stride, TransB: true, C: w.data, Ldc: w.stride})
			s.Run(&gemm.Product{M: n, N: length, K: m, Alpha: -1, A: w.data, Lda: w.stride, B: u.data, Ldb: u.stride, Beta: 1, C: z.data, Ldc: z.stride})
		}
		from = to
	}
}

// accumulate sets the m rows of u by Uᵢ = tauᵢ·(Vᵢ - Σⱼ₌ᵢ₊₁ (Vᵢ·Vⱼ)·Uⱼ).
func (s *Solver) accumulate(m, length int, u, v matrix, tau []float64, gram matrix) {
	s.Run(&gemm.Product{M: m, N: m, K: length, Alpha: 1, A: v.data, Lda: v.stride, B: v.data, Ldb: v.stride, TransB: true, C: gram.data, Ldc: gram.stride})
	s.Set.ScaleRows(m, length, v.data, v.stride, u.data, u.stride, tau)
	for i := m - 2; i >= 0; i-- {
		s.Run(&gemm.Product{M: 1, N: length, K: m - 1 - i, Alpha: -tau[i], A: gram.from(i, i+1), B: u.from(i+1, 0), Ldb: u.stride, Beta: 1, C: u.from(i, 0)})
	}
}
