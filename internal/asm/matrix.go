package asm

import "iter"

// The kernels of this file read an m×n matrix a, with m and n at least 1.
// Except in a transposition and in pairs, b may be a.

// copyRows sets b ← a.
func copyRows(m, n int, a []float64, lda int, b []float64, ldb int) {
	for i := range m {
		copy(b[i*ldb:], a[i*lda:i*lda+n])
	}
}

// scaleRows sets b ← diag(w)·a.
func scaleRows(m, n int, a []float64, lda int, b []float64, ldb int, w []float64) {
	for i := range m {
		scale(w[i], a[i*lda:i*lda+n], b[i*ldb:])
	}
}

// affine sets each row of b to shift + factor ⊙ (that row of a).
func affine(m, n int, a []float64, lda int, b []float64, ldb int, factor, shift []float64) {
	for i := range m {
		for j, v := range a[i*lda : i*lda+n] {
			b[i*ldb+j] = shift[j] + factor[j]*v
		}
	}
}

// pairs sets rows 2i and 2i+1 of b to centre + alpha·(row i of a) and
// centre - alpha·(row i of a).
func pairs(m, n int, a []float64, lda int, b []float64, ldb int, alpha float64, centre []float64) {
	for i := range m {
		for j, v := range a[i*lda : i*lda+n] {
			b[2*i*ldb+j], b[(2*i+1)*ldb+j] = centre[j]+alpha*v, centre[j]-alpha*v
		}
	}
}

// rowSquares sets sums[i] to the sum of the squares of row i of a.
func rowSquares(m, n int, a []float64, lda int, sums []float64) {
	for i := range m {
		row := a[i*lda : i*lda+n]
		sums[i] = dot(row, row)
	}
}

// transposeBlocks sets b ← aᵀ. m and n are multiples of the set's Lanes.
func transposeBlocks(m, n int, a []float64, lda int, b []float64, ldb int) {
	for i := range m {
		for j, v := range a[i*lda : i*lda+n] {
			b[j*ldb+i] = v
		}
	}
}

// Transpose sets b ← aᵀ for any m and n. Blocks at the edges overlap their
// neighbours, so none is partial.
func (s Set) Transpose(m, n int, a []float64, lda int, b []float64, ldb int) {
	w := s.Shape().Lanes
	if m < w || n < w {
		transposeBlocks(m, n, a, lda, b, ldb)
		return
	}
	const strip = 4 * Line // the rows of a strip stay in cache from one block to the next
	for i := 0; i < m; {
		i = min(i, m-w)
		rows := min(strip, (m-i)&^(w-1))
		s.TransposeBlocks(rows, n&^(w-1), a[i*lda:], lda, b[i:], ldb)
		if n&(w-1) != 0 {
			s.TransposeBlocks(rows, w, a[i*lda+n-w:], lda, b[(n-w)*ldb+i:], ldb)
		}
		i += rows
	}
}

// Mirror copies the upper triangle of the n×n matrix a into the lower one.
func (s Set) Mirror(n int, a []float64, lda int) {
	if n > Line {
		h := Pad(n / 2)
		s.Mirror(h, a, lda)
		s.Transpose(h, n-h, a[h:], lda, a[h*lda:], lda)
		s.Mirror(n-h, a[h*lda+h:], lda)
		return
	}
	for i := 1; i < n; i++ {
		row := a[i*lda : i*lda+i]
		for j := range row {
			row[j] = a[j*lda+i]
		}
	}
}

// Bands yields the first row and the height of bands that cover an m×n matrix,
// each small enough for one kernel call.
func Bands(m, n int) iter.Seq2[int, int] {
	const values = 1 << 18
	height := m
	if m*n > values {
		height = max(1, values/n)
	}
	return func(yield func(int, int) bool) {
		for i := 0; i < m && yield(i, min(height, m-i)); i += height {
		}
	}
}

// moments adds Σ w[i]·a[i][j] to first[j] and Σ w[i]·a[i][j]² to second[j].
// Rows whose weight is +0 are not read.
func moments(m, n int, a []float64, lda int, w, first, second []float64) {
	for i, weight := range w[:m] {
		if weight == 0 {
			continue
		}
		for j, v := range a[i*lda : i*lda+n] {
			first[j] += weight * v
			second[j] += weight * v * v
		}
	}
}
