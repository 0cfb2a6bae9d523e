"""The certificates in numbers: on one data set, and over many."""

from collections.abc import Sequence

import numpy as np

from fdiv_core.common import Array
from fdiv_core.pac_bayes import MISAPPLIED, Candidate, Experiment
from pages.charts.panel import Kind, ResultTable, Row
from pages.charts.scales import number
from pages.pac_bayes.figures import candidate_line


def confidence_of(epsilon: float) -> str:
    """1 − ε, for a sentence."""
    return f"{number(100 * (1 - epsilon), 9)}%" if epsilon >= 1e-6 else f"1 − {number(epsilon)}"


def _row(candidate: Candidate, cells: Sequence[str], tip: str = "") -> Row:
    wrong = candidate.kind == MISAPPLIED
    return Row(
        [candidate.label, *cells], candidate_line(candidate), "", tip, "dim" if wrong else ""
    )


def certificates(experiment: Experiment, epsilon: float, falsehoods: Sequence[str]) -> ResultTable:
    """`falsehoods` are what the wrongly applied row takes for granted."""
    rows = []
    for one in experiment.outcomes:
        value, risk = one.certificate.value, one.certificate.empirical_risk
        cells = [number(value, 6), *(number(x, 4) for x in (risk, value - risk))]
        # With fewer digits than the certificate, the true risk could be rounded up past it.
        truth = number(one.true_risk, 4 if value > 1.001 * one.true_risk else 6)
        rows.append(_row(one.candidate, [*cells, truth, one.assumed], one.certificate.reason))
    reasons: dict[str, list[str]] = {}
    for candidate, reason in experiment.inapplicable:
        reasons.setdefault(reason, []).append(candidate.label)
    notes = [f"Not applicable: {', '.join(names)}. {reason}" for reason, names in reasons.items()]
    notes.append(
        "M and σ are taken from the true law, so those rows know more than the ones with only the "
        "range. Each holds on its own: to pick the least of k after seeing the data, use ε/k."
    )
    alert = f"The last row has no guarantee: it falsely assumes {' and '.join(falsehoods)}."
    columns: dict[str, Kind] = {"Certificate": "name", "Value": "value"}
    columns |= dict.fromkeys(["Empirical", "Complexity", "True risk", "Assumes"], "number")
    title = f"If its assumption is true, each holds with probability ≥ {confidence_of(epsilon)}"
    return ResultTable(title, columns, rows, notes, [alert] if falsehoods else [], "broad")


def failures(candidates: Sequence[Candidate], slacks: Array, epsilon: float) -> ResultTable:
    """How often each certificate fell below the true risk."""
    runs, rows, alerts = slacks.shape[1], [], []
    for one, row in zip(candidates, slacks, strict=True):
        count = np.count_nonzero(row < 0)
        figures = (epsilon * runs, row.min(), np.median(row))
        rows.append(_row(one, [str(count), *(number(x, 3) for x in figures)]))
        if one.kind == MISAPPLIED:
            verdict = "within ε here, though nothing guarantees that"
            verdict = "more often than ε allows" if count > epsilon * runs else verdict
            alerts.append(f"The wrongly applied bound failed in {count} of {runs:,}: {verdict}.")
    columns: dict[str, Kind] = {"Certificate": "name", "Failures": "value"}
    columns |= dict.fromkeys(["ε allows", "Least slack", "Median slack"], "number")
    return ResultTable(f"In {runs:,} new data sets", columns, rows, (), alerts, "broad")
