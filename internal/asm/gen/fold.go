package main

// fold walks down each column of vectors, with that column's box in registers.
func fold(k *kernel) {
	lda, ldb, ldt := k.bytesAt(k.arg("lda")), k.bytesAt(k.arg("ldb")), k.bytesAt(k.arg("ldt"))
	rounder := k.constant(0x3p51) // adding it rounds to an integer
	k.newSpan(k.arg("n")).each(1, func(c cursor) {
		table := k.slice("table")
		next := func() vec { // in the order of asm's Fold constants
			v := k.vecAt(c.in(table))
			k.integer(add, table, ldt)
			return v
		}
		scale, lower, upper, margin := next(), next(), next(), next()
		curvature, centre, period, frequency := next(), next(), next(), next()
		left, right := k.newVec(), k.newVec()
		k.do(sub, left, lower, margin)
		k.do(add, right, upper, margin)

		a, b := k.slice("a"), k.slice("b")
		k.times(k.intAt(k.arg("m")), func() {
			t, u, v := k.vecAt(c.in(a)), k.newVec(), k.newVec()
			k.do(mul, t, t, scale)
			k.do(sub, u, t, centre)
			k.do(mul, u, u, frequency)
			k.do(add, u, u, rounder)
			k.do(sub, u, u, rounder)
			k.do(fnma, t, u, period)
			reflect := func(end vec, keep op) {
				k.do(sub, u, end, t)
				k.do(add, u, u, end)
				k.do(keep, t, t, u)
			}
			reflect(left, maximum)
			reflect(right, minimum)
			bend := func(end, bound vec, inward op) {
				k.do(sub, u, t, end)
				k.do(mul, v, u, curvature)
				k.do(mul, u, u, v)
				k.do(inward, u, bound, u)
				k.do(inward, v, bound, margin)
			}
			bend(left, lower, add)
			k.whereLess(t, u, t, v)
			bend(right, upper, sub)
			k.whereLess(t, u, v, t)
			k.do(maximum, t, t, lower)
			k.do(minimum, t, t, upper)
			k.store(c.in(b), t)
			k.integer(add, a, lda)
			k.integer(add, b, ldb)
		})
	})
}
