package method_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/natgrad/natgrad/examples/method"
	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/nes/nestest"
)

func TestConformance(t *testing.T) { nestest.Run(t, method.RankMu{}) }

func TestRotation(t *testing.T) { nestest.Rotation(t, method.RankMu{}) }

// The method has no code for bounds or workers, and gets both.
func Example() {
	distance := func(x []float64) float64 { return math.Hypot(x[0]-1, x[1]-7) }
	config := nes.Config{Lower: []float64{-5, -5}, Upper: []float64{5, 5}, Workers: 4}
	result, err := nes.Minimize(context.Background(), distance, method.RankMu{}, config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", result.X)
	// Output: [1.000 5.000]
}
