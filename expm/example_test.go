package expm_test

import (
	"fmt"
	"log"

	"github.com/natgrad/natgrad/expm"
	"gonum.org/v1/gonum/mat"
)

func ExampleSym() {
	var e mat.SymDense
	if err := expm.Sym(&e, mat.NewSymDense(2, []float64{0, 1, 1, 0})); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", mat.Formatted(&e))
	// Output:
	// ⎡1.5431  1.1752⎤
	// ⎣1.1752  1.5431⎦
}

func ExampleEigen() {
	var e expm.Eigen
	if err := e.Factorize(mat.NewSymDense(2, []float64{5, 4, 4, 5})); err != nil {
		log.Fatal(err)
	}
	var root mat.SymDense
	if err := e.Sqrt(&root); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n%.1f\n", e.Values(nil), mat.Formatted(&root))
	// Output:
	// [1.0 9.0]
	// ⎡2.0  1.0⎤
	// ⎣1.0  2.0⎦
}

// Multiplying a factor by √(I + 3·z·zᵀ) doubles it along the unit vector z.
func ExampleWorkspace_MulSqrt() {
	var w expm.Workspace
	b := mat.NewDense(2, 2, []float64{1, 1, 0.5, 1})
	m := expm.LowRank{Shift: 1, Z: mat.NewDense(1, 2, []float64{1, 0}), Weights: []float64{3}}
	if err := w.MulSqrt(b, m, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", mat.Formatted(b))
	// Output:
	// ⎡2.0  1.0⎤
	// ⎣1.0  1.0⎦
}
