package eigen

import (
	"math"

	"github.com/natgrad/natgrad/internal/asm"
	"github.com/natgrad/natgrad/internal/gemm"
)

// merge joins two solved halves. In their eigenvectors the block is diagonal
// plus rho·z·zᵀ, with z of unit length.
func (t *divider) merge(lo, mid, hi int, beta float64) error {
	from, cut, to := t.columns(lo, mid, hi)
	for i := lo; i < hi; i++ {
		side, column, sign := left, mid-1, 1.0
		if i >= mid {
			side, column, sign = right, mid, beta
		}
		if t.endsOnly {
			column = mid - column
		}
		entry := &t.z.from(i, column)[0]
		t.coupling[i], t.side[i] = *entry*math.Copysign(math.Sqrt2/2, sign), side
		if t.endsOnly { // the column now stands for the far end of the other half
			*entry = 0
		}
	}
	rho := 2 * math.Abs(beta)
	t.sorted = t.mergeSorted(t.sorted[:0], t.order[lo:mid], t.order[mid:hi])
	t.deflate(from, to, rho)

	if k := len(t.kept); k > 0 {
		free, q := t.free, &t.equation
		q.init(t.Set, k, rho, &free)
		for j, i := range t.kept {
			q.poles[j], q.z[j] = t.d[i], t.coupling[i]
		}
		if err := q.solve(); err != nil {
			return err
		}
		t.mix(lo, from, cut, to, free)
		for j := range k {
			t.d[lo+j], t.kept[j] = q.origin[j]+q.offset[j], lo+j
		}
	}
	t.mergeSorted(t.order[lo:lo], t.kept, t.deflated)
	return nil
}

// mergeSorted appends to dst the rows of a and b by ascending eigenvalue.
func (t *divider) mergeSorted(dst, a, b []int) []int {
	for len(a) > 0 && len(b) > 0 {
		if t.d[b[0]] < t.d[a[0]] {
			dst, b = append(dst, b[0]), b[1:]
		} else {
			dst, a = append(dst, a[0]), a[1:]
		}
	}
	return append(append(dst, a...), b...)
}

// mix writes the new eigenvectors, combinations of the kept rows, to the rows
// from lo on. Grouping the kept rows by side spares the products their zeros.
func (t *divider) mix(lo, from, cut, to int, free arena) {
	q, k := &t.equation, len(t.kept)
	var start [settled + 1]int
	for _, i := range t.kept {
		start[t.side[i]+1]++
	}
	start[right] += start[both]
	columns := [...][2]int{left: {from, cut}, both: {from, to}, right: {cut, to}}
	poles, z, next := free.take(k), free.take(k), start
	for j, i := range t.kept {
		side := t.side[i]
		row, c := next[side], columns[side]
		next[side]++
		poles[row], z[row] = q.poles[j], q.z[j]
		copy(t.gathered.from(row, c[0]-from), t.z.from(i, 0)[c[0]:c[1]])
	}
	t.moveDeflated(lo+k, from, to)

	mixing := matrix{t.mixing, asm.Stride(k)}
	q.vectors(mixing, poles, z)
	half := func(column, width, first, last int) {
		p := gemm.Product{M: k, N: width, K: last - first, Alpha: 1, C: t.z.from(lo, column), Ldc: t.z.stride}
		if p.K > 0 {
			p.A, p.Lda = mixing.from(0, first), mixing.stride
			p.B, p.Ldb = t.gathered.from(first, column-from), t.gathered.stride
		}
		t.Run(&p)
	}
	half(from, cut-from, 0, start[right])
	half(cut, to-cut, start[both], k)
}

// moveDeflated moves the deflated eigenpairs above row end to the places of
// kept ones from there on.
func (t *divider) moveDeflated(end, from, to int) {
	vacant := end
	for j, i := range t.deflated {
		if i >= end {
			continue
		}
		for t.side[vacant] == settled {
			vacant++
		}
		copy(t.z.from(vacant, from), t.z.from(i, 0)[from:to])
		t.d[vacant], t.deflated[j] = t.d[i], vacant
		vacant++
	}
}
