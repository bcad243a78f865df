// Package backendtest runs a test on every backend of this build.
package backendtest

import (
	"testing"

	"github.com/natgrad/natgrad/blas"
)

// Each runs test on each kernel set that the CPU has, on gonum and, if it is
// linked, on OpenBLAS.
func Each(t *testing.T, test func(*testing.T, *blas.Backend)) {
	backends := []*blas.Backend{blas.Gonum()}
	if blas.Default() != blas.Native() {
		backends = append(backends, blas.Default())
	}
	for _, name := range blas.KernelSets() {
		b, err := blas.Native().WithKernels(name)
		if err != nil {
			t.Fatal(err)
		}
		backends = append(backends, b)
	}
	for _, b := range backends {
		t.Run(b.Name()+"-"+b.Kernels(), func(t *testing.T) { test(t, b) })
	}
}
