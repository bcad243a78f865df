"""Derive the coefficients in expm/polynomial.go.

The polynomial is the Chebyshev series of exp on [-RADIUS, RADIUS], cut at
degree 18. It is written so that five matrix products evaluate it:

    P = B1·B2 + B3,    T = (B4 + P)·P + B5,

where each B is a combination of I, X, X², X³ and X⁶. Bader, Blanes and Casas
(Mathematics 7, 1174, 2019) found this form for the Taylor series. The
equations have several real solutions; the one with the least cancellation is
printed.
"""

from typing import Any

import mpmath as mp
import numpy as np
from scipy.optimize import least_squares

RADIUS = 2.25
DEGREE = 18
STORED = (0, 1, 2, 3, 6)  # the powers at hand

Poly = list[Any]  # ascending coefficients, of float or mpf


def multiply(a: Poly, b: Poly) -> Poly:
    out = [0] * (len(a) + len(b) - 1)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            out[i + j] += x * y
    return out


def chebyshev_exp() -> Poly:
    total = [mp.mpf(0)] * (DEGREE + 1)
    for k in range(DEGREE + 1):
        weight = mp.besseli(k, RADIUS) * (2 if k else 1)
        for j, c in enumerate(np.polynomial.chebyshev.cheb2poly([0] * k + [1])):
            total[j] += weight * int(c) / mp.mpf(RADIUS) ** j
    return total


def unpack(x: Poly) -> tuple[Poly, Poly]:
    """Return P, without a constant term, and B4, from unknowns of order 1."""
    p = [0] + [x[k - 1] / 4**k for k in range(1, 10)]
    b4 = [0] * 10
    for k, value in zip(STORED, x[9:]):
        b4[k] = value / 4**k
    return p, b4


def last_product(x: Poly) -> Poly:
    p, b4 = unpack(x)
    return multiply([a + b for a, b in zip(b4, p)], p)


def mismatch(x: Poly, target: Poly) -> Poly:
    """Return the relative errors in the powers that B5 cannot supply."""
    t = last_product(x)
    return [t[k] / target[k] - 1 for k in range(DEGREE + 1) if k not in STORED]


def combinations(x: Poly, target: Poly) -> list[Poly]:
    p, b4 = unpack(x)
    b1 = [0, p[7] / p[9], p[8] / p[9], 1, 0, 0, 0]
    b2 = [0, 0, p[5], 0, 0, 0, p[9]]
    b2[1] = p[4] - b1[2] * b2[2]
    b3 = [a - b for a, b in zip(p, multiply(b1, b2))]
    b5 = [a - b for a, b in zip(target, last_product(x))]
    return [[b[k] for k in STORED] for b in (b1, b2, b3, b4, b5)]


def cancellation(rows: list[Poly]) -> float:
    """Return T(RADIUS) with every coefficient made positive."""
    b1, b2, b3, b4, b5 = (sum(abs(c) * RADIUS**k for c, k in zip(row, STORED)) for row in rows)
    p = b1 * b2 + b3
    return float((b4 + p) * p + b5)


def main() -> None:
    mp.mp.dps = 50
    target = chebyshev_exp()
    rough = [float(c) for c in target]
    rng = np.random.RandomState(0)
    fits = [
        least_squares(mismatch, rng.randn(14) * 2, args=(rough,), method="lm") for _ in range(300)
    ]
    solved = [list(fit.x) for fit in fits if fit.cost < 1e-24]
    start = min(solved, key=lambda x: cancellation(combinations(x, rough)))
    exact = mp.findroot(lambda *x: mismatch(list(x), target), start)
    rows = combinations(list(exact), target)
    for row in rows:
        print("{" + ", ".join(repr(float(c)) for c in row) + "},")
    print("// truncation error", mp.nstr(2 * mp.besseli(DEGREE + 1, RADIUS), 2))
    print("// growth", cancellation(rows) / np.exp(RADIUS))


if __name__ == "__main__":
    main()
