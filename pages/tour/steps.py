"""The Tour's steps. Each has one figure and its words, and every number in them is computed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from fdiv_core.divergences import least_power
from fdiv_core.formula import DivergenceSpec
from fdiv_core.pac_bayes import Candidate, experiment
from fdiv_core.paper import split
from pages import compare, explore, pac_bayes
from pages.charts.case import CHI2, HELLINGER, KL, built, power
from pages.charts.densities import grid_for
from pages.charts.figure import Figure
from pages.charts.measures import Drawn, beside_worst_case, overlaid
from pages.charts.panel import Panel
from pages.charts.scales import Span, number
from pages.charts.theme import TRUTH, divergence_line
from pages.compare.settings import BOOST, TAIL
from pages.explore import figures, infinite
from pages.explore.scene import Scene
from pages.pac_bayes.figures import certificates
from pages.pac_bayes.settings import EPSILON, N, setup_of
from pages.shell.blocks import Page
from pages.shell.point import point_controls
from pages.shell.view import BUDGET, CLIP, DIVERGENCE, FOLLOW, LAM, MATCH, C, View

PLAIN = View()  # χ² on Pareto(3), at a budget of 0.1


class Told(NamedTuple):
    """A step's Markdown and picture, and the same state as a view of another page."""

    text: str
    picture: Figure | Panel
    view: View
    page: Page = explore.PAGE


@dataclass(frozen=True)
class Dial:
    """A step's one slider."""

    symbol: str
    label: str
    first: float
    span: Span
    whole: bool = False


@dataclass(frozen=True)
class Step:
    """`tell` takes the value of the `dial`, or with none, the scene and whether to follow."""

    title: str
    task: str
    tell: Callable[..., Told]
    dial: Dial | None = None


def _bold(value: float) -> str:
    return f"**{number(value, 4)}**"


def _reweighting(boost: float) -> Told:
    loss, parts = PLAIN.loss, split(PLAIN.loss, PLAIN[TAIL])
    grid, mean = grid_for(loss, parts.mean_under(100)), parts.mean_under(boost)
    nu = Drawn("nu", "ν", TRUTH, grid.reweighted(partial(parts.ratio, boost), mean))
    text = (
        f"A loss $h$ follows a law π, with mean {_bold(loss.mean)}. Suppose that the world really "
        f"obeys another law, ν, in which the largest {number(100 * parts.share)}% of losses "
        f"count {number(boost)} times as much.\n\nThe mean is then {_bold(mean)}. Replacing π by ν "
        "is a *change of measure*."
    )
    figure = overlaid("More weight on the tail, a larger mean", grid, [nu], "tall", means=True)
    return Told(text, figure, View({MATCH: "nu", BOOST: boost}), compare.PAGE)


def _budget(budget: float) -> Told:
    view = View({BUDGET: budget, FOLLOW: True})
    loss = view.loss
    best = view.case.best
    grid = grid_for(view.loss, view.loss.mean)
    text = (
        "An *f-divergence* measures how far ν is from π. It averages a convex penalty $f$ of the "
        r"ratio $t$ of their densities: $D_f = \mathbb{E}_\pi f(t)$. Pearson's χ² has "
        f"$f(t) = t^2 - 1$.\n\nAllow every ν within a *budget* ρ = {number(budget)}. The worst of "
        f"them, ν\\*, raises the mean from {_bold(loss.mean)} to {_bold(best.value)}, "
        "and none does more."
    )
    return Told(
        text, beside_worst_case(grid, grid.worst_case(best), divergence_line(CHI2), "tall"), view
    )


def _at_point(text: str, scene: Scene, follow: bool, charts: dict[str, Figure], seek: bool) -> Told:
    controls = point_controls(scene.case, scene.point, follow)
    *point, budget = controls.sliders
    controls = replace(controls, sliders=[*point, replace(budget, hidden=True)], seek=seek)
    panel = Panel(controls, charts, readout=scene.readout, live=scene.preview)
    return Told(text, panel, View({LAM: scene.point[0], C: scene.point[1]}))


def _young_fenchel(scene: Scene, follow: bool) -> Told:
    text = (
        "We cannot try every ν. But each convex $f$ has a *conjugate* $f^*$, with "
        r"$st \le f(t) + f^*(s)$ for all $s$ and $t$: the Young–Fenchel inequality."
        "\n\n"
        r"Put $s = \lambda(h - c)$ and average under π. That gives this bound, for *any* λ > 0 and "
        f"c, with no ν in it. Yours is {_bold(scene.readout.value)}, and the worst case is "
        f"{_bold(scene.case.best.value)}. From here on, ρ is {number(scene.case.budget)}."
    )
    return _at_point(text, scene, follow, {"slices": figures.slices(scene, "tall")}, seek=False)


def _optimising(scene: Scene, follow: bool) -> Told:
    best = scene.case.best
    text = (
        "Each point (λ, c) gives a valid bound, so take the lowest. It lies at "
        f"λ = {number(best.lam, 4)} and c = {number(best.c, 4)}.\n\nThere the bound is "
        f"{_bold(best.value)}: exactly the worst case, so nothing is lost. Your point is "
        f"{_bold(scene.readout.value - best.value)} above it."
    )
    return _at_point(text, scene, follow, {"plane": figures.plane(scene, "tall")}, seek=True)


def _heavy_tail(level: float) -> Told:
    view = View({DIVERGENCE: KL, CLIP: level, FOLLOW: True})
    kl, unclipped, chi2 = (
        x.case.best.value for x in (view, view.reset(CLIP), view.reset(DIVERGENCE))
    )
    text = (
        r"The best-known divergence is KL, with $f(t) = t \log t$. Its conjugate is an "
        "exponential, and under a power-law tail that has no mean. So its bound on this loss is "
        f"{_bold(unclipped)}.\n\nClipping the loss at M = {number(level)} only hides that. KL then "
        f"gives {_bold(kl)}, and χ² gives {_bold(chi2)}."
    )
    names: dict[DivergenceSpec, str] = {spec: built(spec).label for spec in (KL, CHI2)}
    return Told(
        text, infinite.against_clip(names, PLAIN.loss, PLAIN[BUDGET], (level, kl), "tall"), view
    )


def _steeper(p: float) -> Told:
    view = View({DIVERGENCE: power(p), FOLLOW: True})
    loss, value = view.loss, view.case.best.value
    text = (
        "A steeper $f$ charges more for moving mass into the tail, so it asks less of the tail. "
        "With $f(t) = t^p - 1$, the bound needs only a moment of order $q = p/(p - 1)$.\n\n"
        f"This loss has moments below order {number(loss.tail.index)}, so any p > "
        f"{number(least_power(loss))} will do. At p = {number(p)}, q is {number(p / (p - 1), 4)} "
        f"and the bound is {_bold(value)}."
    )
    return Told(text, infinite.against_power(loss, PLAIN[BUDGET], (p, value), "tall"), view)


def _flat(level: float) -> Told:
    view = View({DIVERGENCE: HELLINGER, CLIP: level, FOLLOW: True})
    best, grid = view.case.best, grid_for(view.loss, level)
    worst = grid.worst_case(best)
    text = (
        r"Squared Hellinger has a flat $f(t) = 1 - \sqrt{t}$: moving mass costs about the same, "
        "however unlikely its new place. So the worst case sends a fixed share to the largest loss."
        f"\n\nWith the loss clipped at M = {number(level)}, π has "
        f"{number(100 * grid.pi.masses[-1], 2)}% there "
        f"and ν\\* has {number(100 * worst.masses[-1], 3)}%. "
        f"The bound is {_bold(best.value)}, and it grows in step with M."
    )
    return Told(text, beside_worst_case(grid, worst, divergence_line(HELLINGER), "tall"), view)


def _generalising(n: float) -> Told:
    view = View({N: round(n)})
    found = experiment(
        view.loss, setup_of(view), tuple(Candidate(x, built(x)) for x in (CHI2, power(3)))
    )
    _, _, certificate, truth = next(one for one in found.outcomes if one.candidate.spec == CHI2)
    text = (
        "Now let π be a prior over predictors, ν what you learn from data, and $h$ the gap between "
        "a predictor's true risk and its risk on the data. The same inequality bounds that gap: a "
        f"*PAC-Bayes* bound.\n\nOn {view[N]:,} heavy-tailed observations, ν has an empirical risk "
        f"of {_bold(certificate.empirical_risk)}. With probability "
        f"{number(100 * (1 - view[EPSILON]))}%, χ² certifies a true risk of at most "
        f"{_bold(certificate.value)}. It is in fact {_bold(truth)}."
    )
    return Told(text, certificates(found, "low"), view, pac_bayes.PAGE)


STEPS = [
    Step(
        "Changing the measure moves the mean",
        "Raise k until the mean has doubled.",
        _reweighting,
        Dial("k", "times the weight", 4, (1, 100)),
    ),
    Step(
        "A budget limits how far",
        "Quadruple ρ. How much further does the mean move?",
        _budget,
        Dial("ρ", "budget", 0.1, (0.01, 10)),
    ),
    Step(
        "Any λ and c give a bound", "Move λ and c. Can you get below the gold line?", _young_fenchel
    ),
    Step("Optimising closes the gap", "Drag the point down the valley to the star.", _optimising),
    Step(
        "A heavy tail breaks KL",
        "Raise M, and see which curve levels off.",
        _heavy_tail,
        Dial("M", "clip level", 20, (3, 10_000)),
    ),
    Step(
        "A steeper f repairs it",
        "Lower p until the bound becomes infinite.",
        _steeper,
        Dial("p", "power", 1.8, (1.1, 4.5)),
    ),
    Step(
        "A flat f needs a bounded loss",
        "Double M, and compare the bounds.",
        _flat,
        Dial("M", "clip level", 20, (3, 1000)),
    ),
    Step(
        "From here to generalisation",
        "Raise n, and watch the complexity term shrink.",
        _generalising,
        Dial("n", "observations", 300, (10, 10_000), whole=True),
    ),
]
