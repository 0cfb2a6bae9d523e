"""The learning problem, its certificates, and how they fare."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from fdiv_core.pac_bayes import (
    EPSILONS,
    MISAPPLIED,
    ONE_SIDED,
    SIZES,
    Candidate,
    Experiment,
    Setup,
    against_epsilon,
    against_n,
)
from pages.charts.case import Case
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.parts import bar_rows, box, cursor, dot, guide, log_axis, span_axis
from pages.charts.scales import padded
from pages.charts.theme import (
    DASHED,
    FORM_LINES,
    GHOST,
    GOLD,
    GREY,
    INK,
    OPTIMUM,
    SHIFT,
    Line,
    Marker,
    divergence_line,
)

_DRAWN_POINTS = 1000
_DASHES = {
    "mcallester": "12px,4px",
    "seeger": "3px,2px",
    "catoni": "12px,3px,2px,3px",
    "begin": "3px,3px",
    ONE_SIDED: "10px,2px",
    MISAPPLIED: "2px,5px",
}


_SMALL = "shallow narrow"


def candidate_line(candidate: Candidate) -> Line:
    """The colour of its divergence, and a dash for its method."""
    line = divergence_line(candidate.spec)
    return Line(line.color, 2, _DASHES[candidate.kind]) if candidate.kind else line


def _curve(uid: str, candidate: Candidate, x: Any, y: Any) -> Trace:
    return Trace(uid, candidate.label, candidate_line(candidate), x, y, label=candidate.label)


def draw_certificates(experiment: Experiment) -> Figure | None:
    """Draw each certificate as a bar, beside the true risk of its posterior."""
    outcomes, traces = experiment.outcomes, []
    if not outcomes:
        return None
    least = min(min(one.true_risk, one.certificate.empirical_risk) for one in outcomes)
    most = max(max(one.certificate.value, one.true_risk) for one in outcomes)
    start = least / 2 if most > 40 * least > 0 else 0.0  # or else short bars could not be seen
    pointer = Marker(OPTIMUM, 13, "triangle-up")
    for k, (candidate, _, found, truth) in enumerate(outcomes):
        risk, name, is_first = found.empirical_risk, candidate.label, k == 0
        traces += [
            guide(
                f"empirical{k}", GREY.wide(9), [start, risk], -k, "empirical risk", listed=is_first
            ),
            guide(f"margin{k}", GHOST.wide(9), [risk, found.value], -k, "margin", listed=is_first),
            dot(
                f"end{k}",
                Marker(GHOST.color, 1, line=None),
                found.value,
                -k,
                f"{name}, certificate",
            ),
            dot(f"truth{k}", pointer, truth, -k - 0.2, f"{name}, true risk"),
        ]
    traces.append(Trace("key", "true risk", None, 0, np.inf, marker=pointer, is_data=False))
    across = span_axis("mean loss", [start, most])
    up, labels = bar_rows([one.candidate.label for one in outcomes], start, 0.08)
    colours = [candidate_line(one.candidate).color for one in outcomes]
    labels = [replace(label, colour=x) for label, x in zip(labels, colours, strict=True)]
    hold = all(one.certificate.value >= one.true_risk for one in outcomes)
    title = (
        "Each certificate reaches past the true risk"
        if hold
        else "A certificate falls short of the true risk"
    )
    size = f"lead {'tall' if len(outcomes) > 6 else 'low' if len(outcomes) > 3 else 'shallow'}"
    return Figure(title, across, up, traces, labels, size=size, margin={"l": 8})


def _predictor_axis(experiment: Experiment) -> Axis:
    return Axis("predictor θ", tuple(experiment.task.grid[[0, -1]]), symbol="θ")


def draw_posteriors(experiment: Experiment) -> Figure:
    """Draw the prior and the posteriors."""
    theta, shaded = experiment.task.grid, {"fill": "tozeroy"}
    traces = [
        Trace("prior", "prior", None, theta, experiment.prior, fill=GHOST.color, plotly=shaded)
    ]
    title = "Each divergence has its own posterior"
    for k, one in enumerate(experiment.outcomes):
        line, name = candidate_line(one.candidate), one.candidate.label
        dots = Marker(line.color, 4, line=None)
        traces.append(Trace(f"nu{k}", name, line, theta, one.posterior, marker=dots))
        if np.abs(one.posterior - experiment.prior).max() < 0.1 * experiment.prior.max():
            title = "One posterior finds moving too costly"
    top = 1.08 * max(trace.y.max() for trace in traces)
    axes = _predictor_axis(experiment), Axis("weight", (0, top), symbol="mass")
    return Figure(title, *axes, traces, size=_SMALL)


def draw_data(experiment: Experiment) -> Figure:
    """Draw the first observations."""
    shown = experiment.data[:_DRAWN_POINTS]
    up = span_axis("Y", shown)
    count = Axis("number of the observation", (0, shown.size + 1), symbol="i")
    places, dots = np.arange(shown.size) + 1, Marker(SHIFT, 6 if shown.size < 200 else 4, line=None)
    traces = [
        Trace("data", "observation", None, places, shown, marker=dots, listed=False),
    ]
    which = f": the first {shown.size:,}" if experiment.data.size > shown.size else ""
    return Figure(f"The data{which}", count, up, traces, size=_SMALL)


def draw_risks(experiment: Experiment) -> Figure:
    """Draw the true and the empirical risk of each predictor."""
    theta, truths, dashed = (
        experiment.task.grid,
        experiment.task.true_risks,
        Line(INK, 2, "5px,3px"),
    )
    traces = [
        Trace("true", "true risk R", GOLD.wide(3), theta, truths, label="true"),
        Trace("empirical", "empirical risk r", dashed, theta, experiment.risks, label="empirical"),
    ]
    axes = _predictor_axis(experiment), Axis("risk", padded(np.r_[truths, experiment.risks]))
    return Figure("The data give only a rough estimate", *axes, traces, size=_SMALL)


def _margins(
    title: str, across: Axis, x: Array, at: float, margins: Mapping[Candidate, Array]
) -> Figure:
    values = np.array(list(margins.values()))
    positive = values[(values > 0) & (values < np.inf)]
    up = log_axis("margin", positive if positive.size else np.ones(1), "margin", 1.4)
    curves = [_curve(f"rule{k}", one, x, y) for k, (one, y) in enumerate(margins.items())]
    return Figure(title, across, up, [cursor(at), *curves], size="low")


def draw_rate(noise: fd.Loss, setup: Setup, candidates: tuple[Candidate, ...]) -> Figure:
    """Draw each certificate minus its empirical risk, against n."""
    margins = dict(zip(candidates, against_n(noise, setup, candidates), strict=True))
    across = log_axis("observations n", SIZES, "n")
    return _margins("More data narrow the margin", across, SIZES, setup.n, margins)


def draw_price(noise: fd.Loss, setup: Setup, candidates: tuple[Candidate, ...]) -> Figure:
    """Draw the same against ε."""
    by_epsilon = against_epsilon(noise, setup, candidates)
    growth = by_epsilon[:, 0] / by_epsilon[:, -1]
    title = "A smaller ε needs a wider margin"
    if growth.max() > 3 * growth.min():
        title = f"A smaller ε costs {candidates[int(growth.argmax())].label} the most"
    across = log_axis("failure probability ε", EPSILONS, "ε")
    margins = dict(zip(candidates, by_epsilon, strict=True))
    return _margins(title, across, EPSILONS, setup.epsilon, margins)


def draw_realised(case: Case, truth: float) -> Figure:
    """Draw both forms at c = 0 against λ, on the gaps that this data set really has."""
    ball, unit = (case.div, case.loss, case.budget), case.loss.h_max or 1.0
    wide = np.geomspace(0.01, 1e4, 60) / unit
    lam = wide[fd.bound(*ball, wide, 0).argmin()] * np.geomspace(0.12, 25, 90)
    forms = [
        Trace(form, form, line, lam, fd.bound(*ball, lam, 0, form), label=f"{form} form, c = 0")
        for form, line in FORM_LINES.items()
    ]
    levels = [
        Trace("truth", "true mean gap", DASHED, ..., truth, label="true mean gap"),
        Trace("best", "best λ and c", GOLD, ..., case.best.value, label="best λ and c"),
    ]
    least = float(forms[0].y.min())
    top = 2.5 * least if least < math.inf else unit
    up = Axis("bound on the mean gap", (0, top), symbol="bound")
    title = "Diagnostic, not a certificate: every bound lies above the true mean gap"
    return Figure(title, log_axis("scale λ", lam, "λ", 1), up, levels + forms, size="low")


def draw_slack(by_candidate: Mapping[Candidate, Array], epsilon: float) -> Figure:
    """Draw how far each certificate lay above the true risk, over the experiments."""
    candidates, slacks = list(by_candidate), np.array(list(by_candidate.values()))
    shares = np.arange(1, slacks.shape[1] + 1) / slacks.shape[1]
    high = float(np.quantile(slacks, 0.9, axis=1).max())
    span = padded(np.array([slacks.min(), -0.1 * high, high]), 0.05)
    across = Axis("slack: certificate − true risk", span, symbol="slack")
    up = Axis(
        "share of experiments with less slack",
        (0.7 * min(shares[0], max(epsilon, 1e-4)), 1.2),
        "log",
        "share",
    )
    traces = [
        box("fails", "it fails", (across.spaced()[0], 0), up.span),
        Trace("epsilon", "ε", DASHED, ..., epsilon, label="ε"),
        *(_curve(f"rule{k}", one, np.sort(slacks[k]), shares) for k, one in enumerate(candidates)),
    ]
    return Figure("At most a share ε may fall in the red", across, up, traces, size="lead")
