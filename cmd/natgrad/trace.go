package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/natgrad/natgrad/nes"
	"gonum.org/v1/gonum/floats"
)

const traceHeader = "generation,evals,restarts,best,sigma,min_std,max_std\n"

// A trace writes a CSV row for each generation, if it has a path. Rows are not
// buffered, so that the file is never behind a checkpoint.
type trace struct {
	path string
	file *os.File
	err  error
}

func (t *trace) record(o *nes.Optimizer) (ok bool) {
	if t.path == "" {
		return true
	}
	if t.file == nil {
		t.err = t.open(o.Generation())
	}
	if t.err == nil {
		_, best := o.Best()
		std := o.StdDevs()
		_, t.err = fmt.Fprintf(t.file, "%d,%d,%d,%v,%v,%v,%v\n", o.Generation(), o.Evals(), o.Restarts(), best, o.Sigma(), floats.Min(std), floats.Max(std))
	}
	return t.err == nil
}

// open starts the file or, in a resumed search, keeps its rows from before this generation.
func (t *trace) open(generation int) (err error) {
	if generation == 1 {
		if t.file, err = os.Create(t.path); err == nil {
			_, err = t.file.WriteString(traceHeader)
		}
		return err
	}
	if t.file, err = os.OpenFile(t.path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	kept := int64(len(traceHeader))
	lines := bufio.NewReader(io.NewSectionReader(t.file, kept, 1<<62))
	for {
		line, readErr := lines.ReadString('\n')
		first, _, _ := strings.Cut(line, ",")
		if n, err := strconv.Atoi(first); readErr != nil || err != nil || n >= generation {
			break
		}
		kept += int64(len(line))
	}
	_, err = t.file.WriteString(traceHeader)
	_, seekErr := t.file.Seek(kept, io.SeekStart)
	return errors.Join(err, seekErr, t.file.Truncate(kept))
}

func (t *trace) close() error {
	if t.file == nil {
		return t.err
	}
	return errors.Join(t.err, t.file.Close())
}
