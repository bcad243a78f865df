package main

import "slices"

// eachRow runs body for the m rows of the named matrices, with a pointer to
// the current row of each.
func (k *kernel) eachRow(names []string, body func(columns span, rows []reg)) {
	var rows, strides []reg
	for _, name := range names {
		rows, strides = append(rows, k.slice(name)), append(strides, k.bytesAt(k.arg("ld"+name)))
	}
	columns := k.newSpan(k.arg("n"))
	k.times(k.intAt(k.arg("m")), func() {
		body(columns, rows)
		for i := range rows {
			k.integer(add, rows[i], strides[i])
		}
	})
}

// mapRows sets each vector of b to what body leaves in that vector of a.
func (k *kernel) mapRows(body func(v vec, c cursor)) {
	k.eachRow([]string{"a", "b"}, func(columns span, rows []reg) {
		columns.each(1, func(c cursor) {
			v := k.vecAt(c.in(rows[0]))
			body(v, c)
			k.store(c.in(rows[1]), v)
		})
	})
}

func copyRows(k *kernel) { k.mapRows(func(vec, cursor) {}) }

func scaleRows(k *kernel) {
	w := k.slice("w")
	k.eachRow([]string{"a", "b"}, func(columns span, rows []reg) {
		k.scaleSpan(columns, k.splat(at(w)), rows[0], rows[1])
		k.integer(add, w, imm(8))
	})
}

func affine(k *kernel) {
	factor, shift := k.slice("factor"), k.slice("shift")
	k.mapRows(func(v vec, c cursor) { k.horner(v, k.vecAt(c.in(factor)), k.vecAt(c.in(shift))) })
}

func pairs(k *kernel) {
	alpha, centre := k.splat(k.arg("alpha")), k.slice("centre")
	b, ldb := k.slice("b"), k.bytesAt(k.arg("ldb"))
	k.eachRow([]string{"a"}, func(columns span, rows []reg) {
		twin := k.copyOf(b)
		k.integer(add, twin, ldb)
		columns.each(1, func(c cursor) {
			v, plus, minus := k.vecAt(c.in(rows[0])), k.vecAt(c.in(centre)), k.vecAt(c.in(centre))
			k.do(fma, plus, alpha, v)
			k.do(fnma, minus, alpha, v)
			k.store(c.in(b), plus)
			k.store(c.in(twin), minus)
		})
		k.integer(add, b, ldb)
		k.integer(add, b, ldb)
	})
}

func rowSquares(k *kernel) {
	out := k.slice("sums")
	k.eachRow([]string{"a"}, func(columns span, rows []reg) {
		sums := k.zeros(2)
		columns.each(len(sums), func(c cursor) {
			v := k.vecAt(c.in(rows[0]))
			k.do(fma, sums[c.slot], v, v)
		})
		k.storeFirst(at(out), k.combined(add, sums...))
		k.integer(add, out, imm(8))
	})
}

func transposeBlocks(k *kernel) {
	a, lda, b, ldb := k.slice("a"), k.bytesAt(k.arg("lda")), k.slice("b"), k.bytesAt(k.arg("ldb"))
	columnsLeft := k.intAt(k.arg("n"))
	k.doWhile(columnsLeft, gt, imm(0), func() {
		from, corner, rowsLeft := k.copyOf(a), k.copyOf(b), k.intAt(k.arg("m"))
		k.doWhile(rowsLeft, gt, imm(0), func() {
			var block []vec
			for range k.lanes {
				block = append(block, k.vecAt(at(from)))
				k.integer(add, from, lda)
			}
			to := k.copyOf(corner)
			for _, v := range k.transposed(block, 0) {
				k.store(at(to), v)
				k.integer(add, to, ldb)
			}
			k.integer(add, corner, imm(k.vectorBytes()))
			k.integer(sub, rowsLeft, imm(k.lanes))
		})
		k.integer(add, a, imm(k.vectorBytes()))
		for range k.lanes {
			k.integer(add, b, ldb)
		}
		k.integer(sub, columnsLeft, imm(k.lanes))
	})
}

// transposed returns the columns of a square block. Each stage parts the
// columns by one more bit of their index.
func (k *kernel) transposed(rows []vec, stage int) []vec {
	if len(rows) == 1 {
		return rows
	}
	var even, odd, columns []vec
	for pair := range slices.Chunk(rows, 2) {
		v := k.newVec()
		k.unzip(stage, 0, v, pair[0], pair[1])
		k.unzip(stage, 1, pair[0], pair[0], pair[1])
		even, odd = append(even, v), append(odd, pair[0])
	}
	even, odd = k.transposed(even, stage+1), k.transposed(odd, stage+1)
	for i := range even {
		columns = append(columns, even[i], odd[i])
	}
	return columns
}

// moments walks down each column of vectors, with its sums in registers.
func moments(k *kernel) {
	first, second, lda := k.slice("first"), k.slice("second"), k.bytesAt(k.arg("lda"))
	k.newSpan(k.arg("n")).each(1, func(c cursor) {
		a, w, sum, squares := k.slice("a"), k.slice("w"), k.vecAt(c.in(first)), k.vecAt(c.in(second))
		k.times(k.intAt(k.arg("m")), func() {
			k.unless(k.intAt(at(w)), eq, imm(0), func() {
				v, term := k.vecAt(c.in(a)), k.splat(at(w))
				k.do(mul, term, term, v)
				k.do(add, sum, sum, term)
				k.do(fma, squares, term, v)
			})
			k.integer(add, a, lda)
			k.integer(add, w, imm(8))
		})
		k.store(c.in(first), sum)
		k.store(c.in(second), squares)
	})
}
