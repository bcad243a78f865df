package main

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/c-bata/goptuna"
	"github.com/natgrad/natgrad/nes"
	"github.com/natgrad/natgrad/nes/sampler"
)

// TestMain lets the tests start this binary as a worker.
func TestMain(m *testing.M) {
	if os.Getenv("NATGRAD_TEST_WORKER") != "" {
		main()
		return
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// database is not DATABASE_URL, so that the tests never write to a real one.
func database(t *testing.T) string {
	url := os.Getenv("NATGRAD_TEST_DATABASE")
	if url == "" {
		t.Skip("NATGRAD_TEST_DATABASE is not set; .ci/postgres starts a server and sets it")
	}
	return url
}

type worker struct {
	*exec.Cmd
	lines    *bufio.Scanner
	training int             // the trial that it began last
	finished map[int]float64 // the results that it reported
}

func startWorker(t *testing.T, study string, trials int, training string) *worker {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-study", study, "-trials", fmt.Sprint(trials), "-training", training)
	cmd.Env, cmd.Stderr = append(os.Environ(), "NATGRAD_TEST_WORKER=1", "DATABASE_URL="+database(t)), os.Stderr
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	return &worker{Cmd: cmd, lines: bufio.NewScanner(out), finished: map[int]float64{}}
}

// follow reads the worker's output until it begins a trial after finishing so many, or ends.
func (w *worker) follow(t *testing.T, finished int) {
	for w.lines.Scan() {
		var number int
		var loss float64
		if _, err := fmt.Sscanf(w.lines.Text(), "finished %d %g", &number, &loss); err == nil {
			w.finished[number] = loss
			continue
		}
		_, err := fmt.Sscanf(w.lines.Text(), "training %d", &w.training)
		if check(t, err); len(w.finished) == finished {
			return
		}
	}
}

func TestFourWorkersAndAKill(t *testing.T) {
	const each, beforeKill = 110, 3
	name := rand.Text()
	victim := startWorker(t, name, each, "1s") // slow, so that the kill lands within a trial
	others := []*worker{startWorker(t, name, each, "50ms"), startWorker(t, name, each, "50ms"), startWorker(t, name, each, "50ms")}

	victim.follow(t, beforeKill)
	check(t, victim.Process.Kill())
	if err := victim.Wait(); err == nil {
		t.Fatal("the victim ended by itself")
	}
	others = append(others, startWorker(t, name, each, "50ms"))

	reported := maps.Clone(victim.finished)
	for _, w := range others {
		w.follow(t, -1)
		check(t, w.Wait())
		maps.Copy(reported, w.finished)
	}
	study, err := openStudy(database(t), name)
	check(t, err)
	trials, err := study.GetTrials()
	check(t, err)
	if want := 4*each + beforeKill; len(reported) != want || len(trials) != want+1 {
		t.Fatalf("%d results were reported and %d trials stored, want %d and one more", len(reported), len(trials), want)
	}

	rates := map[float64]bool{}
	for _, trial := range trials {
		loss, finished := reported[trial.Number]
		switch {
		case trial.Number == victim.training && trial.State == goptuna.TrialStateRunning:
		case !finished || trial.State != goptuna.TrialStateComplete || trial.Value != loss:
			t.Errorf("trial %d is stored as %v with %v, and was reported with %v", trial.Number, trial.State, trial.Value, loss)
		}
		rates[trial.InternalParams["rate"]] = true
	}
	if len(rates) != len(trials) {
		t.Errorf("%d trials have only %d different draws", len(trials), len(rates))
	}
	best, err := study.GetBestValue()
	if check(t, err); best > 1e-3 { // random search would get there in one study of 200
		t.Errorf("the best loss is %v, want below 1e-3", best)
	}
	t.Logf("%d of %d finished trials kept, best loss %.2g", len(trials)-1, len(reported), best)
}

// TestSameTrialsAsInMemory resumes a study whose trial IDs alternate with
// another's, and whose settings are too long for one attribute.
func TestSameTrialsAsInMemory(t *testing.T) {
	options := func() []goptuna.StudyOption {
		s, err := sampler.New(nes.XNES{}, sampler.Config{Seed: 1, Start: map[string]float64{strings.Repeat("long", 600): 0}})
		check(t, err)
		return []goptuna.StudyOption{goptuna.StudyOptionSampler(s), goptuna.StudyOptionLogger(nil)}
	}
	name := rand.Text()
	memory, err := goptuna.CreateStudy(name, options()...)
	check(t, err)
	neighbour, err := openStudy(database(t), rand.Text(), options()...)
	check(t, err)
	var stored *goptuna.Study
	for range 3 {
		stored, err = openStudy(database(t), name, options()...)
		check(t, err)
		check(t, errors.Join(stored.Optimize(objective, 5), neighbour.Optimize(objective, 2), stored.Optimize(objective, 5), memory.Optimize(objective, 10)))
	}
	want, err1 := memory.GetTrials()
	got, err2 := stored.GetTrials()
	check(t, errors.Join(err1, err2))
	for i := range want {
		if !maps.Equal(got[i].InternalParams, want[i].InternalParams) {
			t.Errorf("trial %d is at %v, and in memory at %v", i, got[i].InternalParams, want[i].InternalParams)
		}
	}
}

func TestNoDatabase(t *testing.T) {
	if err := run("", "demo", 1, 0); err == nil || !strings.Contains(err.Error(), "DATABASE_URL") {
		t.Errorf("got the error %v, want one that names DATABASE_URL", err)
	}
}
