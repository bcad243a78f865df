package bbob_test

import (
	"context"
	"fmt"
	"log"

	"github.com/natgrad/natgrad/bench/bbob"
	"github.com/natgrad/natgrad/nes"
)

func Example() {
	const rotatedEllipsoid, instance, dim = 10, 1, 5
	p, err := bbob.New(rotatedEllipsoid, instance, dim)
	if err != nil {
		log.Fatal(err)
	}
	result, err := nes.Minimize(context.Background(), p.Eval, nes.CMAES{}, nes.Config{
		Mean: make([]float64, dim), Sigma: 2, Target: nes.Value(p.Optimum() + 1e-8),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, "at", p.Optimum())
	// Output: target reached at -54.94
}
