"""What every loss distribution offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.parameters import CLIP
from fdiv_core.losses.cache import Cache, Subject
from fdiv_core.losses.nodes import Growth, Integrand, Nodes, Shape
from fdiv_core.losses.transforms import TRANSFORMS, Negation, Transform


@dataclass(frozen=True)
class Tail:
    """What is known exactly about the ends of a law. Finiteness is decided from this alone."""

    index: float = math.inf  # E h₊^k < ∞ exactly when k < index
    rate: float = math.inf  # E e^(λh) < ∞ exactly when λ < rate
    lower_index: float = math.inf  # E h₋^k < ∞ exactly when k < lower_index
    edge: float = 0.0  # π(h > h_max − d) behaves as d^edge; 0 means an atom at h_max
    gaussian_scale: float = math.inf  # each 1-Lipschitz function of h is sub-Gaussian with this σ


def has_moment(order: float, index: float) -> bool:
    """Whether order < index by more than rounding: p = 1.1 gives q = 10.99999999999999, not 11."""
    return order * (1 + 1e-15 * max(order, 4)) < index


class Part(NamedTuple):
    """One part of a mixture, and the log of its share, which may be too small for a float."""

    log_share: float
    loss: "Loss"


class Loss(Subject, ABC):
    """The distribution π of a loss h. Build one with `loss` or `empirical`.

    `mean`, `h_max`, `clip`, `negated`, `distance` and `excess` are public. The rest serves the
    bounds.
    """

    label: str
    h_min: float
    h_max: float
    tail: Tail
    own_cache: Cache | None = None  # for a user's data, which no shared cache may keep
    spelling = ""  # how a link names it, if it is from the catalogue
    clipped_from: "tuple[Loss, float] | None" = None  # the loss before its clip, and the level

    def clip(self, level: float) -> "Loss":
        """The distribution of min(h, level), which has an atom at `level`."""
        if isinstance(level, float) and level == math.inf:
            return self
        level = CLIP.check(level)
        if level >= self.h_max:
            return self
        unclipped = self.clipped_from[0] if self.clipped_from else self
        clipped = self._clipped(level, f"{unclipped.label} clipped at {level:g}")
        vars(clipped)["clipped_from"] = unclipped, level
        return clipped

    def negated(self) -> "Loss":
        """Make the distribution of −h. Minus its worst case is the best case of h.

        >>> from fdiv_core import loss
        >>> loss("pareto", alpha=3).negated().h_max
        -1.0
        """
        return self.transform(Negation())

    def distance(self, centre: float, power: float) -> "Loss":
        """Make the distribution of |h − centre|^power. With the power 2, it is a squared error.

        >>> from fdiv_core import loss
        >>> loss("student_t", df=4).distance(0, 2)
        <Loss: the squared error of Student t(4)>
        """
        return self.transform(TRANSFORMS["distance"]({"centre": centre, "power": power}))

    def excess(self, level: float) -> "Loss":
        """Make the distribution of (h − level)₊, which is what lies above a deductible.

        >>> from fdiv_core import empirical
        >>> empirical([20, 70, 300]).excess(50).clip(50).values
        array([ 0., 20., 50.])
        """
        return self.transform(TRANSFORMS["excess"]({"level": level}))

    @abstractmethod
    def transform(self, step: Transform) -> "Loss":
        """Make the distribution of a function of h."""

    @abstractmethod
    def _clipped(self, level: float, label: str) -> "Loss": ...

    @abstractmethod
    def move(self, loc: float, scale: float) -> "Loss":
        """Make the distribution of loc + scale · h, for a scale > 0."""

    @property
    @abstractmethod
    def mean(self) -> float:
        """E_π h. It is +∞ whenever E h₊ is, even if E h₋ is infinite too."""

    @property
    @abstractmethod
    def log_top_mass(self) -> float:
        """log π(h = h_max)."""

    @property
    @abstractmethod
    def deviation(self) -> float:
        """A finite measure of spread: E|h − mean| where that exists."""

    @property
    @abstractmethod
    def std(self) -> float:
        """The standard deviation, possibly +∞."""

    @abstractmethod
    def quantile(self, probability: float) -> float:
        """The least x with π(h ≤ x) ≥ probability."""

    @abstractmethod
    def cdf(self, x: Array) -> Array:
        """π(h ≤ x), which keeps its digits where it is small."""

    @abstractmethod
    def log_survival(self, x: Array) -> Array:
        """log π(h > x), however far out in the tail."""

    @abstractmethod
    def atoms(self) -> tuple[Array, Array]:
        """The values that have positive mass, ascending, and their masses."""

    @abstractmethod
    def mass_around(self, level: float) -> tuple[float, float]:
        """π(h < level) and π(h = level), where equal means equal up to rounding."""

    @abstractmethod
    def log_density(self, h: Array) -> Array:
        """The log density of the continuous part; −∞ where there is none."""

    @abstractmethod
    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """Independent draws."""

    @abstractmethod
    def sketch(self) -> "Loss":
        """A stand-in that is quick enough for pictures; docs/numerics.md states its error."""

    @abstractmethod
    def expect(self, integrand: Integrand, shape: Shape, combine: np.ufunc = np.add) -> Array:
        """The means that `integrand` takes, as an array of (means, rows).

        The caller has checked that they are finite. `combine` merges two parts of the distribution.
        """

    def log_expect(self, exponent: Callable[[Nodes], Array], shape: Shape) -> Array:
        """log E e^exponent, without overflow."""
        logs = self.expect(lambda nodes: [nodes.log_mean_exp(exponent(nodes))], shape, np.logaddexp)
        return np.asarray(logs[0])

    @quietly
    def upper_norm(self, order: float, level: Array) -> Array:
        """(E (h − level)₊^order)^(1/order)."""
        if not has_moment(order, self.tail.index):
            return np.full_like(level, np.inf)
        log_moment = self.log_expect(
            lambda nodes: np.where(nodes.offset > 0, order * nodes.log_offset, -np.inf),
            Shape(level, kink=np.zeros_like(level), growth=Growth(upper=order)),
        )
        return np.exp(log_moment / order)

    @property
    def title(self) -> str:
        """Its label, as the start of a sentence."""
        return self.label[:1].upper() + self.label[1:]

    @property
    def parts(self) -> "Sequence[Part]":
        """The samples and the continuous distributions that it mixes. Most losses have one."""
        return [Part(0.0, self)]

    @property
    def bounded(self) -> bool:
        """Whether h_max is finite."""
        return math.isfinite(self.h_max)

    @property
    def has_top_atom(self) -> bool:
        """Whether h equals h_max with positive probability."""
        return self.bounded and self.tail.edge == 0

    @property
    def centre(self) -> float:
        """A finite typical value: the mean if that is finite, and otherwise the median."""
        return self.mean if math.isfinite(self.mean) else self.quantile(0.5)

    @property
    def spread(self) -> float:
        """A positive length in the units of the loss, even for a constant one."""
        return self.deviation or abs(self.centre) or 1.0

    def pilot(self) -> "Loss | None":
        """A much cheaper loss whose optimum is a good place to start, if that pays."""
        return None

    def __repr__(self) -> str:
        return f"<Loss: {self.label}>"
