//go:build purego || !(amd64 || arm64)

package asm

func vectorSets() []Set { return nil }
