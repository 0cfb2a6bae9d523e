"""Several divergences on one loss, as a table."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import fdiv_core as fd
from fdiv_core.bounds import rounded_inside
from fdiv_core.divergences import describe_tail
from fdiv_core.formula import DivergenceSpec
from fdiv_core.paper import Budgeting, Ranked, rank
from pages.charts.case import build_spec, optimum
from pages.charts.panel import Kind, ResultTable, Row
from pages.charts.scales import DIGITS, Number, digits_apart, extra_digits, number
from pages.charts.theme import divergence_line


def ranked(specs: Iterable[DivergenceSpec], loss: fd.Loss, budgeting: Budgeting) -> list[Ranked]:
    """The optimum of each divergence, the tightest first."""
    return rank([(spec, build_spec(spec)) for spec in specs], loss, budgeting, optimum)


def point_texts(div: fd.Divergence, loss: fd.Loss, best: fd.Optimum, digits: int) -> list[str]:
    """λ* and c*, rounded so that the bound at the printed point is still finite."""
    texts = [Number(number(x, digits)) for x in rounded_inside(div, loss, best.lam, best.c, digits)]
    texts[0].value, texts[1].value = best.lam, best.c
    return [*texts]


def ranking_table(
    title: str,
    rows: Sequence[Ranked],
    loss: fd.Loss,
    budget_name: str,
    *,
    points: bool = True,
    first: Sequence[Row] = (),
    notes: Sequence[str] = (),
    alerts: Sequence[str] = (),
    link: Callable[[Ranked], Mapping[str, str] | None] = lambda row: None,
) -> ResultTable:
    """With a `budget_name`, each row shows its own budget, and with `points`, its λ* and c*.

    `link` gives the settings with which a row opens in Explore.
    """
    columns: dict[str, Kind] = {"Divergence": "name", budget_name: "number", "Bound": "value"}
    columns |= {"Best λ": "number", "Best c": "number"} if points else {}
    columns |= {} if loss.bounded else {"It is +∞ unless the loss has": "text"}
    columns.pop("", None)
    shared = extra_digits(loss) if any(row.is_finite for row in rows) else 0
    digits = max(digits_apart(row.best.value for row in rows if row.best), DIGITS + shared)
    lines = list(first)
    for place, row in enumerate(rows):
        best, cells = row.best, [row.div.label]
        if budget_name:
            cells.append("–" if row.budget is None else number(row.budget))
        cells.append(number(best.value, digits) if best else "?")
        if points:
            solved = best if row.is_finite else None
            cells += point_texts(row.div, loss, solved, DIGITS + shared) if solved else "––"
        cells += [] if loss.bounded else [row.div.need.brief]
        looks = divergence_line(row.spec), f"div{place}", row.reason
        opens = link(row) if best else None
        lines.append(Row(cells, *looks, "" if row.is_finite else "dim", opens=opens))
    reasons = [row.reason for row in rows if row.best is None]
    if any(row.best and row.best.value == math.inf for row in rows):
        reasons.insert(0, f"{describe_tail(loss)}, and so lacks what the infinite rows need.")
    if topped := [row.div.label for row in rows if row.status == "saturated"]:
        reasons.append(f"The budget allows the largest loss for sure under {', '.join(topped)}.")
    notes = [*dict.fromkeys(reasons), *notes]
    return ResultTable(title, columns, lines, notes, alerts, "broad" if points else "")
