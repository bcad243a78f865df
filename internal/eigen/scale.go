package eigen

import (
	"math"

	"github.com/natgrad/natgrad/internal/asm"
)

// ScaledCopy sets dst to both triangles of a/unit, and the rest of it to zero.
// unit is the power of two that brings the largest entry into [1, 2). Later
// stages can then square entries and compare them with absolute thresholds.
func ScaledCopy(set asm.Set, n int, dst []float64, ldd int, a []float64, lda int) (unit float64, err error) {
	clear(dst)
	for i := range n {
		copy(dst[i*ldd:][i:n], a[i*lda+i:])
	}
	all := dst[:n*ldd]
	largest := set.MaxAbs(all)
	if math.IsNaN(largest) {
		return 0, ErrNotFinite
	}
	unit = 1
	if largest > 0 && largest < 0x1p-1022 { // subnormal: 1/unit would overflow
		set.Scale(0x1p52, all, all)
		largest, unit = largest*0x1p52, 0x1p-52
	}
	if largest > 0 {
		power := math.Float64frombits(math.Float64bits(largest) &^ (1<<52 - 1))
		set.Scale(1/power, all, all)
		unit *= power
	}
	set.Mirror(n, dst, ldd)
	return unit, nil
}
