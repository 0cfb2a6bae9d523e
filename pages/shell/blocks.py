"""What a page is made of. A page returns these, and runtime/drawing.py draws them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

from fdiv_core.common import Parameter
from pages.charts.panel import Panel, Supplement
from pages.exports.lesson import Step
from pages.shell.settings import Changes, Setting
from pages.shell.view import View

Accept = Callable[[View, Any], Changes]  # from what the user entered; it may raise `InputError`
Style = Literal["plain", "caption", "info", "success", "warning", "error"]


@dataclass(frozen=True)
class Heading:
    """The title of a part of the page, and Markdown that introduces it."""

    title: str
    text: str = ""
    anchor: str = ""  # it then belongs to the app, and to no export


@dataclass(frozen=True)
class Text:
    """The project's own Markdown. Whatever may quote a user goes through `plain`."""

    markdown: str
    style: Style = "plain"
    grows: bool = True  # in a `Group` that is a row, it takes the room that is left


@dataclass(frozen=True)
class Prose:
    """A lesson's Markdown, which may be a user's."""

    key: str
    markdown: str


@dataclass(frozen=True)
class Pager:
    """Where a lesson stands. js/pager.js takes it to the full screen, and follows the keys."""

    lesson: str
    step: int
    count: int
    presenting: bool


@dataclass(frozen=True)
class Button:
    """A button that changes the view."""

    label: str
    changes: Changes
    key: str | None = None
    primary: bool = False


@dataclass(frozen=True)
class Link:
    """A link to another page. With no `query`, the view is carried there."""

    path: str
    label: str
    query: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Download:
    """A button for a file, whose `content` is worked out only if it is pressed."""

    label: str
    name: str
    content: Callable[[], bytes]
    kind: str = "text/csv"
    changes: Changes = field(default_factory=dict)  # that the press makes
    from_the_case: bool = False  # it is worked out from the page's data, which may be the user's


@dataclass(frozen=True)
class Input:
    """One of Streamlit's widgets. "file" and "paste" give `accept` a `Source`."""

    kind: Literal["select", "segments", "radio", "pills", "toggle", "text", "area", "file", "paste"]
    key: str
    label: str
    value: Any
    accept: Accept
    tip: str = ""
    titles: Mapping[Any, str] = field(default_factory=dict)
    keeps_draft: bool = False  # refused text stays in the box, to be corrected
    streamlit: Mapping[str, Any] = field(default_factory=dict)  # further arguments of the widget


@dataclass(frozen=True)
class NumberInput:
    """A slider over the usual values, or over `stops`, beside a box that takes any valid one."""

    key: str
    parameter: Parameter
    value: float
    accept: Accept
    stops: Sequence[float] | None = None


@dataclass(frozen=True)
class Group:
    """Blocks that are laid out together. Only a "fold" shows its `title`; styles use the rest."""

    kind: Literal["sidebar", "row", "stack", "fold"]
    blocks: "Block"
    title: str = ""


@dataclass(frozen=True)
class Columns:
    """Blocks side by side. Unless `widths` says otherwise, the columns are equally wide."""

    columns: Sequence["Block"]
    widths: Sequence[float] | None = None
    border: bool = False
    align: Literal["top", "center"] = "top"
    gap: Literal["small", "medium"] = "medium"


@dataclass(frozen=True)
class Progress:
    """A long computation yields this now and then. Other users take a turn in between."""

    share: float
    text: str


@dataclass(frozen=True)
class Remember:
    """Values that the page has settled on, such as where the point (λ, c) is."""

    values: Changes


@dataclass(frozen=True)
class Section:
    """A part of the page that takes computing. If that fails, the rest of the page still shows.

    `build` gives its blocks, among them at most one `Panel` or `Supplement`.
    """

    key: str
    build: Callable[[View], Iterable["Block"]]
    _: KW_ONLY
    fallback: Panel | Supplement | None = None  # the controls that can get it out of a failure
    size: int | None = None  # of the sample that it works on, if that is not the view's loss
    optional: bool = False  # if it fails or the server is crowded, the page does without it
    deferred: bool = False  # it is too slow to follow a drag, and waits for the end


Block: TypeAlias = (
    "Heading | Text | Button | Link | Download | Input | NumberInput | Group | Columns | Progress"
    " | Remember | Section | Panel | Supplement | Prose | Pager | Sequence[Block] | None"
)


@dataclass(frozen=True)
class Export:
    """What a page's exports hold besides its panels."""

    summary: Sequence[str]  # plain sentences that say what the case is
    code: Sequence[str]  # lines of Python that print the numbers on screen
    formulas: Sequence[str] = ()  # LaTeX, never a user's own text
    # Lines that draw what the browser adds to a chart, by what is dragged on that chart:
    drawing: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Page:
    """`show` and `export` are functions of the view alone. `settings` are those it offers."""

    path: str
    title: str
    settings: Sequence[Setting[Any]]
    show: Callable[[View], Iterable[Block]]
    export: Callable[[View], Export]
    clip: float | None = None  # until the user has chosen a loss
    on_arrival: Callable[[View], Changes] = lambda view: {}  # from another page
    # Its own values for the settings that a link with this query leaves out:
    left_out: Callable[[Mapping[str, str]], Changes] = lambda query: {}
    # Panels of one chart that it has no room for, and that a lesson may show:
    lesson_charts: Mapping[str, Callable[[View], Panel]] = field(default_factory=dict)
    minor_controls: Sequence[str] = ()  # settings whose sliders a new step of a lesson leaves out
    # For a page that shows another page's panel. The first gives the changes that the panel's
    # message asks for, and why any is refused. The second gives what is on screen as a step.
    receive: Callable[[View, Mapping[str, str]], tuple[Changes, dict[str, str]]] | None = None
    as_step: Callable[[View], Step] | None = None


_QUOTED = re.compile(r"""(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def escaped(message: str) -> str:
    """`message` as Markdown. Its quoted parts become code, where links and HTML are only text."""
    return "".join(
        f"`{part.replace('`', 'ˋ')}`" if k % 2 else re.sub(r"([*_$~\[\]`\\])", r"\\\1", part)
        for k, part in enumerate(_QUOTED.split(message))
    )


def verbatim(title: str) -> str:
    """A user's line as Markdown that shows just that line."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", title)


def plain(message: object, style: Style = "plain") -> Text:
    """A message that is not Markdown, and that may quote what a user typed."""
    return Text(escaped(str(message)), style)


def formula(latex: str) -> Text:
    """A formula that breaks over lines where there is no room for it."""
    return Text(rf"$\displaystyle {latex}$")


def offer(
    view: View, label: str, changes: Changes, key: str | None = None, primary: bool = False
) -> Block:
    """A button, unless a presentation leaves out the first setting that it changes."""
    return Button(label, changes, key, primary) if view.offers(next(iter(changes))) else None
