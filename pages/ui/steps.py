"""The Tour's steps. Each builds one figure and its words; every number in them is computed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from fdiv_core.common.specs import Spec
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.divergences.needs import least_power
from fdiv_core.pac_bayes import simulation as certifying
from fdiv_core.pac_bayes.simulation import Candidate, Setup
from fdiv_core.paper.reweighting import split
from pages.analysis import remedies
from pages.analysis.measures import grid_for
from pages.analysis.scales import Span, Warp
from pages.analysis.scene import Case, Scene, optimum
from pages.figures import explore, pac_bayes, style
from pages.figures import remedies as remedy_pictures
from pages.figures.compare import TRUTH
from pages.figures.measures import side_by_side
from pages.figures.style import Figure, divergence_line, number
from pages.figures.tables import signed
from pages.ui import panels
from pages.ui.charts import Content
from pages.ui.placing import place
from pages.ui.settings import CHI2, KL, View, divergence_of, power_spec
from pages.ui.sliders import slider, sliders
from pages.ui.state import session

_PLAIN = View()
_HELLINGER = Spec.of(DIVERGENCES["hellinger"])


@dataclass(frozen=True)
class Told:
    text: str  # Markdown
    content: Content
    view: View  # the same state, on `page`
    page: str = "explore"


@dataclass(frozen=True)
class Step:
    title: str
    task: str
    tell: Callable[[float | None], Told]  # from the value of its slider, if that has been moved


def _n(value: float) -> str:
    return f"**{signed(value, 4)}**"


def _dial(dial: float | None, first: float, span: Span) -> float:
    return first if dial is None else min(max(dial, span[0]), span[1])


def _board(figure: Figure, symbol: str, label: str, value: float, span: Span) -> Content:
    controls = sliders(dial=slider(value, span, stream=True))
    controls["sliders"]["dial"] |= {"symbol": symbol, "label": label}
    figure["layout"]["meta"]["size"] = "tall"
    return {"controls": controls, "figures": {"tour": figure}}


def _marked(figure: Figure, x: float, y: float) -> Figure:
    """With the slider's point on it, and nothing to click."""
    warps = {name: Warp(**one) for name, one in figure["layout"]["meta"]["warps"].items()}
    x, y = (
        warps[name].position(at) if name in warps else at
        for name, at in (("xaxis", x), ("yaxis", y))
    )
    for trace in figure["data"]:
        trace.get("meta", {}).pop("pick", None)
    title = figure["layout"]["xaxis"]["title"]
    title["text"] = title["text"].partition(" (")[0]
    figure["data"] += [
        style.cursor("", x, figure["layout"]["yaxis"]["range"]),
        style.dot("now", x, y),
    ]
    return figure


def _reweighting(dial: float | None) -> Told:
    loss, boost = _PLAIN.law, _dial(dial, 4, span := (1, 100))
    parts = split(loss, _PLAIN.tail)
    grid, mean = grid_for(loss, parts.mean_under(span[1])), parts.mean_under(boost)
    nu = grid.reweighted(partial(parts.ratio, boost), mean)
    figure = side_by_side(grid, nu, TRUTH, "ν", "More weight on the tail, a larger mean")
    text = (
        f"A loss $h$ follows a law π, with mean {_n(loss.mean)}. Suppose that the world really "
        f"obeys another law, ν, in which the largest {number(100 * parts.share)}% of losses "
        f"count {number(boost)} times as much.\n\nThe mean is then {_n(mean)}. Replacing π by ν "
        "is a *change of measure*."
    )
    view = replace(_PLAIN, match="nu", boost=boost)
    return Told(text, _board(figure, "k", "times the weight", boost, span), view, "compare")


def _budget(dial: float | None) -> Told:
    loss, budget = _PLAIN.law, _dial(dial, _PLAIN.budget, span := (0.01, 10))
    best, grid = optimum(_PLAIN.div, loss, budget), grid_for(loss, loss.mean)
    text = (
        "An *f-divergence* measures how far ν is from π. It averages a convex penalty $f$ of the "
        r"ratio $t$ of their densities: $D_f = \mathbb{E}_\pi f(t)$. Pearson's χ² has "
        f"$f(t) = t^2 - 1$.\n\nAllow every ν within a *budget* ρ = {number(budget)}. The worst of "
        f"them, ν\\*, raises the mean from {_n(loss.mean)} to {_n(best.value)}, and none does more."
    )
    figure = side_by_side(grid, grid.worst_case(best), divergence_line(CHI2))
    view = replace(_PLAIN, budget=budget, follow=True)
    return Told(text, _board(figure, "ρ", "budget", budget, span), view)


def _on_the_plane(chart: str, seek: bool) -> tuple[Scene, Content, View]:
    case = Case(_PLAIN.div, _PLAIN.law, _PLAIN.budget)
    scene = Scene(case, "plain", *place(case))
    figure = getattr(explore, chart)(scene)
    # Only the plain form has been met so far.
    figure["data"] = [
        t for t in figure["data"] if not any(x in t["uid"] for x in ("refined", "row"))
    ]
    figure["layout"]["meta"]["size"] = "tall"
    content = {"figures": {chart: figure}, **panels.of_scene(scene, session().view.follow)}
    content["controls"]["sliders"]["budget"]["hidden"] = True
    content["controls"]["seek"] = seek
    return scene, content, replace(_PLAIN, lam=scene.lam, c=scene.c)


def _young_fenchel(_: float | None) -> Told:
    scene, content, view = _on_the_plane("slices", seek=False)
    text = (
        "We cannot try every ν. But each convex $f$ has a *conjugate* $f^*$, with "
        r"$st \le f(t) + f^*(s)$ for all $s$ and $t$: the Young–Fenchel inequality."
        "\n\n"
        r"Put $s = \lambda(h - c)$ and average under π. That gives this bound, for *any* λ > 0 and "
        f"c, with no ν in it. Yours is {_n(scene.value)}, and the worst case is "
        f"{_n(scene.case.best.value)}. From here on, ρ is {number(scene.case.budget)}."
    )
    return Told(text, content, view)


def _optimising(_: float | None) -> Told:
    scene, content, view = _on_the_plane("plane", seek=True)
    best = scene.case.best
    text = (
        "Each point (λ, c) gives a valid bound, so take the lowest. It lies at "
        f"λ = {number(best.lam, 4)} and c = {number(best.c, 4)}.\n\nThere the bound is "
        f"{_n(best.value)}: exactly the worst case, so nothing is lost. Your point is "
        f"{_n(scene.value - best.value)} above it."
    )
    return Told(text, content, view)


def _heavy_tail(dial: float | None) -> Told:
    loss, level = _PLAIN.law, _dial(dial, 20, span := (3, 10_000))
    kl, chi2 = (
        optimum(divergence_of(x), loss.clip(level), _PLAIN.budget).value for x in (KL, CHI2)
    )
    sweeps = [
        (div.label, divergence_line(spec), remedies.against_clip(div, loss, _PLAIN.budget))
        for spec, div in ((x, divergence_of(x)) for x in (KL, CHI2))
    ]
    text = (
        r"The best-known divergence is KL, with $f(t) = t \log t$. Its conjugate is an "
        "exponential, and under a power-law tail that has no mean. So its bound on this loss is "
        f"{_n(optimum(divergence_of(KL), loss, _PLAIN.budget).value)}.\n\nClipping the loss at "
        f"M = {number(level)} only hides that. KL then gives {_n(kl)}, and χ² gives {_n(chi2)}."
    )
    figure = _marked(remedy_pictures.against_clip(loss, sweeps), level, kl)
    return Told(
        text,
        _board(figure, "M", "clip level", level, span),
        replace(_PLAIN, divergence=KL, clip=level, follow=True),
    )


def _steeper(dial: float | None) -> Told:
    loss, p = _PLAIN.law, _dial(dial, 1.8, span := (1.1, 4.5))
    value = optimum(divergence_of(power_spec(p)), loss, _PLAIN.budget).value
    sweep = remedies.against_power(loss, _PLAIN.budget)
    text = (
        "A steeper $f$ charges more for moving mass into the tail, so it asks less of the tail. "
        "With $f(t) = t^p - 1$, the bound needs only a moment of order $q = p/(p - 1)$.\n\n"
        f"This loss has moments below order {number(loss.tail.index)}, so any p > "
        f"{number(least_power(loss))} will do. At p = {number(p)}, q is {number(p / (p - 1), 4)} "
        f"and the bound is {_n(value)}."
    )
    figure = _marked(
        remedy_pictures.against_power(loss, sweep, divergence_line(power_spec(3))), p, value
    )
    view = replace(_PLAIN, divergence=power_spec(p), follow=True)
    return Told(text, _board(figure, "p", "power", p, span), view)


def _flat(dial: float | None) -> Told:
    level = _dial(dial, 20, span := (3, 1000))
    loss = _PLAIN.law.clip(level)
    best, grid = optimum(divergence_of(_HELLINGER), loss, _PLAIN.budget), grid_for(loss, level)
    worst = grid.worst_case(best)
    text = (
        r"Squared Hellinger has a flat $f(t) = 1 - \sqrt{t}$: moving mass costs about the same, "
        "however unlikely its new place. So the worst case sends a fixed share to the largest loss."
        f"\n\nWith the loss clipped at M = {number(level)}, π has "
        f"{number(100 * grid.pi.masses[-1], 2)}% there "
        f"and ν\\* has {number(100 * worst.masses[-1], 3)}%. The bound is {_n(best.value)}, "
        "and it grows in step with M."
    )
    figure = side_by_side(grid, worst, divergence_line(_HELLINGER))
    view = replace(_PLAIN, divergence=_HELLINGER, clip=level, follow=True)
    return Told(text, _board(figure, "M", "clip level", level, span), view)


def _generalising(dial: float | None) -> Told:
    n = round(_dial(dial, 300, span := (10, 10_000)))
    view = replace(_PLAIN, n=n)
    setup = Setup(math.inf, n, view.epsilon, 0, view.prior_centre, view.prior_width, view.seed)
    candidates = tuple(Candidate(x, divergence_of(x)) for x in (CHI2, power_spec(3)))
    lesson = certifying.experiment(view.law, setup, candidates)
    _, _, found, truth = next(one for one in lesson.outcomes if one.candidate.spec == CHI2)
    text = (
        "Now let π be a prior over predictors, ν what you learn from data, and $h$ the gap between "
        "a predictor's true risk and its risk on the data. The same inequality bounds that gap: a "
        f"*PAC-Bayes* bound.\n\nOn {n:,} heavy-tailed observations, ν has an empirical risk of "
        f"{_n(found.empirical_risk)}. With probability {number(100 * (1 - view.epsilon))}%, χ² "
        f"certifies a true risk of at most {_n(found.value)}. It is in fact {_n(truth)}."
    )
    content = _board(pac_bayes.certificates(lesson), "n", "observations", n, span)
    content["controls"]["sliders"]["dial"]["whole"] = True
    content["figures"]["tour"]["layout"]["meta"]["size"] = "low"
    return Told(text, content, view, "pac-bayes")


STEPS = [
    Step(
        "Changing the measure moves the mean", "Raise k until the mean has doubled.", _reweighting
    ),
    Step("A budget limits how far", "Quadruple ρ. How much further does the mean move?", _budget),
    Step(
        "Any λ and c give a bound", "Move λ and c. Can you get below the gold line?", _young_fenchel
    ),
    Step("Optimising closes the gap", "Drag the point down the valley to the star.", _optimising),
    Step("A heavy tail breaks KL", "Raise M, and see which curve levels off.", _heavy_tail),
    Step("A steeper f repairs it", "Lower p until the bound becomes infinite.", _steeper),
    Step("A flat f needs a bounded loss", "Double M, and compare the bounds.", _flat),
    Step(
        "From here to generalisation",
        "Raise n, and watch the complexity term shrink.",
        _generalising,
    ),
]
