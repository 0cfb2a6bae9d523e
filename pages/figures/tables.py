"""Tables for the board (board/table.js)."""

import math
from collections.abc import Sequence
from typing import Any

import fdiv_core as fd
from fdiv_core.divergences.needs import describe_tail
from fdiv_core.paper.ranking import Ranked
from pages.analysis.scales import extra_digits
from pages.figures.style import divergence_line, number

Table = dict[str, Any]


def table(
    title: str,
    columns: dict[str, str],
    rows: list[dict[str, Any]],
    notes: Sequence[str] = (),
    size: str = "",
) -> Table:
    """`columns` gives each heading its kind: name, value (one at most), number or text."""
    heads = [{"text": text, "kind": kind} for text, kind in columns.items()]
    rows = [row | {"values": [getattr(x, "value", x) for x in row["cells"]]} for row in rows]
    return {"title": title, "columns": heads, "rows": rows, "notes": list(notes), "size": size}


def signed(value: float, digits: int = 7) -> str:
    return number(value, digits, "+∞")


def curve_uid(rank: int) -> str:
    return f"div{rank}"


def ranking(
    title: str, rows: Sequence[Ranked], loss: fd.Loss, budget_name: str = "", points: bool = True
) -> Table:
    """With a `budget_name`, each row shows its own budget, and with `points`, its λ* and c*."""
    columns = {"Divergence": "name"} | ({budget_name: "number"} if budget_name else {})
    columns |= {"Bound": "value"} | ({"λ*": "number", "c*": "number"} if points else {})
    columns |= {"Status": "text", "Needs": "text"}
    shared = extra_digits(loss) if any(row.is_finite for row in rows) else 0
    lines = []
    for rank, row in enumerate(rows):
        best = row.best
        cells = [row.div.label]
        if budget_name:
            cells.append("–" if row.budget is None else number(row.budget, 3))
        cells.append(signed(best.value, 7 + shared) if best else "?")
        if points and best and row.is_finite:
            cells += [number(best.lam, 4), number(best.c, 5 + shared)]
        elif points:
            cells += ["–", "–"]
        lines.append(
            {
                "uid": curve_uid(rank),
                "cells": [*cells, row.status, row.div.need.brief],
                "line": divergence_line(row.spec),
                "tip": row.reason,
                "dim": not row.is_finite,
            }
        )
    notes = [row.reason for row in rows if row.best is None]
    if any(row.best and row.best.value == math.inf for row in rows):
        lack = f"{loss.label} {describe_tail(loss)}, and so lacks what the infinite rows need."
        notes.insert(0, lack)
    return table(title, columns, lines, list(dict.fromkeys(notes)), "broad" * points)
