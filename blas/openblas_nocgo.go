//go:build openblas && !cgo

package blas

// The compiler's complaint about this name is the error message.
var defaultBackend *Backend = the_openblas_tag_needs_cgo__set_CGO_ENABLED_1_and_install_a_C_compiler
