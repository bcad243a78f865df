package main

import "fmt"

func (k *kernel) newLabel() string {
	k.labels++
	return fmt.Sprintf("L%d", k.labels)
}

func (k *kernel) label(name string) { k.text.WriteString(name + ":\n") }

// unless runs body when the comparison fails.
func (k *kernel) unless(a reg, c cond, b reg, body func()) {
	done := k.newLabel()
	k.branch(a, c, b, done)
	k.scope(body)
	k.label(done)
}

// doWhile runs body, and again for as long as the comparison holds.
func (k *kernel) doWhile(a reg, c cond, b reg, body func()) {
	top := k.newLabel()
	k.label(top)
	k.scope(body)
	k.branch(a, c, b, top)
}

// times runs body n ≥ 1 times, counting n down.
func (k *kernel) times(n reg, body func()) {
	k.doWhile(n, gt, imm(0), func() {
		body()
		k.integer(sub, n, imm(1))
	})
}

// choose emits body for each value from lo to hi and runs the one that n
// holds. Each body must return.
func (k *kernel) choose(n reg, lo, hi int, body func(int)) {
	if lo == hi {
		k.scope(func() { body(lo) })
		return
	}
	mid := (lo + hi) / 2
	k.unless(n, le, imm(mid), func() { k.choose(n, mid+1, hi, body) })
	k.choose(n, lo, mid, body)
}

// A span is a run of values: whole vectors, then perhaps a partial one.
type span struct {
	k     *kernel
	whole reg // bytes in the whole vectors
	rest  reg // values in the partial one
}

// newSpan returns the span of the count at m, and sets the partial lanes for it.
func (k *kernel) newSpan(m mem) span {
	s := span{k, k.intAt(m), k.intAt(m)}
	k.integer(and, s.rest, imm(k.lanes-1))
	k.integer(sub, s.whole, s.rest)
	k.integer(shl, s.whole, imm(3))
	k.setPartial(s.rest)
	return s
}

// A cursor is one vector of a span.
type cursor struct {
	mem
	slot int // its place in an unrolled step
}

// in returns the cursor's place in the array at base.
func (c cursor) in(base reg) mem {
	c.base = base
	return c.mem
}

// each runs body on every vector of the span, unroll at a time while it can.
func (s span) each(unroll int, body func(cursor)) {
	k := s.k
	k.scope(func() {
		i := k.copyOf(imm(0))
		loop := func(end reg, unroll int) {
			k.unless(i, ge, end, func() {
				k.doWhile(i, lt, end, func() {
					for slot := range unroll {
						k.scope(func() { body(cursor{mem{index: i, offset: slot * k.vectorBytes()}, slot}) })
					}
					k.integer(add, i, imm(unroll*k.vectorBytes()))
				})
			})
		}
		if unroll > 1 {
			end := k.copyOf(s.whole)
			k.integer(and, end, imm(-unroll*k.vectorBytes()))
			loop(end, unroll)
		}
		loop(s.whole, 1)
		k.unless(s.rest, eq, imm(0), func() { body(cursor{mem: mem{index: i, partial: true}}) })
	})
}

// A stack addresses several rows of a matrix with few registers: a pointer to
// every fourth row, and three multiples of the stride.
type stack struct {
	k       *kernel
	bases   []reg
	strides [4]reg
}

// newStack returns n rows from base on. It takes base and stride over.
func (k *kernel) newStack(base, stride reg, n int) stack {
	s := stack{k: k, bases: []reg{base}, strides: [4]reg{1: stride}}
	for i := 2; i < min(n, 4); i++ {
		s.strides[i] = k.copyOf(s.strides[i-1])
		k.integer(add, s.strides[i], stride)
	}
	for i := 4; i < n; i += 4 {
		next := k.copyOf(s.bases[i/4-1])
		k.integer(add, next, s.strides[3])
		k.integer(add, next, stride)
		s.bases = append(s.bases, next)
	}
	return s
}

func (s stack) row(i int) mem { return mem{base: s.bases[i/4], index: s.strides[i%4]} }

func (s stack) advance(bytes reg) {
	for _, base := range s.bases {
		s.k.integer(add, base, bytes)
	}
}
