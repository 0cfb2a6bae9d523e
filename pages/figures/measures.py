"""π beside the worst-case ν*."""

import math

import numpy as np

from pages.analysis.measures import Measure, Measures
from pages.figures import style
from pages.figures.style import Figure, Line, Trace, axis, curve, figure, mark, number


def _atoms(uid: str, name: str, found: Measures, measure: Measure, line: Line) -> list[Trace]:
    if not measure.atoms.size:
        return []
    at, masses = found.warp.position(measure.atoms), measure.masses
    shared = {"yaxis": "y2" if found.h.size else "y", "legendgroup": uid}
    stems = mark(
        f"{uid}Stems",
        line=line | {"dash": "solid"},
        x=[x for one in at for x in (one, one, None)],
        y=[y for mass in masses for y in (0, mass, None)],
        **shared,
    )
    heads = curve(
        f"{uid}Atoms",
        f"atom of {name}",
        line,
        ("h", measure.atoms, found.warp),
        ("mass", masses, None),
        mode="markers",
        marker={"color": line["color"], "size": 5 + 1.6 * line["width"]},
        cliponaxis=False,
        **shared,
    )
    return [stems, heads]


def _density_axis(found: Measures) -> dict[str, object]:
    peak = max(float(np.quantile(m.density, 0.9, method="higher")) for m in (found.pi, found.nu))
    tallest = float(max(found.pi.density.max(), found.nu.density.max()))
    if not found.long_tailed:
        return axis("density", range=[0, 1.3 * min(tallest, 2.5 * peak) or 1])
    top = min(12 * tallest, 600 * peak) or 1.0
    least = found.pi.density[found.pi.density > 0].min(initial=top / 100)
    return style.log_axis("density", (max(least / 2, top * 1e-12), top))


def side_by_side(found: Measures, line: Line) -> Figure:
    grey = {"color": style.MUTED, "width": 2}
    traces: list[Trace] = []
    notes, shapes = [], []
    for uid, name, measure, own, side in (
        ("pi", "π", found.pi, grey, "right"),
        ("nu", "ν*", found.nu, line, "left"),
    ):
        if found.h.size:
            traces.append(
                curve(
                    uid, name, own, ("h", found.h, found.warp), ("density", measure.density, None)
                )
            )
        traces += _atoms(uid, name, found, measure, own | {"width": 6 if uid == "pi" else 2.6})
        if math.isfinite(measure.mean):
            at = float(found.warp.position(measure.mean))
            dotted = {"color": own["color"], "width": 1.2, "dash": "2px,3px"}
            shapes.append(
                {
                    "type": "line",
                    "x0": at,
                    "x1": at,
                    "y0": 0,
                    "y1": 1,
                    "yref": "paper",
                    "line": dotted,
                }
            )
            text = f"E<sub>{name}</sub> h = {number(measure.mean, found.digits)}"
            crowded = not 0.2 < (at - found.span[0]) / (found.span[1] - found.span[0]) < 0.8
            if crowded:
                side = "left" if at < sum(found.span) / 2 else "right"
            height = 1.0 if uid == "nu" else 0.925
            notes.append(
                style.note(
                    text,
                    at,
                    height,
                    xref="x",
                    xanchor=side,
                    yanchor="top",
                    font={"color": own["color"]},
                    bgcolor="var(--veil)",
                )
            )

    heaviest = max(m.masses.max(initial=0) for m in (found.pi, found.nu))
    mass_axis = axis("probability", range=[0, 1.3 * heaviest or 1])
    axes = {"yaxis": mass_axis}
    if found.h.size:
        axes = {"yaxis": _density_axis(found)}
        if found.nu.atoms.size:
            beside = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
            axes["yaxis2"] = mass_axis | beside | {"title": {"text": "mass of the atom"}}
    return figure(
        "The worst case ν* moves mass to the large losses",
        traces,
        {"xaxis": found.warp},
        xaxis=axis("loss h", range=list(found.span)),
        annotations=notes,
        shapes=shapes,
        margin={"l": 60, "r": 60 if len(axes) > 1 else 12, "b": 42},
        **axes,
    )
