package main

// lineBytes is the size of asm.Line values.
const lineBytes = 64

// upTo runs body on each vector from byte i up to byte end.
func (k *kernel) upTo(i, end reg, body func(cursor)) {
	k.unless(i, ge, end, func() {
		k.doWhile(i, lt, end, func() {
			body(cursor{mem: mem{index: i}})
			k.integer(add, i, imm(k.vectorBytes()))
		})
	})
}

// eachVector runs body on each vector of the named slice, which has no partial one.
func (k *kernel) eachVector(name string, body func(cursor)) {
	k.scope(func() { k.upTo(k.copyOf(imm(0)), k.bytesAt(k.length(name)), body) })
}

func updateMultiply(k *kernel) {
	height := k.vectors / 8 // a row takes four registers
	v, w, u, y := k.slice("v"), k.slice("w"), k.slice("u"), k.slice("y")
	i, next := k.bytesAt(k.arg("from")), k.slice("a")
	k.scope(func() {
		skipped := k.bytesAt(k.arg("lda"))
		k.integer(mul, skipped, k.intAt(k.arg("from")))
		k.integer(add, next, skipped)
	})
	top := k.newLabel()
	k.label(top)
	var rows []reg
	var vi, wi, ui []vec
	own := func(base reg, r int) mem { return mem{base: base, index: i, offset: 8 * r} }
	for r := range height {
		rows = append(rows, k.copyOf(next))
		k.scope(func() { k.integer(add, next, k.bytesAt(k.arg("lda"))) })
		vi, wi, ui = append(vi, k.splat(own(v, r))), append(wi, k.splat(own(w, r))), append(ui, k.splat(own(u, r)))
	}
	dots := k.zeros(height)
	step := func(offDiagonal bool) func(cursor) {
		return func(c cursor) {
			vj, wj, uj, yj := k.vecAt(c.in(v)), k.vecAt(c.in(w)), k.vecAt(c.in(u)), k.vecAt(c.in(y))
			for r, row := range rows {
				a := k.vecAt(c.in(row))
				k.do(fnma, a, vi[r], wj)
				k.do(fnma, a, wi[r], vj)
				k.store(c.in(row), a)
				k.do(fma, yj, ui[r], a)
				if offDiagonal {
					k.do(fma, dots[r], uj, a)
				}
			}
			k.store(c.in(y), yj)
		}
	}
	j, end := k.copyOf(imm(0)), k.copyOf(i)
	k.integer(and, end, imm(-lineBytes))
	k.upTo(j, end, step(true))
	k.integer(add, end, imm(lineBytes))
	k.upTo(j, end, step(false))
	for r, dot := range dots {
		k.scope(func() {
			k.do(add, dot, k.combined(add, dot), k.splat(own(y, r)))
			k.storeFirst(own(y, r), dot)
		})
	}
	k.integer(add, i, imm(8*height))
	k.branch(i, lt, k.bytesAt(k.arg("to")), top)
}

// rotate carries a row in a register from each rotation to the next.
func rotate(k *kernel) {
	a, lda := k.slice("a"), k.bytesAt(k.arg("lda"))
	k.newSpan(k.arg("n")).each(1, func(column cursor) {
		row, cs, count := k.copyOf(a), k.slice("cs"), k.intAt(k.length("cs"))
		k.integer(shr, count, imm(1))
		x := k.vecAt(column.in(row))
		k.times(count, func() {
			upper := k.copyOf(row)
			k.integer(add, row, lda)
			c, s, y, done := k.splat(at(cs)), k.splat(at(cs).plus(8)), k.vecAt(column.in(row)), k.newVec()
			k.do(mul, done, s, y)
			k.do(fma, done, c, x)
			k.store(column.in(upper), done)
			k.do(mul, y, y, c)
			k.do(mul, x, x, s)
			k.do(sub, x, y, x)
			k.integer(add, cs, imm(16))
		})
		k.store(column.in(row), x)
	})
}

// secularSums gives each root a lane, so that no sum crosses lanes.
func secularSums(k *kernel) {
	zero, one := k.zeros(1)[0], k.splat(k.literal(0x3ff<<52, 1))
	k.eachVector("offset", func(c cursor) {
		origin, offset := k.vecAt(c.in(k.slice("origin"))), k.vecAt(c.in(k.slice("offset")))
		sums, pole, weight := k.zeros(4), k.slice("poles"), k.slice("weights")
		k.times(k.intAt(k.length("poles")), func() {
			r, term, part := k.splat(at(pole)), k.splat(at(weight)), k.newVec()
			k.do(sub, r, r, origin)
			k.do(sub, r, r, offset)
			k.do(div, r, one, r)
			k.do(mul, term, term, r)
			for side, o := range []op{minimum, maximum} {
				k.do(o, part, term, zero)
				k.do(add, sums[side], sums[side], part)
				k.do(fma, sums[2+side], part, r)
			}
			k.integer(add, pole, imm(8))
			k.integer(add, weight, imm(8))
		})
		for i, name := range []string{"psi", "phi", "dpsi", "dphi"} {
			k.store(c.in(k.slice(name)), sums[i])
		}
	})
}

func loewner(k *kernel) {
	poles, origin, offset, last := k.slice("poles"), k.slice("origin"), k.slice("offset"), k.bytesAt(k.length("offset"))
	k.integer(sub, last, imm(8))
	k.eachVector("at", func(c cursor) {
		x := k.vecAt(c.in(k.slice("at")))
		distance := func(i reg) vec {
			d := k.splat(mem{base: origin, index: i})
			k.do(sub, d, d, x)
			k.do(add, d, d, k.splat(mem{base: offset, index: i}))
			return d
		}
		product, i := distance(last), k.copyOf(imm(0))
		k.unless(i, ge, last, func() {
			k.doWhile(i, lt, last, func() {
				d, pole := distance(i), mem{base: poles, index: i}
				below, above := k.splat(pole), k.splat(pole.plus(8))
				k.whereLess(above, below, below, x)
				k.do(sub, above, above, x)
				k.do(div, d, d, above)
				k.do(mul, product, product, d)
				k.integer(add, i, imm(8))
			})
		})
		k.store(c.in(k.slice("weights")), product)
	})
}

func cauchy(k *kernel) {
	poles, z, origins, offsets := k.slice("poles"), k.slice("z"), k.slice("origin"), k.slice("offset")
	row, lda, one := k.slice("a"), k.bytesAt(k.arg("lda")), k.splat(k.literal(0x3ff<<52, 1))
	k.times(k.intAt(k.length("offset")), func() {
		origin, offset, norm := k.splat(at(origins)), k.splat(at(offsets)), k.zeros(1)[0]
		k.eachVector("poles", func(c cursor) {
			x := k.vecAt(c.in(poles))
			k.do(sub, x, x, origin)
			k.do(sub, x, x, offset)
			k.do(div, x, k.vecAt(c.in(z)), x)
			k.do(fma, norm, x, x)
			k.store(c.in(row), x)
		})
		k.sqrt(norm, k.combined(add, norm))
		k.do(div, norm, one, norm)
		k.eachVector("poles", func(c cursor) {
			x := k.vecAt(c.in(row))
			k.do(mul, x, x, norm)
			k.store(c.in(row), x)
		})
		k.integer(add, origins, imm(8))
		k.integer(add, offsets, imm(8))
		k.integer(add, row, lda)
	})
}
