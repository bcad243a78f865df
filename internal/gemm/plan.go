package gemm

import "github.com/natgrad/natgrad/internal/asm"

// A plan is the route of one product. It depends on the shape alone, and only
// dots and depth affect rounding.
type plan struct {
	dots         bool // use the dot kernel, which reads a transposed B in place
	pack         bool // copy each block of B into contiguous panels
	depth, width int  // a block of B is at most depth×width
}

// Block sizes, in elements.
const (
	l1Block     = 4096  // a block that stays in the first-level cache
	smallBlock  = 12288 // a B that is read in place as fast as it is packed
	l2Block     = 61440 // a block of B that stays in the second-level cache
	packedDepth = 320
	dotDepth    = 384 // DotCols rows this long stay in the first-level cache
	streamDepth = 16  // rows of B that the prefetcher can follow at once
	skinny      = 32  // with fewer rows of A, packing B costs more than it saves
)

func (p *Product) plan(shape *asm.Shape) plan {
	switch {
	case p.TransB && !p.TransA && (p.M < 8 || p.M*p.N <= 128 || min(p.M, p.N) <= skinny && p.K >= 2*p.M):
		return plan{dots: true, depth: even(p.K, dotDepth), width: p.N}
	case !p.TransB && p.K*p.N <= smallBlock:
		return plan{depth: p.K, width: p.N}
	case !p.TransB && p.K <= skinny && p.M > skinny:
		return plan{depth: p.K, width: panels(even(p.N, l2Block/skinny), shape)}
	case !p.TransB && p.M <= skinny:
		return plan{depth: even(p.K, max(streamDepth, l1Block/p.N)), width: panels(l2Block/skinny, shape)}
	}
	depth := even(p.K, packedDepth)
	return plan{pack: true, depth: depth, width: panels(even(p.N, l2Block/depth), shape)}
}

// even returns the size of the fewest equal blocks, of about limit at most, that cover n.
func even(n, limit int) int {
	if n <= limit {
		return n
	}
	blocks := (n + limit - 1) / limit
	return asm.Pad((n + blocks - 1) / blocks)
}

// panels rounds n columns up to whole tiles.
func panels(n int, shape *asm.Shape) int {
	return (n + shape.TileCols - 1) / shape.TileCols * shape.TileCols
}
