package nes

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Codec saves or restores the fields that a state passes to it, so that one
// Marshal method serves both ways. It restores into a state fresh from Start,
// whose slices already have their lengths. After a failure it changes nothing more.
type Codec struct {
	data    []byte
	reading bool
	err     error
}

func (c *Codec) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("%w: %s", ErrCheckpoint, fmt.Sprintf(format, args...))
	}
}

// Expect reports whether n more values can pass. Ask it before allocating
// for a length that came from a checkpoint.
func (c *Codec) Expect(n int) bool {
	if !c.reading {
		c.data = slices.Grow(c.data, 8*n)
	} else if n > len(c.data)/8 {
		c.fail("it ends too soon")
	}
	return c.err == nil
}

func (c *Codec) word(w *uint64) {
	switch {
	case !c.Expect(1):
	case c.reading:
		*w, c.data = binary.LittleEndian.Uint64(c.data), c.data[8:]
	default:
		c.data = binary.LittleEndian.AppendUint64(c.data, *w)
	}
}

// Int passes an integer, which must lie in [least, most].
func (c *Codec) Int(n *int, least, most int) {
	w := uint64(*n)
	if c.word(&w); int64(w) < int64(least) || int64(w) > int64(most) {
		c.fail("it holds %d where %d to %d belongs", int64(w), least, most)
	}
	if c.err == nil {
		*n = int(w)
	}
}

func (c *Codec) counts(counts ...*int) {
	for _, n := range counts {
		c.Int(n, 0, math.MaxInt)
	}
}

// Bool passes a flag.
func (c *Codec) Bool(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	c.Int(&n, 0, 1)
	*b = n == 1
}

// Float passes a number, bit for bit.
func (c *Codec) Float(x *float64) {
	w := math.Float64bits(*x)
	c.word(&w)
	*x = math.Float64frombits(w)
}

// Floats passes the values of a slice, but not its length.
func (c *Codec) Floats(x []float64) {
	switch {
	case !c.Expect(len(x)):
	case c.reading:
		for i := range x {
			x[i] = math.Float64frombits(binary.LittleEndian.Uint64(c.data[8*i:]))
		}
		c.data = c.data[8*len(x):]
	default:
		data := c.data
		for _, v := range x {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
		c.data = data
	}
}

// Matrix passes the entries of a matrix, but not its shape.
func (c *Codec) Matrix(m *mat.Dense) {
	rows, cols := m.Dims()
	c.Expect(rows * cols)
	for i := range rows {
		c.Floats(m.RawRowView(i))
	}
}

// Same passes a value that the reader knows already, and fails if they differ.
func (c *Codec) Same(what string, want int) {
	got := want
	if c.Int(&got, math.MinInt, math.MaxInt); got != want {
		c.fail("its %s is %d, and this optimizer's is %d", what, got, want)
	}
}

// text passes a string as its length and its bytes, padded with zeros to whole words.
func (c *Codec) text(s *string) {
	const longest = 1024
	n := len(*s)
	c.Int(&n, 0, longest)
	switch words := (n + 7) / 8; {
	case !c.Expect(words):
	case c.reading:
		*s, c.data = string(c.data[:n]), c.data[8*words:]
	default:
		c.data = append(append(c.data, *s...), make([]byte, 8*words-n)...)
	}
}
