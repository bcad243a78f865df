package blas_test

import (
	"fmt"

	"github.com/natgrad/natgrad/blas"
	"gonum.org/v1/gonum/mat"
)

func ExampleBackend_Dgemm() {
	a, c := []float64{1, 2, 3, 4, 5, 6}, make([]float64, 4)
	blas.Default().Dgemm(blas.NoTrans, blas.Trans, 2, 2, 3, 1, a, 3, a, 3, 0, c, 2)
	fmt.Println(c)
	// Output: [14 32 32 77]
}

func ExampleInstall() {
	restore := blas.Install(blas.Native())
	defer restore()

	var e mat.EigenSym // gonum's, now on natgrad's eigensolver
	e.Factorize(mat.NewSymDense(2, []float64{2, 1, 1, 2}), true)
	fmt.Printf("%.3f\n", e.Values(nil))
	// Output: [1.000 3.000]
}
