package nestest_test

import (
	"testing"

	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/nes/nestest"
)

func TestMyMethod(t *testing.T) { nestest.Run(t, nes.XNES{EtaB: 0.1}) }

// A method's own test hands its *testing.T to the suite.
func ExampleRun() {
	var t *testing.T // the argument of that test
	nestest.Run(t, nes.XNES{EtaB: 0.1})
}
