//go:build !openblas

package blas

var defaultBackend = native
