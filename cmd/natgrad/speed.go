package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/natgrad/natgrad/bench"
)

// installedPython is where the documented command puts the peers.
const installedPython = ".peers/bin/python"

func benchSpeed(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	speed := bench.Speed{Python: "python3"}
	if _, err := exec.LookPath(installedPython); err == nil {
		speed.Python = installedPython
	}
	flags := newFlags("bench speed", stderr)
	backend := backendFlags(flags)
	only := flags.String("only", "", "comma-separated tables (default all): "+strings.Join(bench.Tables(), ", "))
	flags.StringVar(&speed.Python, "python", speed.Python, "interpreter that has the peers; those it lacks are left out")
	flags.IntVar(&speed.MaxSize, "max-size", 0, "skip larger sizes (default none)")
	flags.IntVar(&speed.Rounds, "rounds", 5, "turns that each contender gets; its fastest counts")
	flags.DurationVar(&speed.Turn, "turn", 20*time.Millisecond, "least length of a turn")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if speed.Backend, err = backend(); err != nil {
		return err
	}
	names := bench.Tables()
	if *only != "" {
		names = strings.Split(*only, ",")
	}
	bar := newProgress(stderr, -1, "timing")
	speed.Progress = func(row string) {
		bar.Describe(row)
		_ = bar.Add(1)
	}
	for table, err := range speed.Run(ctx, names...) {
		if err = errors.Join(err, bar.Clear()); err != nil {
			return err
		}
		if _, err := fmt.Fprintln(stdout, table); err != nil {
			return err
		}
	}
	return bar.Finish()
}
