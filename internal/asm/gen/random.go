package main

import "math"

// The state of MT19937 and the lag of its recurrence, in bytes.
const stateBytes, lagBytes = 4 * 624, 4 * 397

func (k *kernel) repeatWord(w uint64) vec { return k.repeat(w<<32 | w) }

// eachStateVector runs body along the state, advancing the given pointers.
func (k *kernel) eachStateVector(pointers []reg, body func()) {
	k.times(k.copyOf(imm(stateBytes/k.vectorBytes())), func() {
		body()
		for _, p := range pointers {
			k.integer(add, p, imm(k.vectorBytes()))
		}
	})
}

func twist(k *kernel) {
	key, zero := k.slice("key"), k.zeros(1)[0]
	top, one, matrix := k.repeatWord(1<<31), k.repeatWord(1), k.repeatWord(0x9908b0df)
	k.eachStateVector([]reg{key}, func() {
		y, next := k.vecAt(at(key)), k.vecAt(at(key).plus(4))
		k.do(xor, y, y, next)
		k.do(and, y, y, top)
		k.do(xor, y, y, next)
		k.shift(shr32, y, y, 1)
		k.do(and, next, next, one)
		k.do(sub32, next, zero, next)
		k.do(and, next, next, matrix)
		k.do(xor, y, y, next)
		k.do(xor, y, y, k.vecAt(at(key).plus(lagBytes)))
		k.store(at(key), y)
		k.store(at(key).plus(stateBytes), y)
	})
}

func temper(k *kernel) {
	key, u := k.slice("key"), k.slice("u")
	maskB, maskC, highBits := k.repeatWord(0x9d2c5680), k.repeatWord(0xefc60000), k.repeat(0xffffffe0)
	// An integer in the mantissa of a power of two is that power plus a multiple of its ulp.
	highUnit, lowUnit, bothUnits := k.constant(0x1p20), k.constant(0.5), k.constant(0x1p20+0.5)
	k.eachStateVector([]reg{key, u}, func() {
		y, t := k.vecAt(at(key)), k.newVec()
		mix := func(o op, bits int, mask vec) {
			k.shift(o, t, y, bits)
			if mask != "" {
				k.do(and, t, t, mask)
			}
			k.do(xor, y, y, t)
		}
		mix(shr32, 11, "")
		mix(shl32, 7, maskB)
		mix(shl32, 15, maskC)
		mix(shr32, 18, "")
		k.shift(shr, t, y, 38)
		k.do(or, t, t, lowUnit)
		k.do(and, y, y, highBits)
		k.do(or, y, y, highUnit)
		k.do(sub, y, y, bothUnits)
		k.do(add, y, y, t)
		k.store(at(u), y)
	})
}

// The lanes past a partial vector read as the corner (-1, -1), which is rejected.
func acceptPairs(k *kernel) {
	u, points, start := k.slice("u"), k.slice("points"), k.slice("points")
	zero, one := k.zeros(1)[0], k.constant(1)
	k.newSpan(k.length("u")).each(1, func(c cursor) {
		x, r, limit := k.vecAt(c.in(u)), k.newVec(), k.zeros(1)[0]
		k.do(add, x, x, x)
		k.do(sub, x, x, one)
		k.do(mul, r, x, x)
		k.fold(add, 0, r, r)
		k.whereLess(limit, one, zero, r)
		k.appendLess(points, x, r, limit)
	})
	k.integer(sub, points, start)
	k.integer(shr, points, imm(3))
	k.storeInt(k.arg("n"), points)
}

func polar(k *kernel) {
	points, left := k.slice("points"), k.intAt(k.length("points"))
	log, minusTwo := k.logarithm(), k.constant(-2)
	k.unless(left, eq, imm(0), func() {
		k.doWhile(left, gt, imm(0), func() {
			first, second := at(points), at(points).plus(k.vectorBytes())
			f, r, x, y := k.vecAt(first), k.vecAt(second), k.newVec(), k.newVec()
			k.unzip(0, 0, x, f, r)
			k.unzip(0, 1, y, f, r)
			k.do(mul, f, x, x)
			k.do(mul, r, y, y)
			k.do(add, r, r, f)
			log(f, r)
			k.do(mul, f, f, minusTwo)
			k.do(div, f, f, r)
			k.sqrt(f, f)
			k.do(mul, x, x, f)
			k.do(mul, y, y, f)
			k.unzip(0, 0, f, y, x)
			k.unzip(0, 1, r, y, x)
			k.store(first, f)
			k.store(second, r)
			k.integer(add, points, imm(2*k.vectorBytes()))
			k.integer(sub, left, imm(2*k.lanes))
		})
	})
}

// logarithm loads its constants and returns a function that emits dst ← ln x,
// for normal x > 0. With x = 2^e·(1+f), 1+f within a factor √2 of 1, and
// s = f/(2+f),
//
//	ln(1+f) = 2·atanh s = f - s·(f - Σ 2·s^2j/(2j+1)),  j ≥ 1.
func (k *kernel) logarithm() func(dst, x vec) {
	const terms = 10 // s² < 0.03, so the next term is below 2⁻⁶⁰
	floor := math.Float64bits(math.Sqrt2 / 2)
	carry, mantissa, base := k.repeat(math.Float64bits(1)-floor), k.repeat(1<<52-1), k.repeat(floor)
	unit, bias := k.constant(0x1p52), k.constant(0x1p52+1023)
	one, ln2 := k.constant(1), k.constant(math.Ln2)
	var series [terms + 1]vec
	for j := 1; j <= terms; j++ {
		series[j] = k.constant(2 / float64(2*j+1))
	}
	return func(f, x vec) {
		e, s, square, sum := k.newVec(), k.newVec(), k.newVec(), k.newVec()
		k.do(add64, e, x, carry)
		k.do(and, f, e, mantissa)
		k.do(add64, f, f, base)
		k.shift(shr, e, e, 52)
		k.do(or, e, e, unit)
		k.do(sub, e, e, bias)
		k.do(add, s, f, one)
		k.do(sub, f, f, one)
		k.do(div, s, f, s)
		k.do(mul, square, s, s)
		k.do(mul, sum, square, series[terms])
		k.do(add, sum, sum, series[terms-1])
		for j := terms - 2; j >= 1; j-- {
			k.horner(sum, square, series[j])
		}
		k.do(mul, sum, sum, square)
		k.do(sub, sum, f, sum)
		k.do(fnma, f, s, sum)
		k.do(fma, f, e, ln2)
	}
}
