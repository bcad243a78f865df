package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_FIT") == "" {
		os.Exit(m.Run())
	}
	main()
}

func fit(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), "RUN_FIT=1")
	return cmd
}

func TestKilledFitEndsWithIdenticalBits(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	want, err := fit("-delay=0", "-checkpoint", filepath.Join(t.TempDir(), "whole")).Output()
	if err != nil || !strings.HasPrefix(string(want), "parameters [2e+06 0.8 3e+03 0.0004 12]") {
		t.Fatalf("the whole run printed %s, %v", want, err)
	}
	path, saved := filepath.Join(t.TempDir(), "killed"), ""
	for range 5 {
		cmd := fit("-delay=5ms", "-checkpoint", path)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for before, tries := saved, 0; saved == before && tries < 30_000; tries++ { // until it has saved again
			time.Sleep(time.Millisecond)
			data, _ := os.ReadFile(path)
			saved = string(data)
		}
		if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
			t.Fatal("the run ended before it was killed", err)
		}
	}
	if got, err := fit("-delay=0", "-checkpoint", path).Output(); err != nil || string(got) != string(want) {
		t.Errorf("after five kills it printed %s, %v; want %s", got, err, want)
	}
}
