package nes

import (
	"cmp"
	"math"
	"slices"
)

// A Ranking orders the candidates of a generation. It is valid during Update.
type Ranking struct {
	// Order lists the candidates from best to worst. NaN comes after +Inf, and
	// ties stay in sampling order.
	Order []int
	// Values holds each candidate's value.
	Values []float64
	// Injected is the number of leading candidates that came from outside.
	Injected int

	keys []int64
}

// key maps values to integers in ranking order.
func key(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(f))
	sign := bits >> 63
	return (bits&math.MaxInt64 ^ sign) - sign
}

// Compare orders two values as a Ranking does: it is negative if f is better than g.
func Compare(f, g float64) int { return cmp.Compare(key(f), key(g)) }

// countingLimit is the population up to which comparing all pairs, which needs
// no branch, is faster than sorting.
const countingLimit = 32

func (r *Ranking) sort() {
	keys := r.keys
	for i, f := range r.Values {
		keys[i] = key(f)
	}
	if len(keys) > countingLimit {
		for i := range r.Order {
			r.Order[i] = i
		}
		slices.SortFunc(r.Order, func(i, j int) int { return cmp.Or(cmp.Compare(keys[i], keys[j]), i-j) })
		return
	}
	var ranks [countingLimit]uint8
	for i, k := range keys {
		rank := uint8(i)
		for j, earlier := range keys[:i] {
			var beaten uint8
			if k < earlier {
				beaten = 1
			}
			ranks[j%countingLimit] += beaten
			rank -= beaten
		}
		ranks[i] = rank
	}
	for i := range keys {
		r.Order[ranks[i]] = i
	}
}

// Tied reports whether all values are equal.
func (r *Ranking) Tied() bool { return r.keys[r.Order[0]] == r.keys[r.Order[len(r.Order)-1]] }

// Assign gives each candidate the weight of its rank: dst[Order[i]] = byRank[i].
// An injected candidate gets no negative weight, which would push the
// distribution away from a place that it never went.
func (r *Ranking) Assign(dst, byRank []float64) {
	for rank, i := range r.Order {
		dst[i] = byRank[rank]
	}
	r.spareInjected(dst)
}

// Share is Assign, but candidates with equal values share their weights equally.
func (r *Ranking) Share(dst, byRank []float64) {
	order := r.Order
	for from := 0; from < len(order); {
		to, sum := from+1, byRank[from]
		for ; to < len(order) && r.keys[order[to]] == r.keys[order[from]]; to++ {
			sum += byRank[to]
		}
		for _, i := range order[from:to] {
			dst[i] = sum / float64(to-from)
		}
		from = to
	}
	r.spareInjected(dst)
}

func (r *Ranking) spareInjected(weights []float64) {
	for i := range r.Injected {
		weights[i] = max(weights[i], 0)
	}
}

// Utilities returns the rank-based utilities of the natural evolution
// strategies, best first. They sum to zero.
func Utilities(population int) []float64 {
	lambda := float64(population)
	u, sum := make([]float64, population), 0.0
	for i := range u {
		u[i] = max(0, math.Log(lambda/2+1)-math.Log(float64(i+1)))
		sum += u[i]
	}
	for i := range u {
		u[i] = u[i]/sum - 1/lambda
	}
	return u
}
