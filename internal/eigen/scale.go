package eigen

import "math"

// scaledCopy sets dst to both triangles of a/unit, padded with zeros, where
// unit is the power of two that brings the largest entry into [1, 2). Later
// stages can then square entries and compare them with absolute thresholds.
func (s *Solver) scaledCopy(n int, dst, a matrix) (unit float64, err error) {
	clear(dst.data)
	for i := range n {
		copy(dst.from(i, i)[:n-i], a.from(i, i))
	}
	all := dst.data[:n*dst.stride]
	largest := s.Set.MaxAbs(all)
	if math.IsNaN(largest) {
		return 0, ErrNotFinite
	}
	unit = 1
	if largest > 0 && largest < 0x1p-1022 { // subnormal: 1/unit would overflow
		s.Set.Scale(0x1p52, all, all)
		largest, unit = largest*0x1p52, 0x1p-52
	}
	if largest > 0 {
		power := math.Float64frombits(math.Float64bits(largest) &^ (1<<52 - 1))
		s.Set.Scale(1/power, all, all)
		unit *= power
	}
	s.Set.Mirror(n, dst.data, dst.stride)
	return unit, nil
}
