package sampler_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/c-bata/goptuna"
	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/nes/sampler"
)

func wantSameTrials(t *testing.T, a, b *goptuna.Study) {
	t.Helper()
	others := trialsOf(t, b)
	for i, trial := range trialsOf(t, a) {
		if !maps.Equal(trial.InternalParams, others[i].InternalParams) {
			t.Fatalf("trial %d is at %v in one study and at %v in the other", i, trial.InternalParams, others[i].InternalParams)
		}
	}
}

// wantSameNextTrials checks that a worker goes on as a new one would, given a copy of the storage.
func wantSameNextTrials(t *testing.T, study *goptuna.Study, method nes.Method, config sampler.Config) {
	t.Helper()
	fresh := newStudy(t, method, config)
	for _, trial := range trialsOf(t, study) {
		_, err := fresh.Storage.CloneTrial(fresh.ID, trial)
		check(t, err)
	}
	check(t, errors.Join(study.Optimize(bowl, 30), fresh.Optimize(bowl, 30)))
	wantSameTrials(t, study, fresh)
}

func TestResume(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method nes.Method) {
		for _, objective := range []goptuna.FuncObjective{conditional, terraces} {
			config := sampler.Config{Seed: 7, Restarts: nes.BIPOP}
			whole, pieces := newStudy(t, method, config), newStudy(t, method, config)
			check(t, whole.Optimize(objective, 30*31/2))
			for n := 1; n <= 30; n++ {
				check(t, join(t, pieces.Storage, method, config).Optimize(objective, n))
			}
			wantSameTrials(t, whole, pieces)
		}
	})
}

func TestResumeAfterSeveralWorkers(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method nes.Method) {
		workers := newWorkers(t, 4, method, sampler.Config{})
		inTurns(t, workers, 0, func(begun int) bool { return begun == 200 })
		wantSameNextTrials(t, workers[0], method, sampler.Config{})
	})
}

func TestSeedsDiffer(t *testing.T) {
	a, b := newStudy(t, nes.XNES{}, sampler.Config{Seed: 0}), newStudy(t, nes.XNES{}, sampler.Config{Seed: 1 << 63})
	check(t, errors.Join(a.Optimize(bowl, 5), b.Optimize(bowl, 5)))
	for i, trial := range trialsOf(t, a) {
		if trial.Value == trialsOf(t, b)[i].Value {
			t.Errorf("trial %d is the same for two seeds", i)
		}
	}
}

func TestLongRecordsAreSplit(t *testing.T) {
	config := sampler.Config{Population: 700, Start: map[string]float64{strings.Repeat("é", 1500): 1}}
	study := newStudy(t, nes.XNES{}, config)
	check(t, study.Optimize(bowl, 705))
	trials := trialsOf(t, study)
	for _, number := range []int{1, 701} { // the settings, and the list of trials
		attrs := trials[number].SystemAttrs
		if len(attrs) < 2 {
			t.Errorf("trial %d has %d attributes", number, len(attrs))
		}
		for key, value := range attrs {
			if !utf8.ValidString(value) || utf8.RuneCountInString(value) > 2048 {
				t.Errorf("%s of trial %d would not fit an SQL column", key, number)
			}
		}
	}
	wantSameNextTrials(t, study, nes.XNES{}, config)
}

func TestStoredBytes(t *testing.T) {
	const trials = 100
	study := newStudy(t, nes.CMAES{}, sampler.Config{})
	check(t, study.Optimize(bowlIn(200), trials))
	attrs, err := study.GetSystemAttrs()
	check(t, err)
	size := len(fmt.Sprint(attrs))
	for _, trial := range trialsOf(t, study) {
		size += len(fmt.Sprint(trial.SystemAttrs, trial.UserAttrs))
	}
	if size/trials >= 1000 {
		t.Errorf("a trial stores %d bytes, want under 1000", size/trials)
	}
}

// counting counts the trials that are read.
type counting struct {
	goptuna.Storage
	reads int
}

func (c *counting) GetTrial(id int) (goptuna.FrozenTrial, error) {
	c.reads++
	return c.Storage.GetTrial(id)
}

func (c *counting) GetAllTrials(id int) ([]goptuna.FrozenTrial, error) {
	trials, err := c.Storage.GetAllTrials(id)
	c.reads += len(trials)
	return trials, err
}

func TestReadsDoNotGrow(t *testing.T) {
	storage := &counting{Storage: goptuna.NewInMemoryStorage()}
	study := join(t, storage, nes.CMAES{}, sampler.Config{})
	var reads [10]int
	for i := range reads {
		storage.reads = 0
		for range 50 {
			begin(t, study, bowl)()
		}
		reads[i] = storage.reads
	}
	if reads[9] > reads[1] {
		t.Errorf("each 50 trials read %v", reads)
	}
}

// tampered returns a study whose trial 7, which follows one whole generation, has the record.
func tampered(t testing.TB, method nes.Method, text string, options ...goptuna.StudyOption) *goptuna.Study {
	study := newStudy(t, method, sampler.Config{})
	check(t, study.Optimize(bowl, 7))
	text = strings.ReplaceAll(text, "ROOT", strings.Split(trialsOf(t, study)[2].SystemAttrs["natgrad"], `"`)[5])
	begin(t, study, func(trial goptuna.Trial) (float64, error) { return 50, trial.SetSystemAttr("natgrad", text) })()
	return join(t, study.Storage, method, sampler.Config{}, options...)
}

var badRecords = map[string]string{
	`{"v":2,"from":7}`:                                    "format version 2",
	`{"v":1,"from":"a"`:                                   "unexpected EOF",
	`{"from":"a"}`:                                        "missing",
	`{"v":1,"from":"a","slot":-1}`:                        "out of range",
	`{"v":1,"from":"a","update":{"trials":[]}}`:           "out of range",
	`{"v":1,"from":"a","update":{"trials":[-1]}}`:         "out of range",
	`{"v":1,"from":"a","update":{"trials":[1],"late":2}}`: "out of range",
}

func TestBadRecords(t *testing.T) {
	for text, cause := range badRecords {
		study := tampered(t, nes.XNES{}, text)
		wantError(t, study.Optimize(bowl, 1), sampler.ErrState, cause)
		wantError(t, study.Optimize(bowl, 1), sampler.ErrState, "trial 7")
	}
}

const afterRestart = `{"v":1,"from":"a","update":{"parent":"ROOT","restarts":1,"trials":[1,2,3,4,5,6]}}`

func TestUpdateThatDoesNotFit(t *testing.T) {
	var log warnings
	study := tampered(t, nes.XNES{}, afterRestart, goptuna.StudyOptionLogger(&log))
	check(t, study.Optimize(bowl, 400))
	log.want(t, "trial=7")
	wantBelow(t, study, 1e-5)
}

func FuzzRecord(f *testing.F) {
	for text := range badRecords {
		f.Add(text)
	}
	f.Add(afterRestart)
	f.Add(`{"v":1,"from":"a","update":{"parent":"ROOT","trials":[7],"retreat":true}}`)
	f.Add(`{"v":1,"from":"ROOT","slot":99}`)
	f.Add(`{"v":1,"from":"a","update":{"parent":"ROOT","trials":[0,1,2,3,4,7],"late":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, method := range []nes.Method{nes.CMAES{}, nes.VkDCMA{}} {
			study := tampered(t, method, text)
			if err := study.Optimize(bowl, 15); err != nil && !errors.Is(err, sampler.ErrState) && !errors.Is(err, sampler.ErrMismatch) {
				t.Fatal(err)
			}
			for _, trial := range trialsOf(t, study) {
				if x := trial.InternalParams["x0"]; !(math.Abs(x) <= 5) {
					t.Fatalf("trial %d is at %v", trial.Number, x)
				}
			}
		}
	})
}

// A storedTrial is one line of a fixture.
type storedTrial struct {
	State  goptuna.TrialState
	Value  float64
	Params map[string]float64
	Attrs  map[string]string `json:",omitempty"`
}

var fixtureSpace = map[string]any{
	"x0": goptuna.UniformDistribution{Low: -5, High: 5}, "x1": goptuna.UniformDistribution{Low: -5, High: 5},
	"rate":   goptuna.LogUniformDistribution{Low: 1e-4, High: 1},
	"layers": goptuna.IntUniformDistribution{Low: 1, High: 8},
	"choice": goptuna.CategoricalDistribution{Choices: []string{"a", "b", "c", "d"}},
}

// TestFixtures opens studies that format version 1 wrote: three workers and then
// one, with failed and abandoned trials, a retreat and a parameter that joins. Never
// write them again. Each must go on as it did, up to rounding, from before its last trials.
func TestFixtures(t *testing.T) {
	const withheld = 20
	forEachMethod(t, func(t *testing.T, method nes.Method) {
		data, err := os.ReadFile("testdata/v1-" + method.Name() + ".json")
		check(t, err)
		var stored []storedTrial
		check(t, json.Unmarshal(data, &stored))
		study := newStudy(t, method, sampler.Config{Seed: 42, Sigma: 0.2})
		for _, s := range stored[:len(stored)-withheld] {
			distributions := map[string]any{}
			for name := range s.Params {
				distributions[name] = fixtureSpace[name]
			}
			_, err := study.Storage.CloneTrial(study.ID, goptuna.FrozenTrial{State: s.State, Value: s.Value, InternalParams: s.Params, Distributions: distributions, SystemAttrs: s.Attrs})
			check(t, err)
		}
		check(t, study.Optimize(func(trial goptuna.Trial) (float64, error) {
			frozen, err := study.Storage.GetTrial(trial.ID)
			check(t, err)
			for name, want := range stored[trial.ID].Params {
				got, err := study.Sampler.Sample(study, frozen, name, fixtureSpace[name])
				if check(t, err); !(math.Abs(got-want) < 1e-9) {
					t.Errorf("trial %d has %s = %v, want %v", trial.ID, name, got, want)
				}
			}
			return stored[trial.ID].Value, nil
		}, withheld))
	})
}
