"""What a page is made of. A page returns these, and runtime/drawing.py draws them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from fdiv_core.common import Parameter
from pages.charts.panel import Controls, Panel
from pages.shell.settings import Changes
from pages.shell.view import View

if TYPE_CHECKING:
    from pages.shell.boards import Board

Accept = Callable[[View, Any], Changes]  # from what the user entered; it may raise `InputError`
Style = Literal["plain", "caption", "info", "success", "warning", "error"]


@dataclass(frozen=True)
class Heading:
    """The title of a part of the page, and Markdown that introduces it."""

    title: str
    text: str = ""
    anchor: str = ""  # its text then belongs to the app, and to no export


@dataclass(frozen=True)
class Opening(Heading):
    """The question that a page answers, and one plain sentence. A presentation leaves it out."""


@dataclass(frozen=True)
class Text:
    """The project's own Markdown. Whatever may quote a user goes through `plain`."""

    markdown: str
    style: Style = "plain"
    grows: bool = True  # in a `Group` that is a row, it takes the room that is left


@dataclass(frozen=True)
class Prose:
    """A text with its technical words explained. Only pages/exports/ may make its `html`."""

    key: str
    html: str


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
class Section:
    """A part of the page that takes computing. If that fails, the rest of the page still shows.

    `build` gives its blocks, among them at most one `Panel`. Each `Board` becomes one of these.
    """

    key: str
    build: Callable[[View], Iterable["Block"]]
    _: KW_ONLY
    fallback: Callable[[View], Controls | None] = lambda view: None  # to get out of a failure
    size: int = 0  # of the sample that it works on, which sets its deadline
    is_slow: bool = False  # it cannot follow a drag, and waits for the end


Block: TypeAlias = (
    "Heading | Text | Button | Link | Download | Input | NumberInput | Group | Columns | Progress"
    " | Board | Section | Panel | Prose | Pager | Sequence[Block] | None"
)


def flatten(block: "Block | Iterable[Block]", with_sidebar: bool = True) -> Iterator[Block]:
    """List the blocks themselves, without their layout."""
    if isinstance(block, Group):
        if with_sidebar or block.kind != "sidebar":
            yield from flatten(block.blocks, with_sidebar)
    elif isinstance(block, Columns | Iterable):
        for inner in block.columns if isinstance(block, Columns) else block:
            yield from flatten(inner, with_sidebar)
    elif block:
        yield block


_QUOTED = re.compile(r"""(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def escape_markdown(message: str) -> str:
    """Escape a message for Markdown. Its quoted parts become code, where links are only text."""
    return "".join(
        f"`{part.replace('`', 'ˋ')}`" if k % 2 else re.sub(r"([*_$~\[\]`\\])", r"\\\1", part)
        for k, part in enumerate(_QUOTED.split(message))
    )


def verbatim(title: str) -> str:
    """A user's line as Markdown that shows just that line."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", title)


def plain(message: object, style: Style = "plain") -> Text:
    """A message that is not Markdown, and that may quote what a user typed."""
    return Text(escape_markdown(str(message)), style)


def formula(latex: str) -> Text:
    """A formula that breaks over lines where there is no room for it."""
    return Text(rf"$\displaystyle {latex}$")


def offer(
    view: View, label: str, changes: Changes, key: str | None = None, primary: bool = False
) -> Block:
    """A button, unless a presentation leaves out the first setting that it changes."""
    return Button(label, changes, key, primary) if view.offers(next(iter(changes))) else None
