"""CatCMA with Margin, with the paper's separate diagonal matrix A.

Halving A at the end of a range, after a generation without success, is our addition.
"""

from typing import Any

import numpy as np
from scipy.stats import norm
from strategies import CMAES

# After the real coordinates come integers in these ranges, and then categorical variables.
RANGES = [(0, 1), (-10, 10), (-3, 3)]
CATEGORIES = [2, 5]
ALPHA = 1 - 0.73 ** (1 / (len(RANGES) + len(CATEGORIES)))


def quantile(p: float) -> Any:
    return norm.isf(np.clip(p, 1e-10, 0.5 - 1e-10))


class Mixed(CMAES):
    def start(self) -> None:
        super().start()
        self.a, self.first = np.ones(self.n), self.n - len(RANGES)
        self.pi = np.full(len(RANGES), 0.5 - 1e-10)
        self.q = [np.full(k, 1 / k) for k in CATEGORIES]
        self.delta, self.big_delta, self.gamma = 1.0, 1.0, 0.0
        self.s = np.zeros(sum(CATEGORIES) - len(CATEGORIES))

    def nearest(self, v: Any) -> Any:
        low, high = np.transpose(RANGES)
        return np.clip(np.ceil(v[..., self.first :] - 0.5), low, high)

    def sample(self) -> Any:
        super().sample()
        self.v = self.m + self.sigma * self.a * self.y
        u = self.rng.random_sample((self.size, len(self.q)))
        self.drawn = np.transpose([np.searchsorted(q.cumsum(), c) for q, c in zip(self.q, u.T)])
        return np.hstack([self.v[:, : self.first], self.nearest(self.v), self.drawn])

    def move(self, step: Any) -> None:
        self.m = self.m + self.a * step

    def update(self, order: Any, f: Any) -> None:
        best = order[: self.mu]
        d = self.nearest(self.v[best]) - self.v[best, self.first :]
        mutated = self.nearest(self.v[best]) != self.nearest(self.m)
        for j in range(len(RANGES)):
            bias = d[mutated[:, j], j].sum()
            opposed = ~mutated[:, j] & (d[:, j] * bias < 0)
            share = min(1, -bias / d[opposed, j].sum()) if opposed.any() else 0
            self.v[best, self.first + j] += d[:, j] * (mutated[:, j] + share * opposed)
        self.y = (self.v - self.m) / self.a / self.sigma
        super().update(order, f)
        for j, succeeded in enumerate(mutated.any(axis=0)):
            self.margin(j, succeeded)
        self.update_categories(self.drawn[best])

    def margin(self, j: int, succeeded: bool) -> None:
        i, k, (low, high) = self.first + j, self.nearest(self.m)[j], RANGES[j]
        s = self.sigma * np.sqrt(self.c[i, i])
        if k in (low, high):
            edge = k + (0.5 if k == low else -0.5)
            p = max(ALPHA, norm.sf(abs(self.m[i] - edge) / (s * self.a[i])))
            self.pi[j] = p if succeeded else min(p, self.pi[j])
            self.a[i] /= 1 if succeeded else 2
            self.a[i] = max(self.a[i], 0.5 / (s * quantile(ALPHA)))
            self.m[i] = edge + np.sign(k - edge) * s * self.a[i] * quantile(self.pi[j])
            return
        p = norm.sf(np.array([self.m[i] - k + 0.5, k + 0.5 - self.m[i]]) / (s * self.a[i]))
        stay, floor = 1 - p.sum(), ALPHA / 2 if succeeded else 1 - self.pi[j]
        p = np.maximum(p, ALPHA / 2)
        total = p.sum() + (stay if succeeded else max(stay, floor))
        if total - ALPHA - floor > 0:
            p += (1 - total) * (p - ALPHA / 2) / (total - ALPHA - floor)
        down, up = quantile(p)
        self.m[i] = ((k - 0.5) * up + (k + 0.5) * down) / (down + up)
        self.a[i], self.pi[j] = 1 / (s * (down + up)), p.sum()

    def update_categories(self, drawn: Any) -> None:
        grads = [self.w @ np.eye(len(q))[c] - q for q, c in zip(self.q, drawn.T)]
        g = np.concatenate(
            [
                (grad / np.sqrt(q) + np.sqrt(q) * grad[:-1].sum() / (q[-1] + np.sqrt(q[-1])))[:-1]
                for grad, q in zip(grads, self.q)
            ]
        )
        length = np.linalg.norm(g)
        for q, grad in zip(self.q, grads):
            floor = ALPHA / (len(q) - 1)
            q[:] = np.maximum(q + self.delta * grad / length, floor)
            q -= (q.sum() - 1) * (q - floor) / (q.sum() - len(q) * floor)
        self.delta = 1 / self.big_delta
        beta = min(1, self.delta / np.sqrt(len(g)))
        self.s = (1 - beta) * self.s + np.sqrt(beta * (2 - beta)) * g / length
        self.gamma = (1 - beta) ** 2 * self.gamma + beta * (2 - beta)
        self.big_delta *= np.exp(beta * (self.gamma - self.s @ self.s / 1.5))

    def stds(self) -> Any:
        return self.a * super().stds()
