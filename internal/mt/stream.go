// Package mt reproduces the random stream of NumPy's RandomState: MT19937,
// 53-bit uniforms and Marsaglia's polar normals, made a block at a time.
package mt

import "github.com/natgrad/natgrad/internal/asm"

const (
	words    = asm.TwisterWords
	perBlock = words / 2 // uniforms from one state
)

// A Stream yields the values of RandomState's random_sample and
// standard_normal, for any interleaving of the two.
type Stream struct {
	key [2 * words]uint32

	// uniforms[1:] come from key. uniforms[0] is the last of the previous
	// block, for a pair that straddles the two.
	uniforms [1 + perBlock]float64
	next     int // the first uniform not yet used, not counting those behind the normals below

	// normals[:made] come from uniforms[next:], and normals[:used] are spent.
	normals    [perBlock + asm.Slack]float64
	used, made int

	spare    float64 // the second of a pair, kept across uniform draws
	hasSpare bool

	set asm.Set
}

// New returns the stream of RandomState(seed), or for a seed of 2³² or more
// that of RandomState([low, high]).
func New(set asm.Set, seed uint64) *Stream {
	s := &Stream{set: set, next: 1 + perBlock}
	if seed < 1<<32 {
		seedWord(s.key[:words], uint32(seed))
	} else {
		seedArray(s.key[:words], []uint32{uint32(seed), uint32(seed >> 32)})
	}
	return s
}

func seedWord(key []uint32, x uint32) {
	for i := range key {
		key[i] = x
		x = 1812433253*(x^x>>30) + uint32(i+1)
	}
}

func seedArray(key, seed []uint32) {
	seedWord(key, 19650218)
	i := 1
	mix := func(multiplier, add uint32) {
		key[i] = (key[i] ^ (key[i-1]^key[i-1]>>30)*multiplier) + add
		if i++; i == words {
			key[0], i = key[words-1], 1
		}
	}
	for k := range words {
		j := k % len(seed)
		mix(1664525, seed[j]+uint32(j))
	}
	for range words - 1 {
		mix(1566083941, -uint32(i))
	}
	key[0] = 1 << 31
}

// advance moves on to the next block of uniforms.
func (s *Stream) advance() {
	s.uniforms[0] = s.uniforms[perBlock]
	s.next -= perBlock
	s.set.Twist(s.key[:])
	s.set.Temper(s.key[:], s.uniforms[1:])
}

// Uniforms fills dst with values in [0, 1).
func (s *Stream) Uniforms(dst []float64) {
	s.settle()
	for len(dst) > 0 {
		if s.next > perBlock {
			s.advance()
		}
		n := copy(dst, s.uniforms[s.next:])
		dst, s.next = dst[n:], s.next+n
	}
}

// Normals fills dst with standard normal values.
func (s *Stream) Normals(dst []float64) {
	if s.hasSpare && len(dst) > 0 {
		dst[0], dst, s.hasSpare = s.spare, dst[1:], false
	}
	for {
		n := copy(dst, s.normals[s.used:s.made])
		if dst, s.used = dst[n:], s.used+n; len(dst) == 0 {
			return
		}
		if s.made > 0 {
			s.next += len(s.pairs())
		}
		s.used, s.made = 0, 0
		for len(dst) >= len(s.normals) { // whole blocks need no copy
			dst = dst[s.makeNormals(dst):]
			s.next += len(s.pairs())
		}
		if s.made = s.makeNormals(s.normals[:]); s.made == 0 {
			s.next += len(s.pairs())
		}
	}
}

// pairs returns the whole pairs of uniforms left in the block.
func (s *Stream) pairs() []float64 {
	u := s.uniforms[s.next:]
	return u[:len(u)&^1]
}

func (s *Stream) makeNormals(dst []float64) int {
	if s.next >= perBlock {
		s.advance()
	}
	n := s.set.AcceptPairs(s.pairs(), dst)
	s.set.Polar(dst[:n])
	return n
}

// settle drops the normals made ahead of need, and moves next to where a
// generator that works one value at a time would be.
func (s *Stream) settle() {
	if s.used%2 == 1 {
		s.spare, s.hasSpare = s.normals[s.used], true
		s.used++
	}
	for s.used > 0 { // so many uniforms cannot yield more than so many normals
		pairs := s.uniforms[s.next : s.next+s.used]
		s.next += len(pairs)
		s.used -= s.set.AcceptPairs(pairs, s.normals[:])
	}
	s.made = 0
}
