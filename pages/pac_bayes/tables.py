"""The certificates in numbers: on one data set, and over many."""

from collections.abc import Mapping, Sequence

import numpy as np

from fdiv_core.common import Array
from fdiv_core.pac_bayes import MISAPPLIED, Candidate, Experiment, Outcome
from pages.charts.case import KL
from pages.charts.panel import Kind, ResultTable, Row
from pages.charts.scales import digits_apart, number
from pages.pac_bayes.figures import candidate_line


def confidence_of(epsilon: float) -> str:
    """1 − ε, for a sentence."""
    return f"{number(100 * (1 - epsilon), 9)}%" if epsilon >= 1e-6 else f"1 − {number(epsilon)}"


def _row(candidate: Candidate, cells: Sequence[str], tip: str = "") -> Row:
    wrong = candidate.kind == MISAPPLIED
    return Row(
        [candidate.label, *cells], candidate_line(candidate), "", tip, "dim" if wrong else ""
    )


def _describe_moment(order: float, of: str, moment: float) -> str:
    power = "squared" if order == 2 else f"to the power {number(order)}"
    return f"{of}, {power}, has a mean ≤ {number(moment)}"


def _describe_assumption(outcome: Outcome) -> str:
    """Say what a certificate assumes, as a clause."""
    given = outcome.arguments
    if "raw_moment" in given:
        order, moment = given["raw_moment"]
        return _describe_moment(order, "the loss", moment)
    if "sub_gaussian" in given:
        return f"the loss is sub-Gaussian, with the scale {number(given['sub_gaussian'])}"
    if order := _gap_order(outcome):
        return _describe_moment(order, "|true − empirical risk|", given["moment"])
    limit = f"the loss is at most {number(given['loss_range'][1])}"
    return limit + ", and the empirical risk has a known variance" * ("gap_variance" in given)


def _gap_order(outcome: Outcome) -> float | None:
    """q, if this is a power's own row."""
    p = getattr(outcome.candidate.div, "p", 0)
    return p / (p - 1) if p > 1 and not outcome.candidate.kind else None


def explained(outcome: Outcome) -> str:
    """The end of a sentence, in markup, that says what a certificate takes for granted."""
    given = outcome.arguments
    if order := _gap_order(outcome):
        return (
            f"assumes only a moment of order {number(order)} of the gap <i>R</i> − <i>r</i>. It "
            "allows dependent data and negative losses, and bounds the gap on both sides."
        )
    if "raw_moment" in given:
        return (
            f"assumes a moment of order {number(given['raw_moment'][0])} of the loss itself. It "
            "needs independent losses that are never negative, and bounds <i>R</i> only from above."
        )
    kind = "sub-Gaussian" if "sub_gaussian" in given else "bounded"
    return f"assumes {'independent ' if 'n' in given else ''}{kind} losses."


def certificates(experiment: Experiment, epsilon: float, falsehoods: Sequence[str]) -> ResultTable:
    """`falsehoods` are what the wrongly applied row takes for granted."""
    rows = []
    assuming: dict[str, list[str]] = {}
    for one in experiment.outcomes:
        found = one.certificate
        spent = one.candidate.div.between(one.posterior, experiment.prior)
        digits = digits_apart([found.value, one.true_risk])
        margin = found.value - found.empirical_risk
        risks = [
            number(x, digits) for x in (found.empirical_risk, margin, found.value, one.true_risk)
        ]
        rows.append(_row(one.candidate, [*risks, number(spent)], found.reason))
        assuming.setdefault(_describe_assumption(one), []).append(one.candidate.label)
    reasons: dict[str, list[str]] = {}
    for candidate, reason in experiment.inapplicable:
        # Beside the one-sided row, a bare "KL" would seem to say that KL does not apply at all.
        name = "KL, two-sided" if (candidate.spec, candidate.kind) == (KL, "") else candidate.label
        reasons.setdefault(reason, []).append(name)
    notes = [f"Assumed for {'; '.join(names)}: {what}." for what, names in assuming.items()]
    notes += [f"Not applicable: {'; '.join(names)}. {reason}" for reason, names in reasons.items()]
    if vacuous := [one.candidate.label for one in experiment.outcomes if one.certificate.vacuous]:
        notes.append(f"Vacuous, since no loss is larger: {'; '.join(vacuous)}.")
    notes.append(
        "The app knows the distribution of Y, and works out the assumed limits from it. If you "
        "pick a row after seeing the data, multiply the chance to fail by the number of rows."
    )
    alerts = [
        f"The last row has no guarantee: it falsely assumes {' and '.join(falsehoods)}."
        for one in experiment.candidates
        if one.kind == MISAPPLIED
    ]
    columns: dict[str, Kind] = {"Kind": "name", "Empirical": "number", "Margin": "number"}
    columns |= {"Certificate": "value", "True risk": "number", "Divergence from prior": "number"}
    chance = confidence_of(epsilon)
    title = f"If the tail is no heavier than assumed, each holds with a chance ≥ {chance}"
    return ResultTable(title, columns, rows, notes, alerts, "broad")


def failures(
    slacks: Mapping[Candidate, Array], epsilon: float, falsehoods: Sequence[str]
) -> ResultTable:
    """How often each certificate fell below the true risk. The last assumes the `falsehoods`."""
    rows, alerts = [], []
    for one, row in slacks.items():
        runs, count = row.size, np.count_nonzero(row < 0)
        figures = (epsilon * runs, row.min(), np.median(row))
        rows.append(_row(one, [str(count), *(number(x) for x in figures)]))
        if one.kind == MISAPPLIED:
            verdict = "within ε here, though nothing guarantees that"
            verdict = "more often than ε allows" if count > epsilon * runs else verdict
            alerts.append(
                f"The last row falsely assumes {' and '.join(falsehoods)}. It failed in {count} of "
                f"{runs:,}: {verdict}."
            )
    columns: dict[str, Kind] = {"Certificate": "name", "Failures": "value"}
    columns |= dict.fromkeys(["ε allows", "Least slack", "Median slack"], "number")
    return ResultTable(f"In {runs:,} new data sets", columns, rows, (), alerts, "broad")
