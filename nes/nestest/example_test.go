package nestest_test

import (
	"testing"

	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/nes/nestest"
)

func TestMyMethod(t *testing.T) { nestest.Run(t, nes.XNES{EtaB: 0.1}) }

// The suite needs a *testing.T, so the example is the test above, which go test runs.
func Example() {}
