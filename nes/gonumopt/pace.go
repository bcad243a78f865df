package gonumopt

import "math"

// gonum's default test ends a run after so many major iterations that together
// gain no more than so much.
const gonumPatience, gonumTolerance = 100, 1e-10

// A pace says which generations are major iterations.
type pace struct {
	dim    int
	level  float64 // the best value at the last gain that gonum counts
	idle   int     // major iterations since then
	waited int     // generations since the last major iteration
}

// due takes in a generation. Once half of gonum's patience is spent, the gaps
// grow, so that the other half lasts for over 300,000 generations.
func (p *pace) due(best float64, improved bool) bool {
	const growth = 1.25
	if p.level-best > gonumTolerance {
		p.level, p.idle, p.waited = best, 0, 0
		return true
	}
	gap := math.Pow(growth, float64(max(0, p.idle-gonumPatience/2)))
	if !improved { // a search needs about a generation for each variable to change course
		gap *= float64(p.dim)
	}
	if p.waited++; float64(p.waited) < gap {
		return false
	}
	p.idle, p.waited = p.idle+1, 0
	return true
}
