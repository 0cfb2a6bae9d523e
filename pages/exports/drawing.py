"""Python that draws a chart with Plotly, from its true values. It follows a page's code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from functools import cache
from typing import Any

import numpy as np

from fdiv_core.common import significant
from pages.charts.bundle import script_files
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.scales import Warp, number, rounded
from pages.exports.code import literal

_DIGITS = 7
_FOR_THE_APP = {"meta", "uid", "customdata", "hovertemplate", "hoverinfo", "text"}


@cache
def _colours() -> dict[str, str]:
    """The light theme, which comes first in the style sheet."""
    found = re.findall(
        r"(--[\w-]+): (?:var\([\w-]+, )?(#\w+|rgba\(.*\))", script_files()["panel.css"]
    )
    return {f"var({name})": colour for name, colour in reversed(found)}


def _python(value: Any) -> str:
    match value:
        case np.ndarray() | np.generic():
            return _python(value.tolist())
        case list() | tuple():
            return f"[{', '.join(map(_python, value))}]"
        case Mapping():
            return f"dict({_keywords(value)})"
        case str():
            return literal(_colours().get(value, value))
    return _python(vars(value)) if is_dataclass(value) else literal(value)


def _keywords(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={_python(x)}" for key, x in options.items() if x is not None)


def _placed(values: Any, axis: Axis, name: str) -> str:
    """A list of the values, with enough digits to place each on its axis."""
    low, high = axis.spaced(100)[[0, -1]]
    finest = axis.scale.width if isinstance(axis.scale, Warp) else high - low
    shared = max(abs(axis.scale.centre if isinstance(axis.scale, Warp) else low) / finest, 1)
    digits = min(_DIGITS + int(np.log10(shared)), 17)
    listed = _python([significant(x, digits) if np.isfinite(x) else None for x in values.tolist()])
    return f"{name}_at({listed})" if isinstance(axis.scale, Warp) else listed


def _trace(trace: Trace, axes: Mapping[str, Axis]) -> str:
    across, up = (axes[name] for name in trace.axes)
    made = {k: x for k, x in trace.message(across, up).items() if k not in _FOR_THE_APP}
    made["showlegend"] = made["showlegend"] or (bool(trace.label) and "lines" in made["mode"])
    made["name"] = trace.name or trace.label
    if made.get("type") == "heatmap":
        made = {k: x for k, x in made.items() if k not in ("mode", "line", "marker")}
    if trace.x is None:
        return f"fig.add_trace({_python(made)})"
    pairs = (trace.x, across), (trace.y, up)
    both = np.broadcast_arrays(
        *(x.spaced() if v is ... else np.atleast_1d(v) + 0.0 for v, x in pairs)
    )
    x, y = map(_placed, both, (across, up), trace.axes)
    return f"fig.add_scatter({_keywords(made | {'x': None, 'y': None})}, x={x}, y={y})"


def _axis(name: str, axis: Axis) -> Iterator[str]:
    made = {
        "title": axis.bare_title,
        **{k: axis.message()[k] for k in ("type", "range", "exponentformat")},
        **axis.plotly,
    }
    if isinstance(warp := axis.scale, Warp):
        yield f"{name}_centre, {name}_width = {_python(warp.centre)}, {_python(warp.width)}"
        yield f"def {name}_at(values):  # linear near the centre, and logarithmic beyond"
        yield f"    return np.arcsinh((np.array(values, float) - {name}_centre) / {name}_width)"
        made["title"] += " (uneven scale)"
        even = axis.spaced(7) - axis.offset
        ticks = np.array(
            [rounded(x, gap / 4) for x, gap in zip(even, np.gradient(even), strict=True)]
        )
        made["tickvals"] = warp.position(ticks + axis.offset)
        made["ticktext"] = [number(x, 12) for x in ticks]
    yield f"fig.update_layout({name[0]}axis{name[1:]}={_python(made)})"


def title_of(figure: Figure) -> str:
    """Without what it says to do with the mouse."""
    return re.sub(r"^Drag [^:.]*[:.] ([a-z](?=\w))?", lambda x: (x[1] or "").upper(), figure.title)


def can_draw(figure: Figure) -> bool:
    """A small chart that opens on another page is drawn from there."""
    return not figure.opens


def lines(name: str, figure: Figure, computed: Sequence[str] = ()) -> list[str]:
    """They leave the chart in `fig`. The `computed` lines add what only the browser would draw."""
    axes = {"x": figure.x, "y": figure.y, **figure.more_axes}
    labels = [label.message(figure.x) for label in figure.labels]
    layout: dict[str, Any] = {
        "title": title_of(figure),
        "template": "simple_white",
        "annotations": labels,
    }
    layout |= {"width": 800, "height": 560, "font": {"size": 14}}
    layout["legend"] = {"orientation": "h", "y": -0.2}
    return [
        "",
        f"# The chart {name!a}, without the marks that follow the mouse.",
        "import numpy as np",
        "import plotly.graph_objects as go",
        "",
        f"fig = go.Figure(layout={_python(layout)})",
        *(line for key, axis in axes.items() for line in _axis(key, axis)),
        *(["fig.update_yaxes(scaleanchor='x')"] if figure.to_scale else []),
        *computed,
        *(_trace(x, axes) for x in figure.traces if x.x is not None or "type" in x.plotly),
        "# fig.show() opens it. With kaleido installed, fig.write_image('figure.svg') saves it.",
    ]
