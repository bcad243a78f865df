//go:build !purego

package asm

import "golang.org/x/sys/cpu"

func vectorSets() []Set {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		return []Set{AVX512, AVX2}
	}
	return []Set{AVX2}
}
