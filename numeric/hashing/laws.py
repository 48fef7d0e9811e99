"""The derived laws of the weights in numbers: exact, and in the paper's normal approximation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from math import floor, sqrt
from typing import Any, TypeVar

from scipy.special import ndtr, ndtri

from workings.derivations import InputError, Law
from workings.derivations.hashing import weights
from workings.derivations.hashing.premises import BASIS
from workings.numeric import NumericForm, Total, number, numeric_form, sum_of_copies
from workings.numeric.hashing.setting import Setting
from workings.numeric.sums.mixture import Mixture

T = TypeVar("T")

_received: dict[Any, Law] = {}


@dataclass(frozen=True)
class Normal:
    """The normal law with a total's mean and variance."""

    mean: float
    variance: float

    def sf(self, threshold: float) -> float:
        """P(total > threshold)."""
        return float(ndtr((self.mean - threshold) / sqrt(self.variance)))

    def isf(self, rate: float) -> float:
        """The threshold with that rate."""
        return self.mean - sqrt(self.variance) * float(ndtri(rate))


def _derived(law: Callable[[bool], Law], wide: bool) -> Law:
    return _received.get((law, wide)) or law(wide)


def with_laws(job: Callable[..., T]) -> Callable[..., T]:
    """The job with the usual laws of the weights, so that no worker that runs it derives them again."""
    laws = {(law, True): law(True) for law in (weights.true_weight, weights.discs_weight)}
    return partial(_receiving, laws, job)


def _receiving(laws: dict[Any, Law], job: Callable[..., T], *arguments: Any) -> T:
    _received.update(laws)
    return job(*arguments)


class Weights:
    """The laws of one point's weight, with the prior of σe normalised. They do not depend on n."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._wide = number(weights.WIDE.lhs - weights.WIDE.rhs, setting.values) > 0

    @cached_property
    def true(self) -> NumericForm:
        """The weight of a model point, perhaps occluded, in its own disc."""
        law = weights.outlier_weight if self._setting.outliers else weights.true_weight
        return numeric_form(_derived(law, self._wide), self._setting.values)

    @cached_property
    def false(self) -> NumericForm:
        """The weight of a clutter point among all the discs."""
        setting = self._setting
        if setting.occlusion:  # which hides no clutter, so one numeric form serves
            return weights_of(replace(setting, occlusion=0.0)).false
        covered = number(weights.hit_chance().formula, setting.values)
        if setting.discs * covered > 1:
            most = floor(1 / covered) + BASIS
            raise InputError(
                f"m = {setting.m} is outside the model: it takes the discs as disjoint, and "
                f"{setting.discs} of them would cover {setting.discs * covered:.1%} of the image. "
                f"With σ = {setting.sigma:g} and an image of side {setting.size:g}, "
                + (f"m is at most {most}" if most > BASIS else "even one disc is too large")
            )
        return numeric_form(_derived(weights.discs_weight, self._wide), setting.values)

    @cached_property
    def true_moments(self) -> Normal:
        """The mean and variance of `true`."""
        return _moments(self.true)

    @cached_property
    def false_moments(self) -> Normal:
        """The mean and variance of `false`."""
        return _moments(self.false)


def _moments(form: NumericForm) -> Normal:
    mean = form.expect(form.variable)
    return Normal(mean, form.expect(form.variable**2) - mean**2)


def weights_of(setting: Setting) -> Weights:
    """The laws for a setting, built once."""
    return _weights(replace(setting, n=BASIS + 1))


_weights = lru_cache(maxsize=32)(Weights)


def false_total(setting: Setting) -> Total:
    """The total weight of a false hypothesis: that of n − 3 clutter points."""
    return sum_of_copies(weights_of(setting).false, setting.others)


def true_total(setting: Setting, clutter: bool = True) -> Total:
    """The total weight of a true hypothesis. The paper leaves out the `clutter` that falls in its discs.

    The image has n points, or m if that is more: a clutter point stands in for each occluded one.
    """
    if not clutter:
        return sum_of_copies(weights_of(setting).true, setting.discs)
    false, seen = weights_of(setting).false, weights_of(replace(setting, occlusion=0.0)).true
    total = sum_of_copies(Mixture(seen, false, setting.occlusion), setting.discs)
    return total + sum_of_copies(false, setting.n - setting.m) if setting.n > setting.m else total


def false_normal(setting: Setting) -> Normal:
    """The paper's approximation to the total weight of a false hypothesis."""
    one = weights_of(setting).false_moments
    return Normal(setting.others * one.mean, setting.others * one.variance)


def true_normal(setting: Setting) -> Normal:
    """The paper's approximation to the total weight of a true hypothesis, without clutter."""
    one = weights_of(setting).true_moments
    return Normal(setting.discs * one.mean, setting.discs * one.variance)
