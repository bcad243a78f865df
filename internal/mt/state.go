package mt

// State is what RandomState.get_state returns.
type State struct {
	Key      [words]uint32
	Pos      int // the words of Key that are spent: even, from 0 to 624
	HasGauss bool
	Gauss    float64
}

// State returns the stream's position. It does not change the values to come.
func (s *Stream) State() State {
	s.settle()
	state := State{Key: [words]uint32(s.key[:words]), Pos: 2 * (s.next - 1), HasGauss: s.hasSpare}
	if s.hasSpare {
		state.Gauss = s.spare
	}
	return state
}

// SetState moves the stream to a position.
func (s *Stream) SetState(state *State) {
	*s = Stream{set: s.set, next: 1 + state.Pos/2, hasSpare: state.HasGauss, spare: state.Gauss}
	copy(s.key[:], state.Key[:])
	s.set.Temper(s.key[:], s.uniforms[1:])
}
