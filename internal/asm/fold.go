package asm

import "math"

// The rows of the table that describes a box to fold, which has a column for
// each coordinate.
const (
	FoldScale     = iota // multiplies the raw value first
	FoldLower            // may be -Inf
	FoldUpper            // may be +Inf
	FoldMargin           // a
	FoldCurvature        // 1/(4a)
	FoldCentre           // of a finite box, else 0
	FoldPeriod           // of the reflections in a finite box, else 0
	FoldFrequency        // 1/period, or 0
	FoldRows
)

// fold sets b to the m×n matrix a mapped into a box. Each value is reflected
// into [lower - a, upper + a], and then bent by a parabola within 2a of either
// end so that it meets the bound with zero slope. m and n are at least 1,
// and b may be a.
func fold(m, n int, a []float64, lda int, b []float64, ldb int, table []float64, ldt int) {
	for j := range n {
		at := func(row int) float64 { return table[row*ldt+j] }
		lower, upper, margin, curvature := at(FoldLower), at(FoldUpper), at(FoldMargin), at(FoldCurvature)
		left, right := lower-margin, upper+margin
		for i := range m {
			t := at(FoldScale) * a[i*lda+j]
			t -= at(FoldPeriod) * math.RoundToEven((t-at(FoldCentre))*at(FoldFrequency))
			t = max(t, left+(left-t))
			t = min(t, right+(right-t))
			switch {
			case t < lower+margin:
				t = lower + (t-left)*((t-left)*curvature)
			case t > upper-margin:
				t = upper - (t-right)*((t-right)*curvature)
			}
			b[i*ldb+j] = min(max(t, lower), upper)
		}
	}
}
