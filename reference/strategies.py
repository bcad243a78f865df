"""The optimizers as their papers write them: dense, slow and plain.

Each class has sample(), which returns candidates as rows, and update(order, f),
which takes the candidates from best to worst and their values. All randomness
comes from one RandomState, drawn candidate by candidate.
"""

from typing import Any

import numpy as np
from scipy.linalg import expm
from scipy.stats import rankdata


def sym_function(a: Any, f: Any) -> Any:
    values, q = np.linalg.eigh(a)
    return (q * f(values)) @ q.T


class Strategy:
    def __init__(self, mean: Any, sigma: float, size: int, seed: int) -> None:
        self.m, self.sigma, self.size, self.n = mean.copy(), sigma, size, len(mean)
        self.rng, self.t, self.mu = np.random.RandomState(seed), 0, size // 2
        logs = np.log(np.arange(1, size + 1))
        clipped = np.maximum(0, np.log(size / 2 + 1) - logs)
        self.u = clipped / clipped.sum() - 1 / size
        self.raw = np.log((size + 1) / 2) - logs
        self.w = self.raw[: self.mu] / self.raw[: self.mu].sum()
        self.mu_w = 1 / np.sum(self.w**2)
        self.p_c, self.p_sigma = np.zeros(self.n), np.zeros(self.n)
        self.start()

    def start(self) -> None:
        raise NotImplementedError

    def sample(self) -> Any:
        raise NotImplementedError

    def update(self, order: Any, f: Any) -> None:
        raise NotImplementedError

    def stds(self) -> Any:
        raise NotImplementedError

    def normals(self, rows: int) -> Any:
        return self.rng.standard_normal((rows, self.n))

    def cum(self, p: Any, c: float, v: Any) -> Any:
        return (1 - c) * p + np.sqrt(c * (2 - c) * self.mu_w) * v

    def csa(self, whitened_step: Any) -> int:
        """Adapt sigma, by at most a factor e, and return h."""
        n, c = self.n, (self.mu_w + 2) / (self.n + self.mu_w + 5)
        damping = 1 + c + 2 * max(0, np.sqrt((self.mu_w - 1) / (n + 1)) - 1)
        chi = np.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
        self.p_sigma = self.cum(self.p_sigma, c, whitened_step)
        length = np.linalg.norm(self.p_sigma)
        self.sigma *= np.exp(min(1, c / damping * (length / chi - 1)))
        return int(length / np.sqrt(1 - (1 - c) ** (2 * (self.t + 1))) < (1.4 + 2 / (n + 1)) * chi)

    def mirrored(self, y: Any) -> Any:
        return np.stack([y, -y], axis=1).reshape(-1, self.n)[: self.size]


class XNES(Strategy):
    def start(self) -> None:
        self.b = np.eye(self.n)

    def sample(self) -> Any:
        self.z = self.normals(self.size)
        return self.m + self.sigma * self.z @ self.b.T

    def update(self, order: Any, f: Any) -> None:
        n, z, identity = self.n, self.z[order], np.eye(self.n)
        eta = 3 * (3 + np.log(n)) / (5 * n * np.sqrt(n))
        g = sum(u * (np.outer(row, row) - identity) for u, row in zip(self.u, z))
        g_sigma = np.trace(g) / n
        self.m = self.m + self.sigma * self.b @ (self.u @ z)
        self.sigma *= np.exp(eta * g_sigma / 2)
        self.b = self.b @ expm(eta * (g - g_sigma * identity) / 2)

    def stds(self) -> Any:
        return self.sigma * np.linalg.norm(self.b, axis=1)


class CMAES(Strategy):
    """C takes the textbook update. B is the factor of C that the samples use."""

    def start(self) -> None:
        n, mu_w, rest = self.n, self.mu_w, self.raw[self.mu :]
        self.b, self.c = np.eye(n), np.eye(n)
        self.c_c = (4 + mu_w / n) / (n + 4 + 2 * mu_w / n)
        self.c_1 = 2 / ((n + 1.3) ** 2 + mu_w)
        self.c_mu = min(1 - self.c_1 - 1e-8, 2 * (mu_w - 1.75 + 1 / mu_w) / ((n + 2) ** 2 + mu_w))
        nu = min(
            1 + self.c_1 / self.c_mu,
            1 + 2 * rest.sum() ** 2 / np.sum(rest**2) / (mu_w + 2),
            (1 - self.c_1 - self.c_mu) / (n * self.c_mu),
        )
        self.signed = np.r_[self.w, nu * rest / np.abs(rest).sum()]

    def sample(self) -> Any:
        self.y = self.normals(self.size) @ self.b.T
        return self.m + self.sigma * self.y

    def update(self, order: Any, f: Any) -> None:
        y, inverse = self.y[order], np.linalg.inv(self.b)
        step = self.w @ y[: self.mu]
        self.move(self.sigma * step)
        h = self.csa(inverse @ step)
        self.p_c = self.cum(self.p_c, self.c_c, h * step)
        lengths = np.sum(y * np.linalg.solve(self.c, y.T).T, axis=1)
        w = np.where(self.signed >= 0, self.signed, self.signed * self.n / lengths)
        keep = 1 + self.c_1 * (1 - h) * self.c_c * (2 - self.c_c) - self.c_1
        keep -= self.c_mu * self.signed.sum()
        self.c = keep * self.c + self.c_1 * np.outer(self.p_c, self.p_c) + self.c_mu * (y.T * w) @ y
        self.b = self.b @ sym_function(inverse @ self.c @ inverse.T, np.sqrt)

    def move(self, step: Any) -> None:
        self.m = self.m + step

    def stds(self) -> Any:
        return self.sigma * np.sqrt(np.diag(self.c))


class SNES(Strategy):
    def start(self) -> None:
        self.s = np.full(self.n, self.sigma)

    def sample(self) -> Any:
        self.z = self.normals(self.size)
        return self.m + self.s * self.z

    def update(self, order: Any, f: Any) -> None:
        z, eta = self.z[order], (3 + np.log(self.n)) / (5 * np.sqrt(self.n))
        self.m = self.m + self.s * (self.u @ z)
        self.s = self.s * np.exp(eta / 2 * (self.u @ (z**2 - 1)))

    def stds(self) -> Any:
        return self.s


class SepCMA(Strategy):
    def start(self) -> None:
        self.c = np.ones(self.n)

    def sample(self) -> Any:
        self.y = np.sqrt(self.c) * self.normals(self.size)
        return self.m + self.sigma * self.y

    def update(self, order: Any, f: Any) -> None:
        n, mu_w, y = self.n, self.mu_w, self.y[order[: self.mu]]
        c_1 = 1 / (n + 2 * np.sqrt(n) + mu_w / n)
        c_mu = min(1 - c_1, (mu_w + 1 / mu_w - 7 / 4) / (n + 4 * np.sqrt(n) + mu_w / 2))
        c_c = (1 + 1 / n + mu_w / n) / (np.sqrt(n) + 1 / n + 2 * mu_w / n)
        step = self.w @ y
        self.m = self.m + self.sigma * step
        h = self.csa(step / np.sqrt(self.c))
        self.p_c = self.cum(self.p_c, c_c, h * step)
        keep = 1 + c_1 * (1 - h) * c_c * (2 - c_c) - c_1 - c_mu
        self.c = keep * self.c + c_1 * self.p_c**2 + c_mu * (self.w @ y**2)

    def stds(self) -> Any:
        return self.sigma * np.sqrt(self.c)


class OpenAIES(Strategy):
    def start(self) -> None:
        self.a, self.b = np.zeros(self.n), np.zeros(self.n)

    def sample(self) -> Any:
        self.z = self.mirrored(self.normals((self.size + 1) // 2))
        return self.m + self.sigma * self.z

    def update(self, order: Any, f: Any) -> None:
        g, k = -np.linspace(0.5, -0.5, self.size) @ self.z[order] / self.size, self.t + 1
        self.a, self.b = 0.9 * self.a + 0.1 * g, 0.999 * self.b + 0.001 * g**2
        alpha = 0.3 * self.sigma * np.sqrt(1 - 0.999**k) / (1 - 0.9**k)
        self.m = self.m - alpha * self.a / (np.sqrt(self.b) + 1e-8)
        self.sigma *= 1 - 1 / (self.n + 100)

    def stds(self) -> Any:
        return np.full(self.n, self.sigma)


class VkDCMA(Strategy):
    """With a fixed number of directions. It projects the dense update."""

    k = 2

    def start(self) -> None:
        self.d, self.inner = np.ones(self.n), np.eye(self.n)  # C = D·inner·D
        self.delta, self.tpa = np.zeros(self.n), 0.0

    def sample(self) -> Any:
        z = self.normals(self.size)
        self.y = self.d * (z @ sym_function(self.inner, np.sqrt))
        if self.t > 0:
            e = self.delta / self.d
            length = np.sqrt(e @ np.linalg.solve(self.inner, e))
            self.y[:2] = np.outer([1, -1], np.linalg.norm(z[0]) * self.delta / length)
        return self.m + self.sigma * self.y

    def update(self, order: Any, f: Any) -> None:
        n, k, mu_w, y = self.n, self.k, self.mu_w, self.y[order[: self.mu]]
        c_1 = 2 / (n * (k + 2) + 2 * (k + 2) + mu_w)
        c_mu = min(1 - c_1, 2 * (mu_w - 2 + 1 / mu_w) / (n * (k + 1) + 4 * (k + 2) + mu_w))
        c_c, rank = np.sqrt(c_1), np.argsort(order)
        self.delta = self.w @ y
        self.m = self.m + self.sigma * self.delta
        if self.t > 0:
            self.tpa = 0.7 * self.tpa + 0.3 * (rank[1] - rank[0]) / (self.size - 1)
            self.sigma *= np.exp(self.tpa / (4 - 3 / n))
        h = int(self.tpa < 0.5)
        self.p_c = self.cum(self.p_c, c_c, h * self.delta)

        e, p = y / self.d, self.p_c / self.d
        keep = abs(1 - c_1 - c_mu + (1 - h) * c_1 * c_c * (2 - c_c))
        full = keep * self.inner + c_mu * (e.T * self.w) @ e + c_1 * np.outer(p, p)
        values, v = np.linalg.eigh(full)
        self.inner = np.eye(n) + (v[:, -k:] * (values[-k:] / values[:-k].mean() - 1)) @ v[:, -k:].T
        self.d = self.d * np.sqrt(np.diag(full) / np.diag(self.inner))
        rho = np.exp((2 * np.log(self.d).sum() + np.linalg.slogdet(self.inner)[1]) / (2 * n))
        self.d, self.p_c, self.delta = self.d / rho, self.p_c / rho, self.delta / rho
        self.sigma *= rho

    def stds(self) -> Any:
        return self.sigma * self.d * np.sqrt(np.diag(self.inner))


class LMCMA(Strategy):
    """The factor A is dense here, and rebuilt from the saved paths."""

    def start(self) -> None:
        self.c_1, self.success = 1 / (10 * np.log(self.n + 1)), 0.0
        self.saved: list[tuple[int, Any]] = []
        self.previous: Any = None

    def factor(self, newest: int) -> Any:
        a = np.sqrt(1 - self.c_1)
        whole, part = np.eye(self.n), np.eye(self.n)
        for j, (_, p) in enumerate(self.saved):
            v = np.linalg.solve(whole, p)
            r = np.sqrt(1 + self.c_1 * (v @ v) / (1 - self.c_1))
            term = a * (r - 1) / (v @ v) * np.outer(p, v)
            whole = a * whole + term
            if j >= len(self.saved) - newest:
                part = a * part + term
        return part

    def sample(self) -> Any:
        pairs, j = (self.size + 1) // 2, np.arange(self.n)
        words = (self.rng.random_sample((pairs, (self.n + 31) // 32)) * 2**32).astype(np.int64)
        z = 1 - 2 * (words[:, j // 32] >> j % 32 & 1)
        reach = np.abs(self.rng.standard_normal(pairs)) * np.r_[40, np.full(pairs - 1, 4)]
        self.y = self.mirrored(np.array([self.factor(np.ceil(r)) @ s for r, s in zip(reach, z)]))
        return self.m + self.sigma * self.y

    def update(self, order: Any, f: Any) -> None:
        n, step = self.n, self.w @ self.y[order[: self.mu]]
        self.m = self.m + self.sigma * step
        self.p_c = self.cum(self.p_c, 0.5 / np.sqrt(n), step)
        if self.t % max(1, int(np.log(n))) == 0:
            if len(self.saved) == 4 + int(3 * np.log(n)):
                gaps = np.diff([stamp for stamp, _ in self.saved])
                del self.saved[gaps.argmin() + 1 if gaps.min() < n else 0]
            self.saved.append((self.t, self.p_c))
        if self.previous is not None:
            before, now = rankdata(np.r_[self.previous, f]).reshape(2, -1).sum(axis=1)
            self.success = 0.7 * self.success + 0.3 * ((before - now) / self.size**2 - 0.3)
            self.sigma *= np.exp(self.success)
        self.previous = f

    def stds(self) -> Any:
        return self.sigma * np.linalg.norm(self.factor(len(self.saved)), axis=1)
