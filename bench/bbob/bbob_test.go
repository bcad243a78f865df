package bbob

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
)

func mustNew(tb testing.TB, function, instance, dim int) *Problem {
	tb.Helper()
	p, err := New(function, instance, dim)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// forSuite runs a subtest on an instance of every function in each dimension.
func forSuite(t *testing.T, dims []int, test func(t *testing.T, p *Problem, x []float64)) {
	for function := 1; function <= Functions; function++ {
		for _, dim := range dims {
			t.Run(fmt.Sprintf("f%d/d%d", function, dim), func(t *testing.T) {
				test(t, mustNew(t, function, dim%15+1, dim), randomPoint(dim))
			})
		}
	}
}

func randomPoint(dim int) []float64 {
	x, rng := make([]float64, dim), rand.New(rand.NewPCG(1, 2))
	for i := range x {
		x[i] = 12*rng.Float64() - 6
	}
	return x
}

func TestValuesMatchCOCO(t *testing.T) {
	folder := os.Getenv("NATGRAD_TESTDATA")
	if folder == "" {
		t.Skip("set NATGRAD_TESTDATA to the folder that holds bbob-values.txt")
	}
	data, err := os.ReadFile(filepath.Join(folder, "bbob-values.txt"))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[int]bool{}
	for line := range strings.Lines(string(data)) {
		var row []float64
		for _, field := range strings.Fields(line) {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
			row = append(row, v)
		}
		function, instance, dim, want := int(row[0]), int(row[1]), int(row[2]), row[3]
		seen[function] = true
		// The tolerances are COCO's own.
		if got := mustNew(t, function, instance, dim).Eval(row[4:]); !scalar.EqualWithinAbsOrRel(got, want, 1e-9, 4e-9) {
			t.Errorf("f%d, instance %d, dimension %d: got %v, want %v", function, instance, dim, got, want)
		}
	}
	if len(seen) != Functions {
		t.Errorf("the data covers %d functions", len(seen))
	}
}

func TestSolutionIsLeast(t *testing.T) {
	forSuite(t, []int{2, 3, 7, 40, 101}, func(t *testing.T, p *Problem, direction []float64) {
		if gap := p.Eval(p.Solution()) - p.Optimum(); !(math.Abs(gap) < 1e-10) {
			t.Errorf("the solution is %g above the optimum", gap)
		}
		if reach := floats.Norm(p.Solution(), math.Inf(1)); reach > 5 {
			t.Errorf("the solution has a coordinate of size %v", reach)
		}
		for _, step := range []float64{-1, -1e-3, 1e-6, 0.1, 1} {
			x := p.Solution()
			for i := range x {
				x[i] += step * direction[i]
			}
			if f := p.Eval(x); !(f >= p.Optimum()) || math.IsInf(f, 0) {
				t.Errorf("a step of %g gives %v, and the optimum is %v", step, f, p.Optimum())
			}
		}
	})
}

func TestEvalHasNoSideEffects(t *testing.T) {
	forSuite(t, []int{2, 150}, func(t *testing.T, p *Problem, x []float64) {
		before, want := slices.Clone(x), p.Eval(x)
		if allocs := testing.AllocsPerRun(50, func() { p.Eval(x) }); allocs > 0 {
			t.Errorf("%v allocations in a call", allocs)
		}
		var group sync.WaitGroup
		for range 4 {
			group.Add(1)
			go func() {
				defer group.Done()
				for range 10 {
					if p.Eval(p.Solution()); p.Eval(x) != want {
						t.Error("a concurrent call changed the value")
					}
				}
			}()
		}
		group.Wait()
		if !slices.Equal(x, before) {
			t.Error("x changed")
		}
	})
}

func TestNaNPropagates(t *testing.T) {
	forSuite(t, []int{3}, func(t *testing.T, p *Problem, x []float64) {
		if x[1] = math.NaN(); !math.IsNaN(p.Eval(x)) {
			t.Errorf("got %v", p.Eval(x))
		}
	})
}

func TestWeierstrassSeriesMatchesItsDefinition(t *testing.T) {
	for _, z := range randomPoint(100) {
		var want float64
		for k := 0.0; k < 12; k++ {
			frequency := 2 * math.Pi * math.Pow(3, k)
			want += (math.Cos(frequency*(z+0.5)) - math.Cos(frequency/2)) / math.Pow(2, k)
		}
		if got := weierstrassSeries(z); math.Abs(got-want) > 1e-11 {
			t.Errorf("at %v: got %v, want %v", z, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		function, instance, dim int
		want                    string
	}{
		{0, 1, 2, "function is 0"},
		{25, 1, 2, "function is 25"},
		{1, 0, 2, "instance is 0"},
		{1, MaxInstance + 1, 2, "instance is 200001"},
		{1, 1, 1, "dimension is 1"},
		{1, 1, math.MaxInt, "want 2 to 1000000"},
		{10, 1, MaxRotatedDim + 1, "want 2 to 2000"},
	} {
		if _, err := New(c.function, c.instance, c.dim); !errors.Is(err, ErrProblem) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v", c, err)
		}
	}
	for _, p := range []*Problem{mustNew(t, 8, 1, MaxDim), mustNew(t, 24, MaxInstance, 5)} {
		if f := p.Eval(p.Solution()); f != p.Optimum() {
			t.Errorf("at a limit, the solution has the value %v, not %v", f, p.Optimum())
		}
	}
}

func TestWrongLengthPanics(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "length 2 in dimension 3") {
			t.Errorf("recovered %q", got)
		}
	}()
	mustNew(t, 5, 1, 3).Eval(make([]float64, 2))
}

func BenchmarkEval(b *testing.B) {
	x := randomPoint(10)
	for function := 1; function <= Functions; function++ {
		p := mustNew(b, function, 1, len(x))
		b.Run(fmt.Sprint("f", function), func(b *testing.B) {
			for b.Loop() {
				p.Eval(x)
			}
		})
	}
}
