"""Predicts a figure for any candidate from the noisy measurements of some: a Gaussian process.

A few hundred games say little of one candidate, but hundreds of candidates say much of each rule.
Two candidates are alike by the share of their factors on which they agree, where near numbers agree
in part. A kernel that is linear in that share is a model of main effects, and its powers add the
interactions. A last term is each candidate's own, so that one with many games is believed.

Some candidates lack a figure, such as the win rate of a player who is not in their line-up. Which
ones do is predicted in the same way.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from uno_sim.experiment.config.factors import Factor
from uno_sim.optimise.designing.objective import Floats, Measured
from uno_sim.optimise.designing.space import Candidate

# The weights of the powers 1, 2, 4 and 8, and of a candidate's own term: from additive to rugged.
_MIXTURES = (
    (0.9, 0.09, 0.01, 0.0, 0.0005),
    (0.3, 0.4, 0.25, 0.05, 0.002),
    (0.1, 0.2, 0.3, 0.4, 0.02),
)
_AMPLITUDES = (0.5, 2, 8)  # times the variance of the measurements
_LEAST_NOISE = 1e-6  # of that variance, which keeps the matrix invertible


class Surrogate:
    """Fitted to `measured`. `logged` marks the figures that are counts, whose effects multiply."""

    def __init__(
        self,
        factors: Sequence[Factor],
        tried: Sequence[Candidate],
        measured: Measured,
        logged: NDArray[np.bool_],
    ) -> None:
        self._agreement = [_agreement(factor) for factor in factors]
        self._tried, self._logged, self._shape = np.array(tried), logged, measured.value.shape[1:]
        values = np.where(logged, np.log1p(measured.value), measured.value)
        errors = np.where(logged, measured.se / (1 + measured.value), measured.se)
        terms = self._terms(self._tried)
        columns = zip(*(part.reshape(len(tried), -1).T for part in (values, errors)), strict=True)
        self._fits = [_Fit(terms, *column) for column in columns]

    def predict(self, candidates: Sequence[Candidate]) -> Measured:
        """Each figure's expected value, and how far off that may be."""
        terms = self._terms(np.array(candidates))
        found = np.array([fit.predict(terms) for fit in self._fits])
        mean, spread = (found[:, part].T.reshape(-1, *self._shape) for part in (0, 1))
        value = np.where(self._logged, np.expm1(mean), mean)
        return Measured(value, np.where(self._logged, spread * (1 + value), spread))

    def _terms(self, candidates: NDArray[np.int64]) -> Floats:
        """[term, candidate, tried candidate]."""
        factors = list(enumerate(self._agreement))
        likeness = np.hstack([agreement[candidates[:, at]] for at, agreement in factors])
        has_value = np.hstack([np.eye(len(each))[self._tried[:, at]] for at, each in factors])
        terms = np.empty((len(_MIXTURES[0]), len(candidates), len(self._tried)))
        share = np.divide(likeness @ has_value.T, len(factors), out=terms[0])
        for lower, higher in pairwise(terms[:-1]):
            np.square(lower, out=higher)
        terms[-1] = share == 1
        return terms


def _agreement(factor: Factor) -> Floats:
    """[value, value]: 1 for the same, 0 for different words or for the two ends of some numbers."""
    labels = [level.label for level in factor.levels]
    if len(labels) < 3 or any(isinstance(label, str | bool) for label in labels):
        return np.eye(len(labels))
    places = np.argsort(np.argsort(labels)) / (len(labels) - 1)
    return 1 - abs(places[:, None] - places)


class _Fit:
    """One figure in one setting, with the kernel under which its measurements are likeliest."""

    def __init__(self, terms: Floats, values: Floats, errors: Floats) -> None:
        self._known = known = np.isfinite(values)
        is_patchy = known.any() and not known.all()
        self._presence = _Fit(terms, known * 1.0, np.zeros(len(known))) if is_patchy else None
        if not known.all():
            values, terms = values[known], terms[:, known][:, :, known]
        self._mean = values.mean() if known.any() else np.nan
        if not (variance := known.any() and values.var()):
            self._weights = None
            return
        noise = np.nan_to_num(errors[known] ** 2, nan=variance) + _LEAST_NOISE * variance
        best = np.inf
        for mixture, shape in zip(_MIXTURES, np.tensordot(_MIXTURES, terms, 1), strict=True):
            for scale in np.multiply(variance, _AMPLITUDES):
                kernel = scale * shape
                kernel.flat[:: len(kernel) + 1] += noise  # its diagonal
                # It is symmetric, and LAPACK would copy it unless it went by columns.
                root = cho_factor(kernel.T, lower=True, overwrite_a=True, check_finite=False)
                pull = cho_solve(root, values - self._mean, check_finite=False)
                misfit = (values - self._mean) @ pull / 2 + np.log(root[0].diagonal()).sum()
                if misfit < best:
                    best, self._root, self._pull = misfit, root[0], pull
                    self._weights = scale * np.array(mixture)

    def predict(self, terms: Floats) -> tuple[Floats, Floats]:
        """The expected values, with NaN for a candidate that seems to lack the figure."""
        mean, spread = self._posterior(terms)
        if self._presence:
            mean[self._presence.predict(terms)[0] < 0.5] = np.nan
        return mean, spread

    def _posterior(self, terms: Floats) -> tuple[Floats, Floats]:
        if self._weights is None:
            return np.full(terms.shape[1], self._mean), np.zeros(terms.shape[1])
        alike = np.tensordot(self._weights, terms, 1).compress(self._known, axis=1)
        parts = solve_triangular(self._root, alike.T, lower=True, check_finite=False)
        explained = np.einsum("ij,ij->j", parts, parts)
        return self._mean + alike @ self._pull, np.sqrt((self._weights.sum() - explained).clip(0))
