package nes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// A saver keeps the file Config.Checkpoint up to date during Run.
type saver struct {
	*Optimizer
	last time.Time
}

// resume adopts the file's state if that is further on. It refuses a file that
// it could not have written, so that saving never destroys one.
func (s *saver) resume() error {
	path := s.config.Checkpoint
	if path == "" {
		return nil
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s.save() // a bad path should fail now, not after the work
	}
	if err != nil {
		return fmt.Errorf("nes: reading the checkpoint: %w", err)
	}
	stored, err := s.decode(data)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case stored.origin != s.origin:
		return fmt.Errorf("%s: %w: its Seed, Mean or Sigma differs from this optimizer's", path, ErrCheckpoint)
	case stored.evals > s.evals:
		*s.Optimizer = *stored
	}
	s.last = time.Now()
	return nil
}

func (s *saver) saveIfDue() error {
	if s.config.Checkpoint == "" || time.Since(s.last) < cmp.Or(s.config.CheckpointEvery, 10*time.Second) {
		return nil
	}
	return s.save()
}

func (s *saver) save() error {
	if s.config.Checkpoint == "" {
		return nil
	}
	data, err := s.MarshalBinary()
	if err == nil {
		err = replaceFile(s.config.Checkpoint, data)
	}
	if err != nil {
		return fmt.Errorf("nes: saving the checkpoint: %w", err)
	}
	s.last = time.Now()
	return nil
}

// replaceFile leaves path with its old contents or all of the new, whenever the process dies.
func replaceFile(path string, data []byte) error {
	f, err := os.Create(path + ".tmp")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return os.Rename(f.Name(), path)
}
