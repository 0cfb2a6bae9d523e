"""The settings that several pages share, and the `View` that holds the value of every setting."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from typing import Any

import fdiv_core as fd
from fdiv_core import common, losses
from fdiv_core.common import Parameter, Spec, cached_property
from fdiv_core.formula import DivergenceSpec, FormulaSpec, parse_divergence
from fdiv_core.losses import LOSSES, TRANSFORMS, Transform
from fdiv_core.risk import SHARE, make_loss
from pages.charts.case import CHI2, Case, build_spec, clipped
from pages.shell.datasets import EXAMPLE, Dataset, Source, example
from pages.shell.settings import Changes, Setting, T, choice, numeric, switch


@dataclass(frozen=True)
class View:
    """What a user has chosen. One view serves every page, so a choice carries to the next."""

    values: Changes = field(default_factory=dict)  # the settings that have been given a value
    defaults: Changes = field(default_factory=dict)  # of the page that is shown
    results: dict[Any, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __getitem__(self, setting: Setting[T]) -> T:
        if setting in self.values:
            return self.values[setting]
        return self.defaults.get(setting, setting.default)

    def update(self, changes: Changes) -> "View":
        """Make the view with just these `changes`."""
        return replace(self, values=self.values | changes)

    def change(self, changes: Changes) -> "View":
        """Make the view with these `changes`, and with whatever follows from them."""
        moved = {setting for setting, value in changes.items() if self[setting] != value}
        for setting in moved:
            changes = setting.implies(self, changes[setting]) | changes
        view = self.update(changes)
        stale = [x for x in self.values if x not in changes and x.is_stale(view, moved)]
        return view.reset(*stale, *view.conflicts()).reconcile(self, changes)

    def reconcile(self, earlier: "View", given: Collection[Setting[Any]]) -> "View":
        """Apply each setting's `reconcile`, but leave the `given` settings alone."""
        changes: Changes = {}
        for setting in self.values:
            changes |= setting.reconcile(earlier, self)
        return self.update({x: value for x, value in changes.items() if x not in given})

    def reset(self, *settings: Setting[Any]) -> "View":
        """Make the view with these settings at their defaults."""
        return replace(self, values={x: v for x, v in self.values.items() if x not in settings})

    def conflicts(self) -> dict[Setting[Any], str]:
        """Find each setting whose value does not go with the others, and say why."""
        found = {}
        for setting in self.values:
            try:
                setting.check(self)
            except fd.InputError as error:
                found[setting] = str(error)
        return found

    def offers(self, setting: Setting[Any]) -> bool:
        """Whether the control of this setting is shown. A presentation leaves most out."""
        return self.keeps(setting.name) and (
            setting.presented or self[CONTROLS] is not None or not self[PRESENT]
        )

    def keeps(self, name: str) -> bool:
        """Whether a control beside the charts is shown. Only a list of controls leaves one out."""
        controls = self[CONTROLS]
        return not self[PRESENT] or controls is None or name in controls

    @property
    def div(self) -> fd.Divergence:
        """The chosen divergence."""
        return build_spec(self[DIVERGENCE])

    @property
    def outcome(self) -> fd.Loss:
        """The chosen distribution or sample, of which the loss is a function."""
        loss = self[LOSS]
        return loss.reading.loss if isinstance(loss, Dataset) else build_spec(loss)

    @property
    def step(self) -> Transform | None:
        """The function that makes the loss of an outcome, unless the loss is the outcome itself."""
        return build_spec(spec) if (spec := self[TRANSFORM]) else None

    @property
    def fitted_share(self) -> float | None:
        """The share of a sample that a fitted tail replaces, if any."""
        return self[FIT_TAIL] if self.size else None

    @property
    def unclipped(self) -> fd.Loss:
        """The chosen loss, before any clip."""
        return make_loss(self.outcome, self.step, self.fitted_share)

    @property
    def loss(self) -> fd.Loss:
        """The chosen loss."""
        level = self[CLIP]
        return self.unclipped if level is None else clipped(self.unclipped, level)

    @cached_property
    def case(self) -> Case:
        """The chosen divergence, loss and budget."""
        return Case(self.div, self.loss, self[BUDGET])

    @property
    def size(self) -> int:
        """The number of values in the loss if it is a sample, and otherwise 0."""
        loss = self[LOSS]
        return loss.reading.values.size if isinstance(loss, Dataset) else 0


def once_per_view(function: Callable[[View], T]) -> Callable[[View], T]:
    """Keep a function's result on the view, so that several charts can share it."""

    @wraps(function)
    def look_up(view: View) -> T:
        if function not in view.results:
            view.results[function] = function(view)
        return view.results[function]

    return look_up


def check_divergence(text: str) -> DivergenceSpec:
    """Parse the name of a divergence, and refuse a formula that is not convex."""
    build_spec(spec := parse_divergence(text))
    return spec


def parse_loss(text: str) -> Spec[fd.Loss] | Dataset:
    """Parse the name of a distribution, or that of the synthetic example."""
    return example() if text == EXAMPLE else losses.parse_loss(text)


def check_loss(view: View) -> object:
    """Raise `InputError` unless a loss can be made of the chosen outcome, and of any data."""
    try:
        return view.unclipped, view[DATA] and view.update({LOSS: view[DATA]}).unclipped
    except fd.ConvergenceError as error:
        raise fd.InputError(str(error).rstrip(".")) from None


def _new_case(view: View, _: object) -> Changes:
    return {PLACEMENT: "review"}


def _new_loss(view: View, _: object) -> Changes:
    return {PLACEMENT: "review", CLIP: view[CLIP]}  # so that no page's default clips a chosen loss


def _new_divergence(view: View, spec: DivergenceSpec) -> Changes:
    typed = [x for x in (view[DIVERGENCE], spec) if isinstance(x, FormulaSpec)]
    return _new_case(view, spec) | {FORMULAS[x.key]: x.text for x in typed}


def use_data(view: View, data: Dataset) -> Changes:
    """Make `data` the loss. What shaped the earlier loss goes with it, unless a link set it."""
    shaping = {x: view[x] if view[AWAITS_DATA] else None for x in SHAPING}
    return {DATA: data, LOSS: data, AWAITS_DATA: False, **shaping}


DIVERGENCE: Setting[DivergenceSpec] = Setting(
    "divergence",
    CHI2,
    check_divergence,
    "Divergence",
    "The way to measure how much the true distribution differs from your model.",
    "as on the [command line](interface.md#fdiv)",
    implies=_new_divergence,
)
LOSS: Setting[Spec[fd.Loss] | Dataset] = Setting(
    "loss",
    Spec.of(LOSSES["pareto"], alpha=3),
    parse_loss,
    "Distribution",
    "The distribution π of the outcome x. The loss h is x itself, unless a function is chosen.",
    "as on the command line; `example` for the synthetic file; or `data`, which asks for your file",
    implies=_new_loss,
)
TRANSFORM: Setting[Spec[Transform] | None] = Setting(
    "transform",
    None,
    partial(Spec.parse, "transform", TRANSFORMS),
    "Loss h of the outcome x",
    "The loss as a function of the outcome. With none, it is the outcome itself.",
    "`negated`, `distance:centre=m,power=k` or `excess:level=d`",
    implies=_new_case,
    check=check_loss,
)
FIT_TAIL: Setting[float | None] = numeric(
    replace(SHARE, name="fit_tail"),
    None,
    "Fit a tail",
    doc="For a sample: the share of its largest values that a fitted tail replaces.",
    implies=_new_case,
    check=check_loss,
)
CLIP: Setting[float | None] = numeric(
    common.CLIP,
    None,
    "Clip",
    implies=_new_case,
)
BUDGET = numeric(replace(common.BUDGET, high=1e300), 0.1, "budget", "price")
COMPARED_AT: Setting[float | None] = numeric(
    replace(common.BUDGET, name="compared_at", high=1e300),
    None,
    "",
    doc="The budget of the comparison that this case was opened from. Pages with a `match` return "
    "to it, until the budget is changed.",
    is_stale=lambda view, changed: BUDGET in changed,
)
OPENED_AT = replace(BUDGET, name="opened_at", linked=False)  # that case's own budget
LAM: Setting[float | None] = numeric(
    common.LAMBDA,
    None,
    "scale",
    "moment",
    doc="Scale of the bound. With none, it is near its best.",
)
C: Setting[float | None] = numeric(
    common.SHIFT, None, "shift", "shift", doc="Shift of the bound. With none, it is near its best."
)
FOLLOW = switch(
    "follow",
    "Go to the optimum",
    "Keeps the point on the optimum, whatever λ and c are.",
    presented=True,
)
MATCH = choice(
    "match",
    "raw",
    {"raw": "Same budget", "curvature": "Matched by curvature", "nu": "Same truth"},
    "Way to compare",
    doc="How divergences are compared. Tails and Geometry read the last way as the first.",
)
SEED = numeric(
    Parameter("seed", "seed", "The same seed draws the same data", 0, 999_999, True, whole=True),
    0,
    "Seed",
)
PRESENT = switch("present", "", "[Presentation mode](teaching.md#presenting).")
CONTROLS: Setting[tuple[str, ...] | None] = Setting(
    "controls",
    None,
    lambda text: tuple(re.findall(r"[^\s,;]+", text)),
    doc="The controls that a presentation keeps. `follow` stands for *Go to the optimum*. "
    "With none, it keeps the sliders above the charts.",
    values="names of settings, between commas or semicolons",
)

# What to do with (λ, c) once the case is solved: keep it, keep it only if it still suits the case,
# or move it to the optimum.
PLACEMENT = choice(
    "placement", "keep", dict.fromkeys(["keep", "review", "optimum"], ""), "", linked=False
)
FORMULAS = {key: Setting(f"own_{key}", "", str, linked=False) for key in "fg"}  # as last typed
DATA: Setting[Dataset | None] = Setting("data", None)  # it stays when a named law is chosen again
PENDING: Setting[Source | None] = Setting("pending", None)  # not yet read, or could not be
AWAITS_DATA = Setting("awaits_data", False)  # a link asked for a file that is not loaded
HAS_TOURED = switch("has_toured", "", linked=False)

SHAPING: tuple[Setting[Any], ...] = (TRANSFORM, FIT_TAIL, CLIP)  # from an outcome to its loss
OF_LOSS: tuple[Setting[Any], ...] = (LOSS, *SHAPING)
CASE: tuple[Setting[Any], ...] = (DIVERGENCE, *OF_LOSS, BUDGET)
EVERYWHERE: tuple[Setting[Any], ...] = (
    PRESENT,
    CONTROLS,
    PLACEMENT,
    OPENED_AT,
    HAS_TOURED,
    *FORMULAS.values(),
)
