package main

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// A kernel is one assembly function under construction.
type kernel struct {
	isa
	target
	sig       signature
	text      strings.Builder
	data      strings.Builder
	freeInts  []reg
	freeVecs  []vec
	labels    int
	constants int
}

func newKernel(t target, sig signature) *kernel {
	k := &kernel{target: t, sig: sig}
	k.isa = t.newISA(k)
	return k
}

func (k *kernel) finish() string {
	k.ret()
	name := k.sig.name + k.name
	return fmt.Sprintf("%s\n// func %s%s\nTEXT ·%[2]s(SB), NOSPLIT, $0-%[4]d\n%s", &k.data, name, k.sig.decl, k.sig.size, &k.text)
}

func (k *kernel) emit(mnemonic string, operands ...any) {
	words := make([]string, len(operands))
	for i, o := range operands {
		words[i] = fmt.Sprint(o)
	}
	k.text.WriteString("\t" + strings.TrimSpace(mnemonic+" "+strings.Join(words, ", ")) + "\n")
}

// literal places copies of a 64-bit pattern in read-only memory.
func (k *kernel) literal(pattern uint64, copies int) mem {
	k.constants++
	name := fmt.Sprintf("%s%d<>", k.sig.name, k.constants)
	k.data.WriteString("\n")
	for i := range copies {
		fmt.Fprintf(&k.data, "DATA %s+%d(SB)/8, $%#016x\n", name, 8*i, pattern)
	}
	fmt.Fprintf(&k.data, "GLOBL %s(SB), RODATA|NOPTR, $%d\n", name, 8*copies)
	return mem{symbol: name + "(SB)"}
}

func (k *kernel) constant(x float64) vec { return k.repeat(math.Float64bits(x)) }

func (k *kernel) vectorBytes() int { return 8 * k.lanes }

// Registers.

func take[T any](k *kernel, free *[]T) T {
	if len(*free) == 0 {
		panic("out of registers in " + k.sig.name + k.name)
	}
	r := (*free)[0]
	*free = (*free)[1:]
	return r
}

func (k *kernel) newInt() reg { return take(k, &k.freeInts) }
func (k *kernel) newVec() vec { return take(k, &k.freeVecs) }

// scope frees the registers that body takes.
func (k *kernel) scope(body func()) {
	ints, vecs := slices.Clone(k.freeInts), slices.Clone(k.freeVecs)
	body()
	k.freeInts, k.freeVecs = ints, vecs
}

func (k *kernel) newVecs(n int) []vec {
	v := make([]vec, n)
	for i := range v {
		v[i] = k.newVec()
	}
	return v
}

func (k *kernel) zeros(n int) []vec {
	v := k.newVecs(n)
	for _, r := range v {
		k.zero(r)
	}
	return v
}

func (k *kernel) copyOf(src reg) reg {
	r := k.newInt()
	k.move(r, src)
	return r
}

func (k *kernel) intAt(m mem) reg {
	r := k.newInt()
	k.loadInt(r, m)
	return r
}

// bytesAt loads a count of float64 values as a count of bytes.
func (k *kernel) bytesAt(m mem) reg {
	r := k.intAt(m)
	k.integer(shl, r, imm(3))
	return r
}

func (k *kernel) vecAt(m mem) vec {
	v := k.newVec()
	k.load(v, m)
	return v
}

func (k *kernel) splat(m mem) vec {
	v := k.newVec()
	k.broadcast(v, m)
	return v
}

// Arguments.

func (k *kernel) frame(name, part string, offset int) mem {
	start, ok := k.sig.offsets[name]
	if !ok {
		panic(k.sig.name + " has no argument " + name)
	}
	return mem{symbol: fmt.Sprintf("%s%s+%d(FP)", name, part, start+offset)}
}

func (k *kernel) arg(name string) mem    { return k.frame(name, "", 0) }
func (k *kernel) length(name string) mem { return k.frame(name, "_len", 8) }
func (k *kernel) slice(name string) reg  { return k.intAt(k.frame(name, "_base", 0)) }

// Sums across lanes.

func (k *kernel) stages() int { return bits.TrailingZeros(uint(k.lanes)) }

// fold combines the even and odd pieces of a and b into a.
func (k *kernel) fold(o op, stage int, a, b vec) {
	k.scope(func() {
		even := k.newVec()
		k.unzip(stage, 0, even, a, b)
		k.unzip(stage, 1, a, a, b)
		k.do(o, a, a, even)
	})
}

// combined reduces all lanes of all of v, and returns v[0] with the result in every lane.
func (k *kernel) combined(o op, v ...vec) vec {
	for ; len(v) > 1; v = v[:len(v)/2] {
		for i := range len(v) / 2 {
			k.do(o, v[i], v[i], v[i+len(v)/2])
		}
	}
	for stage := range k.stages() {
		k.fold(o, stage, v[0], v[0])
	}
	return v[0]
}

// laneSums returns a vector whose lane i is the sum of v[i], for a full set of v.
func (k *kernel) laneSums(v []vec) vec {
	for stage := 0; len(v) > 1; stage++ {
		var next []vec
		for pair := range slices.Chunk(v, 2) {
			k.fold(add, stage, pair[0], pair[1])
			next = append(next, pair[0])
		}
		v = next
	}
	return v[0]
}
