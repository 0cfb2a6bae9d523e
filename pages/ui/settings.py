"""What is on screen. One `View` serves every page, so a choice carries from one to the next."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import fdiv_core as fd
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.formula.naming import DivergenceSpec
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.paper.ranking import EVERY
from fdiv_core.risk import entropic_budget
from pages.ui.datasets import Dataset


@lru_cache(128)
def built(spec: Any, clip: float | None = None) -> Any:
    """One object for each spec, so that the caches keyed on it are shared by all users."""
    return spec.build() if clip is None else built(spec, None).clip(clip)


def divergence_of(spec: DivergenceSpec) -> fd.Divergence:
    return built(spec, None)


CHI2 = Spec.of(DIVERGENCES["chi2"])
KL = Spec.of(DIVERGENCES["kl"])
_PARETO = Spec.of(LOSSES["pareto"], alpha=3)


def power_spec(p: float) -> Spec[fd.Divergence]:
    return CHI2 if p == 2 else Spec.of(DIVERGENCES["power"], p=p)


@dataclass(frozen=True)
class View:
    divergence: DivergenceSpec = CHI2
    loss: Spec[fd.Loss] | Dataset = _PARETO
    clip: float | None = None
    budget: float = 0.1
    form: str = "plain"
    lam: float | None = None
    c: float | None = None
    follow: bool = False
    # Compare
    compare: tuple[DivergenceSpec, ...] = tuple(EVERY)
    match: str = "raw"
    tail: float = 0.05
    boost: float = 4.0
    printed: bool = False
    # Tails
    assume: str = "moments"
    order: float = 2.5
    seed: int = 0
    # Duality
    t: float = 2.0
    s: float | None = None
    # Data
    data: Dataset | None = None  # it stays when a named law is chosen again
    confidence: float = 0.95
    top: float = 0.1
    level: float | None = None
    # PAC-Bayes
    cap: float | None = None
    n: int = 1000
    epsilon: float = 0.05
    repeat: float = 0.0
    prior_centre: float = 1.0
    prior_width: float = 1.5
    experiments: bool = False
    # Teaching
    step: int = 1
    dial: float | None = None
    exercise: bool = False
    present: bool = False
    controls: tuple[str, ...] | None = None  # those left in while presenting

    def offers(self, setting: str, by_default: bool = False) -> bool:
        """Whether the control of this setting is shown."""
        return not self.present or (
            by_default if self.controls is None else setting in self.controls
        )

    def changed(self, **changes: Any) -> "View":
        """With `changes`, and with what follows from them."""
        if changes.get("divergence", self.divergence) != self.divergence:
            changes = {"s": None} | changes  # slopes are on another scale under another f
        if "confidence" in changes and self.is_entropic:
            changes = {"budget": entropic_budget(changes["confidence"])} | changes
        if changes.get("step", self.step) != self.step:
            changes = {"dial": None, "lam": None, "c": None, "follow": False} | changes
        if changes.get("exercise"):
            changes = {"lam": None, "c": None, "follow": False} | changes
        changes.setdefault("experiments", False)  # they run only when asked to
        view = replace(self, **changes)
        return view if view.div.refinable else replace(view, form="plain")

    @property
    def is_entropic(self) -> bool:
        """Whether the budget is KL's for the confidence level, and so moves with it."""
        return self.divergence == KL and self.budget == entropic_budget(self.confidence)

    @property
    def size(self) -> int:
        return self.loss.reading.values.size if isinstance(self.loss, Dataset) else 0

    @property
    def div(self) -> fd.Divergence:
        return divergence_of(self.divergence)

    @property
    def unclipped(self) -> fd.Loss:
        return self._loss(None)

    @property
    def law(self) -> fd.Loss:
        return self._loss(self.clip)

    def _loss(self, clip: float | None) -> fd.Loss:
        return self.loss.loss(clip) if isinstance(self.loss, Dataset) else built(self.loss, clip)


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    settings: tuple[str, ...]  # those that its links hold
    clip: float | None = None  # until the user has chosen a loss
    own: tuple[str, ...] = ()  # shared settings that it borrows, and gives back as they were

    @property
    def linked(self) -> tuple[str, ...]:
        return (*self.settings, "present", "controls")
