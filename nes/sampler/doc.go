// Package sampler tunes hyperparameters: it lets any [nes.Method] choose the
// trials of a goptuna study, in one process or on many machines.
//
//	s, err := sampler.New(nes.CMAES{}, sampler.Config{Seed: 42})
//	study, err := goptuna.CreateStudy("tuning", goptuna.StudyOptionSampler(s))
//	err = study.Optimize(objective, 200)
//
// The sampler learns the parameters from finished trials, and searches the
// float, log-scaled, stepped and integer ones jointly. A [nes.Mixer], as
// [nes.CMAES] is, searches the categorical ones too. The rest, and the startup
// trials, go to an independent sampler.
//
// # Workers
//
// Workers share nothing but the study's storage, and never wait for each other.
// A trial's random numbers depend only on the seed and the trial's number. Each
// trial records the update that it was drawn from, and each update records the
// trials that it used, so any process can rebuild the distribution by replay.
// When two workers update at once the history forks, and all follow one branch.
//
// docs/tuning.md has a guide, the protocol and the stored format.
package sampler

import "errors"

// A bad setting gives an error that wraps [nes.ErrConfig].
var (
	// ErrMismatch reports a study that was begun with other settings.
	ErrMismatch = errors.New("sampler: the settings differ from the study's")
	// ErrState reports a stored state that is damaged, or from a later release.
	ErrState = errors.New("sampler: invalid stored state")
	// ErrDistribution reports a range that has no values to draw from.
	ErrDistribution = errors.New("sampler: invalid distribution")
)
