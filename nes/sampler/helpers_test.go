package sampler_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/c-bata/goptuna"
	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/nes/sampler"
)

// OpenAI-ES shrinks its steps on a schedule, by default too slow for these short studies.
var methods = []nes.Method{nes.CMAES{}, nes.XNES{}, nes.SNES{}, nes.SepCMA{}, nes.VkDCMA{}, nes.LMCMA{}, nes.OpenAIES{SigmaDecay: 0.1}}

func forEachMethod(t *testing.T, test func(*testing.T, nes.Method)) {
	for _, method := range methods {
		t.Run(method.Name(), func(t *testing.T) { test(t, method) })
	}
}

// goal is what every method must reach on a bowl. Random search gets to about 0.05.
const goal = 1e-4

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// join opens the storage's study with a new sampler, as a new process would.
func join(t testing.TB, storage goptuna.Storage, method nes.Method, config sampler.Config, options ...goptuna.StudyOption) *goptuna.Study {
	t.Helper()
	s, err := sampler.New(method, config)
	check(t, err)
	study, err := goptuna.CreateStudy("test", append([]goptuna.StudyOption{
		goptuna.StudyOptionStorage(storage), goptuna.StudyOptionLoadIfExists(true), goptuna.StudyOptionSampler(s), goptuna.StudyOptionLogger(nil),
	}, options...)...)
	check(t, err)
	return study
}

func newStudy(t testing.TB, method nes.Method, config sampler.Config, options ...goptuna.StudyOption) *goptuna.Study {
	t.Helper()
	return join(t, goptuna.NewInMemoryStorage(), method, config, options...)
}

// bowlIn returns an objective on [-5, 5]ⁿ with the minimum 0 at (1, -2, 1, -2, …).
func bowlIn(n int) goptuna.FuncObjective {
	return func(trial goptuna.Trial) (sum float64, _ error) {
		for i := range n {
			x, err := trial.SuggestFloat(fmt.Sprint("x", i), -5, 5)
			if err != nil {
				return 0, err
			}
			x -= float64(1 - 3*(i%2))
			sum += x * x
		}
		return sum, nil
	}
}

var bowl = bowlIn(2)

// begin starts a trial and evaluates it. It stays running until end is called.
func begin(t testing.TB, study *goptuna.Study, objective goptuna.FuncObjective) (end func()) {
	t.Helper()
	id, err := study.Storage.CreateNewTrial(study.ID)
	check(t, err)
	value, err := objective(goptuna.Trial{Study: study, ID: id})
	check(t, err)
	return func() {
		check(t, errors.Join(study.Storage.SetTrialValue(id, value), study.Storage.SetTrialState(id, goptuna.TrialStateComplete)))
	}
}

func trialsOf(t testing.TB, study *goptuna.Study) []goptuna.FrozenTrial {
	t.Helper()
	trials, err := study.GetTrials()
	check(t, err)
	return trials
}

func wantBelow(t *testing.T, study *goptuna.Study, limit float64) {
	t.Helper()
	best, err := study.GetBestValue()
	if check(t, err); !(best < limit) {
		t.Errorf("the best value is %v, want below %v", best, limit)
	}
}

// wantDistinct checks the first trials, before any convergence can merge their points.
func wantDistinct(t *testing.T, study *goptuna.Study) {
	t.Helper()
	seen := map[string]int{}
	for _, trial := range trialsOf(t, study)[:200] {
		point := fmt.Sprint(trial.InternalParams)
		if other, ok := seen[point]; ok {
			t.Errorf("trials %d and %d are both at %s", other, trial.Number, point)
		}
		seen[point] = trial.Number
	}
}

// A record is the stored form, as docs/tuning.md gives it.
type record struct {
	From   string
	Slot   int
	Update *struct {
		Parent         string
		Restarts, Late int
		Trials         []int
	}
}

func recordsOf(t *testing.T, study *goptuna.Study) []record {
	t.Helper()
	trials := trialsOf(t, study)
	records := make([]record, len(trials))
	for i, trial := range trials {
		text := trial.SystemAttrs["natgrad"]
		for part := 1; part < len(trial.SystemAttrs); part++ {
			text += trial.SystemAttrs[fmt.Sprint("natgrad:", part)]
		}
		if text != "" {
			check(t, json.Unmarshal([]byte(text), &records[i]))
		}
	}
	return records
}

// wantSoundUpdates checks that each update used only finished trials of its
// parent, or late ones of its grandparent, and none that its parent had used.
func wantSoundUpdates(t *testing.T, study *goptuna.Study) {
	t.Helper()
	trials, records, made := trialsOf(t, study), recordsOf(t, study), map[string]record{}
	for _, r := range records {
		if r.Update != nil {
			made[r.From] = r
		}
	}
	for id, r := range made {
		if r.Update.Parent == "" {
			continue
		}
		parent, used := made[r.Update.Parent], map[int]bool{}
		for _, number := range parent.Update.Trials {
			used[number] = true
		}
		for i, number := range r.Update.Trials {
			from := parent.From
			if i < r.Update.Late {
				from = parent.Update.Parent
			}
			if trial := trials[number]; used[number] || records[number].From != from || !trial.State.IsFinished() || trial.SystemAttrs["fixed_params"] != "" {
				t.Errorf("update %s should not have used trial %d", id, number)
			}
			used[number] = true
		}
	}
}

// warnings is a logger that keeps only those.
type warnings struct {
	goptuna.StdLogger
	lines []string
}

func (w *warnings) Warn(msg string, fields ...any) {
	w.lines = append(w.lines, fmt.Sprint(msg, fields))
}

func (w *warnings) want(t *testing.T, parts ...string) {
	t.Helper()
	if len(w.lines) != len(parts) {
		t.Fatalf("got the warnings %q, want one each about %q", w.lines, parts)
	}
	for i, part := range parts {
		if !strings.Contains(w.lines[i], part) {
			t.Errorf("the warning %q does not mention %s", w.lines[i], part)
		}
	}
}

func wantError(t *testing.T, err, target error, part string) {
	t.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want %q and a mention of %q", err, target, part)
	}
}
