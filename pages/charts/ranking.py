"""Several divergences on one loss, as a table."""

import math
from collections.abc import Iterable, Sequence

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
) -> ResultTable:
    """With a `budget_name`, each row shows its own budget, and with `points`, its λ* and c*."""
    columns: dict[str, Kind] = {"Divergence": "name", budget_name: "number", "Bound": "value"}
    columns |= {"λ*": "number", "c*": "number"} if points else {}
    columns |= {"Status": "text", "Needs": "text"}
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
        cells += [row.status, row.div.need.brief]
        line, uid = divergence_line(row.spec), f"div{place}"
        lines.append(Row(cells, line, uid, row.reason, "" if row.is_finite else "dim"))
    reasons = [row.reason for row in rows if row.best is None]
    if any(row.best and row.best.value == math.inf for row in rows):
        lack = f"{describe_tail(loss)}, and so lacks what the infinite rows need."
        reasons.insert(0, lack)
    notes = [*dict.fromkeys(reasons), *notes]
    return ResultTable(title, columns, lines, notes, alerts, "broad" if points else "")
