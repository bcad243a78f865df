// Package bbob implements the 24 noiseless functions of the Black-Box
// Optimization Benchmarking suite (Hansen, Finck, Ros and Auger, 2009), with
// the instances of the COCO platform.
//
// The functions come in five groups:
//
//	 1 to  5  separable
//	 6 to  9  low or moderate conditioning
//	10 to 14  ill-conditioned, with one optimum
//	15 to 19  many optima, and a global trend
//	20 to 24  many optima, and little or no trend
//
// An instance number fixes a function's shift, rotations and least value. Each
// function is defined everywhere, and has its minimum in [-5, 5]ⁿ. A problem
// counts as solved at a value within 1e-8 of [Problem.Optimum].
//
// Package [github.com/natgrad/natgrad/bench/quality] runs optimizers on the suite.
package bbob
