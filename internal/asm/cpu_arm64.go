//go:build !purego

package asm

func vectorSets() []Set { return []Set{NEON} }
