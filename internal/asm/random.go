package asm

import "math"

// TwisterWords is the number of words in the state of MT19937.
const TwisterWords = 624

// Slack is how many values past their result acceptPairs and polar may overwrite.
const Slack = 2 * Line

// twist advances the MT19937 state in the first half of key, which holds
// 2·TwisterWords words. The second half is scratch that makes the recurrence
// run straight on instead of wrapping around.
func twist(key []uint32) {
	for i := range TwisterWords {
		y := key[i]&0x80000000 | key[i+1]&0x7fffffff
		key[i] = key[i+397] ^ y>>1 ^ -(y&1)&0x9908b0df
		key[i+TwisterWords] = key[i]
	}
}

// temper turns an MT19937 state into TwisterWords/2 uniforms in [0, 1), each
// from 27 bits of one tempered word and 26 of the next.
func temper(key []uint32, u []float64) {
	word := func(y uint32) uint64 {
		y ^= y >> 11
		y ^= y << 7 & 0x9d2c5680
		y ^= y << 15 & 0xefc60000
		return uint64(y ^ y>>18)
	}
	for i := range TwisterWords / 2 {
		u[i] = float64(int64(word(key[2*i])>>5<<26|word(key[2*i+1])>>6)) * 0x1p-53
	}
}

// acceptPairs maps the pairs of uniforms in u to the square [-1, 1)², writes
// those strictly between the origin and the unit circle to points, and returns
// the number of values written. len(u) is even.
func acceptPairs(u, points []float64) (n int) {
	for i := 0; i < len(u); i += 2 {
		x, y := 2*u[i]-1, 2*u[i+1]-1
		points[n], points[n+1] = x, y
		if r := squaredRadius(x, y); 0 < r && r < 1 {
			n += 2
		}
	}
	return n
}

// polar replaces each accepted point (x, y) by the normal deviates (fy, fx)
// of Marsaglia's method, where f = √(-2·ln(r)/r) and r = x² + y².
func polar(points []float64) {
	for i := 0; i < len(points); i += 2 {
		x, y := points[i], points[i+1]
		r := squaredRadius(x, y)
		f := math.Sqrt(-2 * math.Log(r) / r)
		points[i], points[i+1] = f*y, f*x
	}
}

// squaredRadius rounds both squares, as NumPy does; the conversions forbid fusing.
func squaredRadius(x, y float64) float64 { return float64(x*x) + float64(y*y) }
