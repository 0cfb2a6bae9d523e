"""A chart, described by the true values that it shows, and its translation for plotly.js.

`go.Figure` is not used, because it spends longer validating than the core spends computing. A test
validates the translation instead.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from fdiv_core.common import Array, quietly
from pages.charts.landscape import Surface
from pages.charts.scales import Scale, Span, Warp, number
from pages.charts.theme import GRID, INK, MUTED, PAPER, VEIL, Line, Marker

Plotly = Mapping[str, Any]  # further attributes, under Plotly's own names


def _add_hint(title: str, hint: str) -> str:
    return f"{title} ({hint})" if hint else title


@dataclass(frozen=True)
class Axis:
    """An axis. `symbol` names the quantity in hover and in a CSV.

    Only the axis of c may be on a `Warp`, and its `span` is then in positions.
    """

    title: str
    span: Span
    scale: Scale = "linear"
    symbol: str = ""
    offset: float = 0.0  # the ticks show each value less this
    plotly: Plotly = field(default_factory=dict)
    hint: str = ""  # what a click does, which only the app says

    def position(self, values: Any) -> Any:
        """The coordinates at which Plotly draws these values."""
        if self.scale == "log":
            return np.maximum(values, 1e-300)  # 0 then falls out of view, and breaks no line
        return self.scale.position(values) if isinstance(self.scale, Warp) else values

    def spaced(self, count: int = 2) -> Array:
        """Values at even steps from one end of the axis to the other."""
        steps = (np.geomspace if self.scale == "log" else np.linspace)(*self.span, count)
        return self.scale.value(steps) if isinstance(self.scale, Warp) else steps

    def find_share(self, value: float) -> float:
        """Find how far along the axis a value lies, from 0 to 1."""
        low, high, at = *self.span, self.position(value)
        if self.scale == "log":
            low, high, at = np.log([low, high, at])
        return float((at - low) / (high - low))

    def message(self) -> Plotly:
        """The axis as Plotly takes it."""
        is_log = self.scale == "log"
        return {
            "title": {"text": _add_hint(self.title, self.hint), "standoff": 6},
            "type": "log" if is_log else "linear",
            "range": [math.log10(end) if is_log else end for end in self.span],
            "gridcolor": GRID,
            "linecolor": MUTED,
            "showline": True,
            "zeroline": False,
            "ticks": "outside",
            "ticklen": 3,
            "tickangle": 0,
            "tickcolor": MUTED,
            "exponentformat": "power",
            "minexponent": 6,
            "separatethousands": True,
            **self.plotly,
        }


@dataclass(frozen=True)
class Trace:
    """A line, some points or a filled shape. A named one is in the legend, unless it has a label.

    `x` and `y` are true values. If one is `...`, the trace runs the whole length of that axis. If
    both are left out, the browser places the trace, and moves it during a drag.
    """

    uid: str
    name: str = ""
    line: Line | None = None
    x: Any = None
    y: Any = None
    _: KW_ONLY
    marker: Marker | None = None
    fill: str = ""
    label: str = ""  # written at the right end of the line, by js/labels.js
    listed: bool = True
    is_data: bool = True  # and so is in hover and in the CSV, which a guide line is not
    columns: Sequence[str] = ()  # the names of its values there, if not those of the axes
    axes: tuple[str, str] = ("x", "y")
    pick: Mapping[str, str] | None = None  # what a click sets; {0} and {1} stand for x and y
    plotly: Plotly = field(default_factory=dict)

    def message(self, across: Axis, up: Axis) -> Plotly:
        """The trace as Plotly takes it. `meta` is for js/chart.js and js/csv.js."""
        modes = ["lines"] * bool(self.line or self.fill) + ["markers"] * bool(self.marker)
        made: dict[str, Any] = {
            "uid": self.uid,
            "name": self.name,
            "mode": "+".join(modes) or "none",
            "xaxis": self.axes[0],
            "yaxis": self.axes[1],
            "marker": self.marker,
            "line": self.line or Line(width=0),
            "showlegend": self.listed and bool(self.name) and not self.label,
            "meta": {"pick": self.pick, "label": self.label or None},
        }
        if self.fill:
            made |= {"fill": "toself", "fillcolor": self.fill}
        values = None
        if self.x is not None:
            pairs = ((across, self.x), (up, self.y))
            values = np.broadcast_arrays(
                *(axis.spaced(40) if v is ... else np.atleast_1d(v) + 0.0 for axis, v in pairs)
            )
            made |= {"x": across.position(values[0]), "y": up.position(values[1])}
        if not self.is_data:
            return made | {"hoverinfo": "skip", **self.plotly}
        is_named = up.title or up.symbol
        if self.x is ... or not is_named or len(self.columns) == 1:  # one number says it all
            level = float(self.y if self.x is ... else self.x)
            made["meta"]["level"] = level
            hover = f"{self.name} = {number(level, 7)}"
        else:
            columns = self.columns or [axis.symbol or axis.title for axis in (across, up)]
            made["meta"]["columns"] = columns
            made["customdata"] = values and np.column_stack(values)
            lines = [f"<b>{self.name}</b>"] if self.name not in ("", columns[-1]) else []
            lines += [
                f"{name} = %{{customdata[{k}]:.{5 if name == columns[-1] else 6}~g}}"
                for k, name in enumerate(columns)
            ]
            hover = "<br>".join(lines)
        return made | {"hovertemplate": f"{hover}<extra></extra>", **self.plotly}


@dataclass(frozen=True)
class Label:
    """Text beside the value `x`, or else at the left, at a `height` from 0 to 1 in the plot."""

    text: str
    x: float | None
    height: float
    colour: str = INK
    side: str = "left"  # the side of the text that touches x
    edge: str = "top"  # and the edge that touches the height; "middle" leaves room for a dot
    background: str | None = VEIL

    def message(self, across: Axis) -> Plotly:
        """The label as one of Plotly's annotations."""
        x = 0.0
        if self.x is not None:
            x = math.log10(self.x) if across.scale == "log" else across.position(self.x)
        return {
            "text": self.text,
            "font": {"color": self.colour},
            "bgcolor": self.background,
            "x": x,
            "xanchor": self.side,
            "y": self.height,
            "yanchor": self.edge,
            "xshift": (7 if self.side == "left" else -7) if self.edge == "middle" else 0,
            "xref": "paper" if self.x is None else "x",
            "align": self.side,
            "yref": "paper",
            "showarrow": False,
        }


@dataclass(frozen=True)
class Figure:
    """One chart. `size` holds classes of js/panel.css. A drag moves the slider named `drags`."""

    title: str
    x: Axis
    y: Axis
    traces: Sequence[Trace]
    labels: Sequence[Label] = ()
    _: KW_ONLY
    size: str = ""
    hint: str = ""  # what to do with the mouse. It follows the title, but not on paper
    drags: str = ""
    opens: Mapping[str, str] | None = None  # a `page` and its settings, for a click anywhere on it
    to_scale: bool = False  # a unit is as long on one axis as on the other
    more_axes: Mapping[str, Axis] = field(default_factory=dict)  # "x2" and "y2"
    margin: Mapping[str, int] = field(default_factory=dict)
    background: str = PAPER
    surface: Surface | None = None
    steady: Sequence[str] = ()  # the axes, such as "xaxis", that keep their range during a drag

    def drop_clicks(self) -> "Figure":
        """Make a copy on which a click picks nothing, and which does not ask for one."""
        traces = [replace(trace, pick=None) for trace in self.traces]
        return replace(self, x=replace(self.x, hint=""), traces=traces)

    @quietly
    def message(self) -> Plotly:
        """The figure as plotly.js takes it. The browser writes the ticks of the warped axes."""
        axes = {"x": self.x, "y": self.y, **self.more_axes}
        named = {f"{name[0]}axis{name[1:]}": axis for name, axis in axes.items()}
        warps = {
            name: {**vars(axis.scale), "offset": axis.offset}
            for name, axis in named.items()
            if isinstance(axis.scale, Warp)
        }
        bare = {"title": self.title} | {name: axis.title for name, axis in named.items()}
        shape: dict[str, Any] = {"toScale": self.to_scale, "opens": self.opens, "bareTitles": bare}
        shape["steady"] = list(self.steady)
        layout = {
            **_LAYOUT,
            **{name: axis.message() for name, axis in named.items()},
            "title": {"text": _add_hint(self.title, self.hint), **_TITLE},
            "annotations": [label.message(self.x) for label in self.labels],
            "plot_bgcolor": self.background,
            "margin": {"l": 60, "r": 12, "b": 42, **self.margin},  # the browser works out the top
            "meta": {"warps": warps, "size": self.size, "drags": self.drags} | shape,
        }
        data = [trace.message(*(axes[name] for name in trace.axes)) for trace in self.traces]
        return {"data": data, "layout": layout}


_TITLE = {
    "x": 0,
    "xanchor": "left",
    "y": 1,
    "yanchor": "top",
    "pad": {"t": 6, "l": 2},
    "font": {"size": 15, "weight": 600},
}
_LAYOUT = {
    "font": {"color": INK, "size": 12.5, "family": "var(--font)"},
    "paper_bgcolor": PAPER,
    "legend": {
        "orientation": "h",
        "x": 0,
        "y": 1.005,
        "yanchor": "bottom",
        "itemwidth": 30,
        "bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 12},
        "tracegroupgap": 0,
        "maxheight": 2000,  # or else a long one would scroll, and hide some of its keys
    },
    "hovermode": "closest",
    "hoverlabel": {"bgcolor": PAPER, "bordercolor": MUTED, "font": {"color": INK}},
    "modebar": {"bgcolor": PAPER, "color": MUTED, "activecolor": INK},
}
