package gemm

import "github.com/natgrad/natgrad/internal/asm"

// Tiny reports whether a product is so small, though not empty, that describing
// and planning it would take longer than computing it.
func Tiny(m, n, k int) bool { return uint(m-1)|uint(n-1)|uint(k-1) < skinny }

// RunTiny computes t, if it is one column of tiles, and reports whether it has.
// With transB, t.B holds Bᵀ.
func RunTiny(set asm.Set, t *asm.Tile, transB bool) bool {
	shape := set.Shape()
	height, width := shape.TileRows, shape.TileCols
	if transB {
		height, width = shape.DotRows, shape.DotCols
	}
	if t.N > width || transB && t.ColA != 1 {
		return false
	}
	for left := t.M; ; t.A, t.C = t.A[height*t.RowA:], t.C[height*t.Ldc:] {
		if t.M = min(height, left); transB {
			set.DotTile(t)
		} else {
			set.OuterTile(t)
		}
		if left -= height; left <= 0 {
			return true
		}
	}
}
