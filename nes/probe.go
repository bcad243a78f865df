package nes

// probeLengths are the lengths of steps after so many blank generations, which
// have nothing but NaN and +Inf. Either the steps overshoot the region where the
// objective is defined, or they must find it, so short and full ones take turns.
var probeLengths = [...]float64{1, 1, 1. / 4, 1, 1. / 16, 1, 1. / 64, 1, 1. / 256, 1}

func (w *watch) stepLength() float64 { return probeLengths[w.blankRun%len(probeLengths)] }

// probe follows a blank generation, and sets the length of the next steps.
func (w *watch) probe() {
	last := w.stepLength()
	w.blankRun++
	w.rescale(w.stepLength() / last)
}

// endProbing follows the first generation after blank ones. Short steps stay once
// they have worked twice in a row where full ones did not. The first time, an
// outage of the objective may just have ended.
func (w *watch) endProbing() {
	last := w.stepLength()
	w.blankRun, w.shortWorked = 0, last < 1 && !w.shortWorked
	if w.shortWorked {
		w.rescale(1 / last)
	}
}

func (w *watch) rescale(factor float64) {
	if state, ok := w.state.(Rescaler); ok && !w.frozen {
		state.Rescale(factor)
	}
}
