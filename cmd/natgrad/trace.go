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
	path    string
	file    *os.File
	started bool
	err     error
}

// create opens the file, and keeps any rows until it is known where the search stands.
func (t *trace) create() (err error) {
	if t.path == "" {
		return nil
	}
	if t.file, err = os.OpenFile(t.path, os.O_RDWR|os.O_CREATE, 0o666); err == nil {
		_, err = t.file.WriteString(traceHeader)
	}
	return err
}

func (t *trace) record(o *nes.Optimizer) (ok bool) {
	if t.file == nil {
		return true
	}
	if !t.started {
		t.started, t.err = true, t.dropFrom(o.Generation())
	}
	if t.err == nil {
		_, best := o.Best()
		std := o.StdDevs()
		_, t.err = fmt.Fprintf(t.file, "%d,%d,%d,%v,%v,%v,%v\n", o.Generation(), o.Evals(), o.Restarts(), best, o.Sigma(), floats.Min(std), floats.Max(std))
	}
	return t.err == nil
}

// dropFrom keeps the rows of earlier generations, which a resumed search has.
func (t *trace) dropFrom(generation int) error {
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
	_, err := t.file.Seek(kept, io.SeekStart)
	return errors.Join(err, t.file.Truncate(kept))
}

func (t *trace) close() error {
	if t.file == nil {
		return t.err
	}
	return errors.Join(t.err, t.file.Close())
}
