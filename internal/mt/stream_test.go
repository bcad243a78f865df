package mt

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/natgrad/natgrad/internal/asm"
	"github.com/natgrad/natgrad/internal/mattest"
	"github.com/natgrad/natgrad/reference"
)

func TestNumPyStream(t *testing.T) {
	for _, set := range asm.Available() {
		for _, c := range reference.Load(t, "stream") {
			seed, err := strconv.ParseUint(c.Name, 10, 64)
			if err != nil {
				t.Fatal(err)
			}
			s, want := New(set, seed), c.Floats("values")
			for call, count := range c.Floats("counts") {
				got, tolerance := make([]float64, int(count)), 0.0
				if call%2 == 0 {
					s.Uniforms(got)
				} else {
					s.Normals(got)
					tolerance = 3 * mattest.Eps
				}
				for i, v := range got {
					if !(math.Abs(v-want[i]) <= tolerance*math.Abs(want[i])) {
						t.Fatalf("%v, seed %d, call %d, value %d: got %v; want %v", set, seed, call, i, v, want[i])
					}
				}
				want = want[len(got):]
			}
			state, position := s.State(), c.Floats("position")
			sameKey := slices.EqualFunc(state.Key[:], c.Floats("key"), func(a uint32, b float64) bool { return float64(a) == b })
			if !sameKey || state.Pos != int(position[0]) || state.HasGauss != (position[1] == 1) {
				t.Errorf("%v, seed %d: position %d, spare %t, same key %t; want %v", set, seed, state.Pos, state.HasGauss, sameKey, position)
			}
		}
	}
}

// One stream draws in bulk. The other draws single values, and is saved and restored in between.
func TestCutsAndRestoresChangeNothing(t *testing.T) {
	for _, set := range asm.Available() {
		bulk, single, rng := New(set, 5), New(set, 5), mattest.Rand(1)
		for range 200 {
			draw := []func(*Stream, []float64){(*Stream).Uniforms, (*Stream).Normals}[rng.IntN(2)]
			want := make([]float64, rng.IntN(1+[]int{3, 900}[rng.IntN(2)]))
			got := make([]float64, len(want))
			draw(bulk, want)
			for i := range got {
				if draw(single, got[i:i+1]); rng.IntN(40) == 0 {
					state := single.State()
					single = New(set, 0)
					single.SetState(&state)
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%v: the streams have parted", set)
			}
		}
	}
}
