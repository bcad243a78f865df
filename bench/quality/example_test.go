package quality_test

import (
	"context"
	"fmt"
	"log"

	"github.com/natgrad/natgrad/bench/quality"
	"github.com/natgrad/natgrad/nes"
)

// A method with a diagonal covariance solves the ellipsoid along the axes, f2,
// but not the rotated one, f10.
func Example() {
	experiment := quality.Experiment{Functions: []int{2, 10}, Instances: []int{1, 2, 3}, Budget: 1000}
	for _, method := range []nes.Method{nes.CMAES{}, nes.SepCMA{}} {
		result, err := quality.Run(context.Background(), quality.Method(method, nes.IPOP), experiment)
		if err != nil {
			log.Fatal(err)
		}
		for _, function := range experiment.Functions {
			ert := result.Trials.Function(function).ERT(1e-8)
			fmt.Printf("%s solves %d of 3 instances of f%d\n", result.Solver.Name, ert.Successes, function)
		}
	}
	// Output:
	// cmaes+ipop solves 3 of 3 instances of f2
	// cmaes+ipop solves 3 of 3 instances of f10
	// sepcma+ipop solves 3 of 3 instances of f2
	// sepcma+ipop solves 0 of 3 instances of f10
}
