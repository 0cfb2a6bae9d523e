"""The tables that the browser interpolates while a control is dragged (board/preview.js)."""

import math
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array, quietly
from fdiv_core.losses.cache import cached
from fdiv_core.paper.closed_forms import rows_for
from pages.analysis.landscape import Path, Plane
from pages.analysis.scales import spread_of

_ROW_POINTS = 121


@cached
@quietly
def preview_tables(div: fd.Divergence, loss: fd.Loss, path: Path, plane: Plane) -> dict[str, Any]:
    """Bounds are stored as log(bound − floor), in which they are close to piecewise linear."""
    window = plane.window
    lowest = min(float(grid.min()) for grid in plane.base.values())
    margin = spread_of(loss)
    floor = min(loss.mean if math.isfinite(loss.mean) else lowest, lowest, path.value[0]) - margin

    def stored(values: Array) -> Array:
        return np.log(np.maximum(values - floor, margin))

    limit = div.c_limit(loss, np.array([1.0, np.inf]))
    # Under a pole the rows start at the edge, so that no cell straddles it.
    first = 0.0 if div.has_pole else window.c_span[0]
    positions = first + (window.c_span[1] - first) * np.linspace(0, 1, _ROW_POINTS)
    free_axes: dict[tuple[str, ...], tuple[Array, Array | float, Array | float]] = {
        (): (np.zeros(1), np.ones(1), 0.0),
        ("lam",): (np.log(window.lam), window.lam, 0.0),
        ("c",): (positions, 1.0, window.c_warp.value(positions)),
    }
    rows = []
    for row in rows_for(div, loss):
        table: dict[str, Any] = {"free": row.free}  # with λ and c both free, it is the plain form
        if row.free in free_axes:
            axis, lam, c = free_axes[row.free]
            values = row.value(loss.sketch(), path.budget[:, None], lam, c)
            table |= {"axis": axis, "values": stored(values)}
        rows.append(table)

    return {
        "floor": floor,
        "logLam": np.log(window.lam),
        "position": plane.position,
        "valley": window.c_warp.position(window.valley),
        "forms": {form: stored(grid) for form, grid in plane.base.items()},
        "rows": rows,
        "path": {
            "logBudget": np.log(path.budget),
            "value": stored(path.value),
            "logLam": np.log(path.lam),
            "position": window.c_warp.position(path.c),
        },
        # The bound is finite only for λ < lamLimit and c ≥ wall − slope / λ.
        "domain": {
            "lamLimit": div.lam_limit(loss),
            "wall": limit[1],
            "slope": div.slope_at_infinity if np.isfinite(limit[0]) else 0.0,
            "closed": div.finite_on_limit(loss),
        },
    }
