// Package asm holds the vector kernels and chooses among them at run time.
//
// Each kernel is an unexported Go function in this package. Its comment is
// the contract and its body the plain twin of the assembly, which the program
// in gen writes for every instruction set. Callers reach a kernel through the
// method of Set with the same name.
//
// Assembly checks no lengths and cannot be preempted: callers pass operands
// that fit, and bound the work of one call. Matrices are row-major, and
// strides count elements.
package asm

//go:generate go run -C gen . ..

import (
	"slices"
	"unsafe"
)

// A Set is one implementation of all the kernels.
type Set uint8

// The kernel sets. Go runs everywhere.
const (
	Go Set = iota
	AVX2
	AVX512
	NEON
)

// Shape gives the sizes that the kernels of a Set work in.
type Shape struct {
	Lanes              int // float64 values in a vector
	TileRows, TileCols int // the largest block of OuterTile
	DotRows, DotCols   int // the largest block of DotTile
}

// Shape returns the block sizes of s.
func (s Set) Shape() *Shape { return &shapes[s] }

func (s Set) String() string {
	return [...]string{Go: "go", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}[s]
}

var available = append(vectorSets(), Go)

// Available returns the sets that this build and CPU can run, fastest first.
func Available() []Set { return slices.Clone(available) }

// Named returns the available set with the given name.
func Named(name string) (s Set, ok bool) {
	for _, s := range available {
		if s.String() == name {
			return s, true
		}
	}
	return Go, false
}

// Line is the number of float64 values in a cache line and in the widest vector.
const Line = 8

// Streams is how many rows a kernel that walks down columns should get at once:
// as many as the prefetcher can follow.
const Streams = 12

// Pad rounds n up to whole cache lines.
func Pad(n int) int { return (n + Line - 1) &^ (Line - 1) }

// Stride returns a row stride for n columns that keeps rows aligned and
// spreads them over the cache's sets, which a large power of two would not.
func Stride(n int) int {
	n = Pad(n)
	if n%(16*Line) == 0 {
		n += Line
	}
	return n
}

// Grow returns n values that start on a cache line. It reuses buf, an earlier
// result, if that is large enough; otherwise the values are new and zero.
func Grow(buf []float64, n int) []float64 {
	if n <= cap(buf) {
		return buf[:n]
	}
	buf = make([]float64, n+Line-1)
	skip := int(-uintptr(unsafe.Pointer(&buf[0])) / 8 % Line)
	return buf[skip : skip+n]
}
