//go:build !unix

package mattest

import "testing"

// Guarded returns room for n values. Only on Unix does a guard page follow it.
func Guarded(_ testing.TB, n int) []float64 { return make([]float64, n) }
