package gemm

import "github.com/natgrad/natgrad/internal/asm"

// A buffer holds packed copies of the operands.
type buffer struct{ a, b []float64 }

// packA copies a depth×m strip of Aᵀ, one cache line a row.
func (buf *buffer) packA(set asm.Set, a []float64, depth, m, lda int) []float64 {
	buf.a = asm.Grow(buf.a, depth*asm.Line)
	set.CopyRows(depth, m, a, lda, buf.a, asm.Line)
	return buf.a
}

// packB copies a block of op(B) into panels, each one tile wide and row-major.
func (buf *buffer) packB(set asm.Set, p *Product, rows, cols span) {
	depth, width := rows.len(), set.Shape().TileCols
	buf.b = asm.Grow(buf.b, depth*(cols.len()+width))
	if p.TransB {
		for j := cols.from; j < cols.to; j += width {
			set.Transpose(min(width, cols.to-j), depth, p.B[j*p.Ldb+rows.from:], p.Ldb, buf.b[(j-cols.from)*depth:], width)
		}
		return
	}
	for k := rows.from; k < rows.to; k += streamDepth {
		for j := cols.from; j < cols.to; j += width {
			panel := buf.b[(j-cols.from)*depth+(k-rows.from)*width:]
			set.CopyRows(min(streamDepth, rows.to-k), min(width, cols.to-j), p.B[k*p.Ldb+j:], p.Ldb, panel, width)
		}
	}
}
