package nes

// probeLengths are the lengths of steps after so many blank generations, which
// have nothing but NaN and +Inf. Either the steps overshoot the region where the
// objective is defined, or they must find it, so short and full ones take turns.
var probeLengths = [...]float64{1, 1, 1. / 4, 1, 1. / 16, 1, 1. / 64, 1, 1. / 256, 1}

// probe counts blank generations, and sets the length of the next steps.
func (w *watch) probe(blank bool) {
	length := func() float64 { return probeLengths[w.blankRun%len(probeLengths)] }
	last := length()
	if w.blankRun++; !blank {
		// Short steps stay once they have worked twice in a row where full ones did
		// not. The first time, an outage of the objective may just have ended.
		keep := w.shortWorked
		if w.blankRun, w.shortWorked = 0, last < 1 && !keep; keep {
			return
		}
	}
	if factor := length() / last; factor != 1 && !w.frozen {
		if state, ok := w.state.(Rescaler); ok {
			state.Rescale(factor)
		}
	}
}
