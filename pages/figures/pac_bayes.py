"""The learning problem, its certificates, and how they fare."""

import math
from collections.abc import Sequence

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array, quietly
from fdiv_core.pac_bayes.simulation import MISAPPLIED, Candidate, Experiment
from pages.analysis.scales import Warp, padded
from pages.figures import style
from pages.figures.measures import GREY
from pages.figures.style import Figure, Line, Trace, axis, curve, figure, mark, number, segment
from pages.figures.tables import Table, table

_DRAWN_POINTS = 1000
_DASHES = {
    "mcallester": "12px,4px",
    "seeger": "6px,3px",
    "catoni": "12px,3px,2px,3px",
    "begin": "3px,3px",
    MISAPPLIED: "2px,5px",
}


def candidate_line(candidate: Candidate) -> Line:
    line = style.divergence_line(candidate.spec)
    return line | {"dash": _DASHES[candidate.kind], "width": 2} if candidate.kind else line


def certificates(lesson: Experiment) -> Figure:
    outcomes = lesson.outcomes
    least = min(min(one.true_risk, one.certificate.empirical_risk) for one in outcomes)
    most = max(max(one.certificate.value, one.true_risk) for one in outcomes)
    compressed = most > 20 * least > 0  # else the small bars could not be seen
    warp = Warp(0.0, 2 * least if compressed else 50 * most or lesson.task.unit)
    right = 1.05 * float(warp.position(most))
    traces: list[Trace] = []
    notes = []
    for rank, (candidate, _, found, truth) in enumerate(outcomes):
        ends, y = warp.position(np.array([0, found.empirical_risk, found.value])), (-rank, -rank)
        colour = candidate_line(candidate)["color"]
        traces.append(
            segment(
                f"empirical{rank}",
                {"color": style.MUTED, "width": 9},
                ends[:2],
                y,
                None if rank else "empirical risk",
            )
        )
        traces.append(
            segment(
                f"complexity{rank}",
                {"color": colour, "width": 9},
                ends[1:],
                y,
                None if rank else "complexity",
            )
        )
        for uid, name, value, marker in (
            ("end", "certificate", found.value, style.POINT | {"color": colour}),
            (
                "truth",
                "true risk",
                truth,
                style.POINT | {"symbol": "diamond", "color": style.OPTIMUM, "size": 12},
            ),
        ):
            traces.append(
                mark(
                    f"{uid}{rank}",
                    name if uid == "truth" and not rank else None,
                    marker=marker,
                    x=[float(warp.position(value))],
                    y=[-rank],
                    hovertemplate=f"{candidate.label}<br>{name} = {number(value)}<extra></extra>",
                    meta={"level": value, "name": f"{candidate.label}, {name}"},
                )
            )
        notes.append(
            style.note(
                candidate.label,
                0,
                0.08 - rank,
                xref="x",
                yref="y",
                xanchor="left",
                yanchor="bottom",
            )
        )
    return figure(
        "Empirical risk + complexity, beside the true risk",
        traces,
        {"xaxis": warp},
        size="lead " + ("tall" if len(outcomes) > 6 else "low"),
        xaxis=axis(
            "risk of the best posterior" + " (compressed)" * compressed, range=[0, right or 1]
        ),
        yaxis=axis("", range=[0.5 - len(outcomes), 0.8], visible=False),
        annotations=notes,
        margin={"l": 8, "r": 12, "b": 42},
    )


def confidence_of(epsilon: float) -> str:
    return f"{number(100 * (1 - epsilon), 9)}%" if epsilon >= 1e-6 else f"1 − {number(epsilon)}"


def certificate_table(lesson: Experiment, epsilon: float, falsehood: str) -> Table:
    """`falsehood` is what the misapplied row takes for granted."""
    rows = []
    for one in lesson.outcomes:
        candidate, _, found, truth = one
        parts = found.empirical_risk, found.value - found.empirical_risk, truth
        cells = [
            candidate.label,
            number(found.value, 6),
            *(number(x, 4) for x in parts),
            one.assumed,
        ]
        looks = {"line": candidate_line(candidate), "dim": candidate.kind == MISAPPLIED}
        rows.append({"cells": cells, "tip": found.reason} | looks)
    reasons: dict[str, list[str]] = {}
    for candidate, reason in lesson.inapplicable:
        reasons.setdefault(reason, []).append(candidate.label)
    notes = [f"Not applicable: {', '.join(names)}. {reason}" for reason, names in reasons.items()]
    if any(one.candidate.kind == MISAPPLIED for one in lesson.outcomes):
        notes.insert(0, f"⚠ The last row has no guarantee: it falsely assumes {falsehood}.")
    notes.append(
        "M and σ are taken from the true law, so those rows know more than the ones with only the "
        "range. Each holds on its own: to pick the least of k after seeing the data, use ε/k."
    )
    columns = {"Certificate": "name", "Value": "value", "Empirical": "number"}
    columns |= {"Complexity": "number", "True risk": "number", "Assumes": "number"}
    title = f"If its assumption is true, each holds with probability ≥ {confidence_of(epsilon)}"
    return table(title, columns, rows, notes, "broad")


def data(lesson: Experiment) -> Figure:
    task, shown = lesson.task, lesson.data[:_DRAWN_POINTS]
    warp = Warp(float(task.grid.mean()), 3 * task.unit)
    index = np.arange(1.0, shown.size + 1)
    dots = {"mode": "markers", "marker": {"color": style.SHIFT, "size": 4}, "showlegend": False}
    low, high = warp.position(task.grid[[0, -1]])
    band = {"x": [0, shown.size + 1, shown.size + 1, 0], "y": [low, low, high, high]}
    traces = [
        style.shade("grid", "where the predictors θ lie", "var(--band-6)") | band,
        curve("data", "observation", GREY, ("i", index, None), ("y", shown, warp)) | dots,
    ]
    return figure(
        "The data" + f": the first {_DRAWN_POINTS:,}" * (lesson.data.size > shown.size),
        traces,
        {"yaxis": warp},
        size="low narrow",
        xaxis=axis("observation i", range=[0, shown.size + 1]),
        yaxis=axis("y", range=list(padded(np.r_[warp.position(shown), low, high], 0.05))),
    )


def risks(lesson: Experiment) -> Figure:
    task, theta = lesson.task, ("θ", lesson.task.grid, None)
    traces = [
        curve(
            "true",
            "true risk R",
            {"color": style.OPTIMUM, "width": 3},
            theta,
            ("R", task.true_risks, None),
        ),
        curve(
            "empirical",
            "empirical r",
            {"color": style.INK, "width": 2, "dash": "5px,3px"},
            theta,
            ("r", lesson.risks, None),
        ),
    ]
    return figure(
        "r is a noisy view of R",
        traces,
        {},
        size="low narrow",
        xaxis=axis("predictor θ", range=list(task.grid[[0, -1]])),
        yaxis=axis("risk", range=list(padded(np.r_[task.true_risks, lesson.risks]))),
    )


def posteriors(lesson: Experiment) -> Figure:
    theta = ("θ", lesson.task.grid, None)
    filled = {"fill": "tozeroy", "fillcolor": style.GRID}
    traces: list[Trace] = [
        curve("prior", "prior π", GREY, theta, ("mass", lesson.prior, None)) | filled
    ]
    traces += [
        curve(
            f"nu{rank}",
            candidate.label,
            candidate_line(candidate),
            theta,
            ("mass", found.posterior, None),
            showlegend=False,
        )
        for rank, (candidate, _, found, _) in enumerate(lesson.outcomes)
    ]
    return figure(
        "Each certificate's best posterior",
        traces,
        {},
        size="low narrow",
        xaxis=axis("predictor θ", range=list(lesson.task.grid[[0, -1]])),
        yaxis=axis(
            "probability", range=[0, 1.08 * max(float(trace["y"].max()) for trace in traces)]
        ),
    )


def complexity(
    title: str,
    across: tuple[str, str],
    x: Array,
    at: float,
    candidates: Sequence[Candidate],
    values: Array,
) -> Figure:
    positive = values[(values > 0) & (values < np.inf)]
    span = (positive.min() / 1.4, positive.max() * 1.4) if positive.size else (0.1, 1.0)
    traces = [
        curve(
            f"rule{rank}",
            one.label,
            candidate_line(one),
            (across[0], x, None),
            ("complexity", row, None),
        )
        for rank, (one, row) in enumerate(zip(candidates, values, strict=True))
    ]
    if across[0] == "n":
        guide = np.median(values[:, 0]) * np.sqrt(x[0] / x)
        traces.append(
            curve("root", "slope of 1/√n", style.MEAN_LINE, ("n", x, None), ("c/√n", guide, None))
        )
    return figure(
        title,
        [style.cursor("", at, span), *traces],
        {},
        xaxis=style.log_axis(across[1], (x[0] / 1.2, x[-1] * 1.2)),
        yaxis=style.log_axis("certificate − empirical risk", span),
    )


@quietly
def realised(div: fd.Divergence, gaps: fd.Loss, budget: float, truth: float) -> Figure:
    """Both forms at c = 0 against λ, on the gaps that this data set really has."""
    best, unit = fd.optimize(div, gaps, budget), gaps.h_max or 1.0
    wide = np.geomspace(0.01, 1e4, 60) / unit
    lam = wide[fd.bound(div, gaps, budget, wide, 0).argmin()] * np.geomspace(0.12, 25, 90)
    forms = {form: fd.bound(div, gaps, budget, lam, 0, form) for form in style.FORM_LINES}
    gold = {"color": style.OPTIMUM, "width": 2}
    traces = [
        style.level("truth", "true E<sub>ν</sub> h", style.MEAN_LINE, lam, truth, None),
        style.level("best", "best λ and c", gold, lam, best.value, None),
        *(
            curve(k, k, style.FORM_LINES[k], ("λ", lam, None), (k, y, None))
            for k, y in forms.items()
        ),
    ]
    least = float(forms["plain"].min())
    return figure(
        f"Diagnostic, not a certificate: {div.label} at h = |R − r|, c = 0",
        traces,
        {},
        size="low",
        xaxis=style.log_axis("λ", (lam[0], lam[-1])),
        yaxis=axis(
            "bound on E<sub>ν</sub> |R − r|", range=[0, 2.5 * least if least < math.inf else unit]
        ),
    )


def slack(candidates: Sequence[Candidate], slacks: Array, epsilon: float) -> Figure:
    warp = Warp(0.0, float(np.median(np.abs(slacks), axis=1).min()) or 1.0)
    shares = np.arange(1, slacks.shape[1] + 1) / slacks.shape[1]
    low, high = padded(
        np.r_[warp.position(np.quantile(slacks, [0, 0.998], axis=1)).ravel(), -0.4], 0.05
    )
    bottom = 0.7 * min(shares[0], max(epsilon, 1e-4))
    fails = {"x": [low, 0, 0, low], "y": [bottom, bottom, 1.2, 1.2]}
    traces = [
        style.shade("fails", "it fails") | fails,
        style.level("epsilon", "ε", style.MEAN_LINE, np.linspace(low, high, 30), epsilon, None),
        *(
            curve(
                f"rule{rank}",
                one.label,
                candidate_line(one),
                ("slack", np.sort(row), warp),
                ("share", shares, None),
                showlegend=False,
            )
            for rank, (one, row) in enumerate(zip(candidates, slacks, strict=True))
        ),
    ]
    return figure(
        "A valid certificate is below ε at slack 0",
        traces,
        {"xaxis": warp},
        size="lead",
        xaxis=axis("slack: certificate − true risk", range=[low, high]),
        yaxis=style.log_axis("share of experiments with less", (bottom, 1.2)),
    )


def failure_table(candidates: Sequence[Candidate], slacks: Array, epsilon: float) -> Table:
    runs = slacks.shape[1]
    rows = [
        {
            "cells": [
                one.label,
                str(np.count_nonzero(row < 0)),
                number(epsilon * runs, 3),
                *(number(x, 3) for x in (row.min(), np.median(row))),
            ],
            "line": candidate_line(one),
            "dim": one.kind == MISAPPLIED,
        }
        for one, row in zip(candidates, slacks, strict=True)
    ]
    notes = []
    for one, row in zip(candidates, slacks, strict=True):
        if one.kind == MISAPPLIED:
            failures = np.count_nonzero(row < 0)
            verdict = (
                "more often than ε allows"
                if failures > epsilon * runs
                else "within ε here, though nothing guarantees that"
            )
            notes.append(
                f"⚠ The wrongly applied bound failed in {failures} of {runs:,}: {verdict}."
            )
    columns = {"Certificate": "name", "Failures": "value", "ε allows": "number"}
    columns |= {"Least slack": "number", "Median slack": "number"}
    return table(f"In {runs:,} new data sets", columns, rows, notes, "broad")
