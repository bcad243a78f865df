// Package reference gives tests the golden vectors that the NumPy and mpmath
// scripts in this folder write.
package reference

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"testing"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

//go:embed golden
var golden embed.FS

// A Case is a set of named arrays.
type Case struct {
	Name   string
	Arrays map[string]blas64.General
}

// Load returns the cases that the named function of generate.py yields.
func Load(t testing.TB, name string) []Case {
	t.Helper()
	cases, err := load(name)
	if err != nil || len(cases) == 0 {
		t.Fatalf("golden vectors %q: %d cases, %v", name, len(cases), err)
	}
	return cases
}

func load(name string) (cases []Case, err error) {
	file, err := golden.Open("golden/" + name + ".json.gz")
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	err = json.NewDecoder(text).Decode(&cases)
	return cases, err
}

// Floats returns the values of an array, row by row.
func (c Case) Floats(name string) []float64 { return c.Arrays[name].Data }

// Dense returns a copy of an array.
func (c Case) Dense(name string) *mat.Dense {
	a := c.Arrays[name]
	return mat.DenseCopyOf(mat.NewDense(a.Rows, a.Cols, a.Data))
}

// Sym returns a copy of the upper triangle of an array.
func (c Case) Sym(name string) *mat.SymDense {
	return mat.NewSymDense(c.Arrays[name].Rows, c.Dense(name).RawMatrix().Data)
}
