"""A panel is what one chart component shows: a read-out, sliders, charts and tables.

js/panel.js receives these classes, with the names of their fields in camelCase.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from fdiv_core.common import Array
from pages.charts.figure import Figure
from pages.charts.scales import Scale, Span
from pages.charts.theme import Line

Tone = Literal["", "shift", "moment", "price", "plain", "refined", "extended"]  # a colour


@dataclass(frozen=True)
class Slider:
    """A slider and its box. On a `Warp`, `span` is in positions."""

    name: str
    symbol: str
    label: str
    tone: Tone
    value: float
    span: Span
    scale: Scale = "log"
    stream: bool = False  # Python answers during the drag; otherwise the panel's `live` previews it
    whole: bool = False
    snap: float | None = None  # a value that a drag lands on exactly when it comes near
    hidden: bool = False
    also: Mapping[str, str] = field(default_factory=dict)  # settings that a move sends along

    @property
    def setting(self) -> str:
        """The name of its setting. A slider named loss.alpha moves one parameter of the loss."""
        return self.name.partition(".")[0]


@dataclass(frozen=True)
class Action:
    """A button beside the sliders, with the settings that it changes, as a link spells them."""

    label: str
    changes: Mapping[str, str]


@dataclass(frozen=True)
class Controls:
    """With `seek`, it has "Go to the optimum", and the switch `follow` unless that is None."""

    sliders: Sequence[Slider]
    action: Action | None = None
    seek: bool = False
    follow: bool | None = False
    handles: Sequence[str] = ()  # settings that are dragged on a chart, and have no slider

    def keep_only(self, keeps: Callable[[str], bool]) -> "Controls":
        """Hide the controls of the settings that a teacher has left out."""
        sliders = [x if keeps(x.setting) else replace(x, hidden=True) for x in self.sliders]
        changed = set(self.action.changes if self.action else ()) - {"follow", "exercise"}
        action = self.action if all(map(keeps, changed)) else None
        handles = list(filter(keeps, self.handles))
        return Controls(sliders, action, self.seek and keeps("follow"), self.follow, handles)


@dataclass(frozen=True)
class Place:
    """A point (λ, c), and the bound there."""

    lam: float
    c: float
    value: float


@dataclass(frozen=True)
class Readout:
    """The numbers in the inequality. `base` is the bound without its divergence term."""

    form: str
    value: float
    moment: tuple[str, str]  # as MathML: λ times the moment term, and what its symbols mean
    base: float = 0.0
    best: Place | None = None
    target: Place | None = None  # where "Go to the optimum" leads
    status: str = ""
    why_infinite: str = ""
    hides_optimum: bool = False  # the student is told only how close it is
    extra_digits: int = 0  # that all the values of the loss share


@dataclass(frozen=True)
class Term:
    """A named number in a line of them. `html` is the project's own markup, never a user's."""

    key: str
    html: str
    tone: Tone = ""


@dataclass(frozen=True)
class Terms:
    """A line of terms and signs. `note` may name one of the numbers as {key}."""

    parts: Sequence[Term | str]
    numbers: Mapping[str, float]
    note: str


@dataclass(frozen=True)
class Row:
    """A row of a table. With the `uid` of a curve, its value follows that curve during a drag."""

    cells: Sequence[str]
    line: Line | None = None
    uid: str = ""
    tip: str = ""
    mark: Literal["", "dim", "header"] = ""
    keys: Sequence[str] = ()  # for each cell, the name of what a preview puts there
    opens: Mapping[str, str] | None = None  # a `page` and its settings, for an arrow in the row

    def message(self) -> Mapping[str, Any]:
        """With the number behind each cell, for the CSV."""
        return vars(self) | {"values": [getattr(cell, "value", cell) for cell in self.cells]}


Kind = Literal["name", "value", "number", "text", "chosen"]


@dataclass(frozen=True)
class ResultTable:
    """`columns` gives each heading its kind. At most one is the "value", which is set in bold."""

    title: str
    columns: Mapping[str, Kind]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    alerts: Sequence[str] = ()  # notes that may change how far the numbers can be trusted
    size: Literal["", "broad", "whole"] = ""

    def message(self) -> Mapping[str, Any]:
        """With the columns as a list, since JavaScript reorders keys that look like numbers."""
        heads = [{"text": text, "kind": kind} for text, kind in self.columns.items()]
        return vars(self) | {"columns": heads}


@dataclass(frozen=True)
class Live:
    """The preview of a drag. Each `kind` has a script in js/, and a subclass has its tables."""

    kind: Literal["densities", "plane", "planes", "tangents", "triangle"]
    follows: ClassVar[tuple[str, ...]] = ()  # the sliders that it can show, in any combination


@dataclass(frozen=True)
class Frames:
    """What a panel shows at several values `at` of one slider. js/frames.js interpolates them.

    `curves` has the true heights of a trace's points, by its uid, with one row for each value.
    `numbers` are interpolated on `scale`. Charts that are drawn along the slider need neither: a
    line and some dots move along their curves.
    """

    slider: str
    at: Sequence[float] | Array = ()
    curves: Mapping[str, Array] = field(default_factory=dict)
    numbers: Mapping[str, Array] = field(default_factory=dict)
    scale: Scale = "linear"
    words: Mapping[str, str] = field(default_factory=dict)  # the caption's, during the drag

    @property
    def follows(self) -> tuple[str]:
        """The sliders that it can show, as for `Live`."""
        return (self.slider,)


@dataclass(frozen=True)
class Caption:
    """A sentence that names the case, and a `brief` one for a saved image.

    `html` is the project's own markup. In both, {name} stands for one of the `words`, which are
    plain text, or for the value of the slider of that name.
    """

    html: str
    brief: str
    words: Mapping[str, str]


@dataclass(frozen=True)
class Panel:
    """The keys of `figures` and `tables` name their files, and their `data-testid`."""

    controls: Controls | None = None
    figures: Mapping[str, Figure] = field(default_factory=dict)
    tables: Mapping[str, ResultTable] = field(default_factory=dict)
    readout: Readout | None = None
    terms: Terms | None = None
    live: Live | None = None
    caption: Caption | None = None
    frames: Sequence[Frames] = ()
    awaits_rest: bool = False  # its late charts follow in a second message
    hides_readout: bool = False  # which only the preview needs
    private: bool = False  # it shows the cells of a user's file, which no export may hold
    own_data: bool = False  # it is made from a user's data, and each image and CSV of it says so
