"""A lesson, and the TOML that stores it. That is a stored format: see docs/lessons.md."""

import json
import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import fdiv_core as fd
from fdiv_core.common import cached_property, exact_text
from fdiv_core.reading import quote
from pages.charts.scales import Span
from pages.exports.formulas import is_command
from pages.exports.prose import FORMULA

FORMAT = 1
MOST_BYTES, MOST_STEPS = 1_000_000, 60
MOST_CHARACTERS = {"title": 120, "view": 2000, "text": 3000}
MOST_NAMES = {"charts": 4, "tables": 2, "controls": 8}

_BACKSLASHES = "In TOML, a text with backslashes goes between ''' and ''', not in double quotes"
_ESCAPED = "\ufdd1"  # follows a line break or a tab that a file spells with a backslash
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def _check_text(key: str, value: object) -> None:
    if not isinstance(value, str):
        raise fd.InputError(f"{key} must be a text in quotes")
    if len(value) > MOST_CHARACTERS[key]:
        raise fd.InputError(
            f"{key} may have {MOST_CHARACTERS[key]:,} characters, and has {len(value):,}"
        )
    if key != "text" and (not value.strip() or "\n" in value):
        raise fd.InputError(f"{key} must be one line, and not an empty one")
    # In double quotes, TOML reads the start of \frac, \beta or \rho as one of these.
    if CONTROL_CHARACTER.search(value):
        raise fd.InputError(f"{key} holds a control character. {_BACKSLASHES}")


def _is_range(value: Any) -> bool:
    is_pair = isinstance(value, tuple) and [type(x) in (int, float) for x in value] == [True] * 2
    return is_pair and -1e300 <= value[0] < value[1] <= 1e300 and not math.isclose(*value)


@dataclass(frozen=True)
class Step:
    """A view, the parts of its page to show, and words. A bad one raises `InputError`."""

    title: str
    view: str  # a link
    charts: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    readout: bool = False
    controls: tuple[str, ...] = ()
    ranges: Mapping[str, Span] = field(default_factory=dict)  # of sliders
    text: str = ""

    def __post_init__(self) -> None:
        for key in MOST_CHARACTERS:
            _check_text(key, getattr(self, key))
        for key, most in MOST_NAMES.items():
            names = getattr(self, key)
            if not (isinstance(names, tuple) and all(isinstance(x, str) for x in names)):
                raise fd.InputError(f'{key} must be a list of names, such as ["budget"]')
            if len(names) > most:
                raise fd.InputError(f"{key} may list {most} names, and lists {len(names)}")
        if not isinstance(self.readout, bool):
            raise fd.InputError("readout must be true or false")
        if not (isinstance(self.ranges, Mapping) and all(map(_is_range, self.ranges.values()))):
            raise fd.InputError("ranges must give a low and a high end, as { budget = [0.1, 10] }")
        for name in self.ranges:
            if name not in self.controls:
                raise fd.InputError(f"ranges has {quote(name)}, which is not among the controls")
        try:
            urlsplit(self.view)
        except ValueError:
            raise fd.InputError(f"view must be a link, got {quote(self.view)}") from None

    @property
    def path(self) -> str:
        """The path of its page, under whatever base. The home page's is empty."""
        return urlsplit(self.view).path.rpartition("/")[2]

    @property
    def is_wide(self) -> bool:
        """Whether its charts need the whole width, so that its words go above them."""
        return len(self.charts) + len(self.tables) > 1

    @property
    def has_point(self) -> bool:
        """Whether the reader can move its point (λ, c)."""
        return not {"lam", "c", "follow"}.isdisjoint(self.controls)

    @property
    def query(self) -> dict[str, str]:
        """The settings of its link."""
        return dict(parse_qsl(urlsplit(self.view).query, keep_blank_values=True))


def query_text(query: Mapping[str, str]) -> str:
    """A link's settings with no more escapes than they need, for a person to read."""
    return urlencode(query, safe=":=,;()*^/")


@contextmanager
def in_step(place: int, title: object = None) -> Iterator[None]:
    """Name this step in any `InputError`."""
    try:
        yield
    except fd.InputError as error:
        named = f" ({quote(title)})" if isinstance(title, str) and title else ""
        raise fd.InputError(f"step {place}{named}: {error}") from None


def _toml(value: Any) -> str:
    match value:
        case str() if re.search(r"[\\\n]", value) and "'''" not in f"{value}'":
            return f"'''\n{value}'''"
        case str() | bool():  # with no \n or \t, which could be the start of a command
            spellings = {"\\n": "\\u000a", "\\t": "\\u0009"}
            quoted = json.dumps(value, ensure_ascii=False)
            return re.sub(r"\\.", lambda found: spellings.get(found[0], found[0]), quoted)
        case tuple():
            return f"[{', '.join(map(_toml, value))}]"
        case Mapping():
            return f"{{ {', '.join(f'{_toml(k)} = {_toml(x)}' for k, x in value.items())} }}"
    return exact_text(value)


@dataclass(frozen=True)
class Lesson:
    """A title and some steps. `str` gives its TOML."""

    title: str
    steps: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        _check_text("title", self.title)
        if len(self.steps) > MOST_STEPS:
            raise fd.InputError(f"a lesson may have {MOST_STEPS} steps, got {len(self.steps)}")

    @cached_property
    def _text(self) -> str:
        lines = [f"format = {FORMAT}", f"title = {_toml(self.title)}"]
        for step in self.steps:
            lines += ["", "[[step]]", *(f"{k} = {_toml(x)}" for k, x in vars(step).items() if x)]
        return "\n".join([*lines, ""])

    def __str__(self) -> str:
        return self._text


def file_name(lesson: Lesson, suffix: str) -> str:
    """A name that every system takes, from the lesson's title."""
    words = re.findall(r"[^\W_]+", lesson.title.lower())
    return f"{'-'.join(words)[:60] or 'lesson'}.{suffix}"


def _check_keys(table: Mapping[str, Any], known: list[str], needed: list[str]) -> None:
    for key in table:
        if key not in known:
            raise fd.InputError(f"there is no key {quote(key)}; the keys are {', '.join(known)}")
    for key in needed:
        if key not in table:
            raise fd.InputError(f"{key} is missing")


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _step(place: int, table: dict[str, Any]) -> Step:
    with in_step(place, table.get("title")):
        _check_keys(table, [one.name for one in fields(Step)], ["title", "view"])
        if isinstance(ranges := table.get("ranges"), dict):
            table["ranges"] = dict(_dotted(ranges))
        return _migrate(Step(**{key: _frozen(value) for key, value in table.items()}))


def _rename(names: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(new if name == old else name for name in names))


def _migrate(step: Step) -> Step:
    """Replace the two names that a file of format 1 may hold, and that no page has."""
    if step.path == "data":  # its grid of cells, which no lesson may show
        return replace(step, tables=_rename(step.tables, "file", "risk"))
    if step.path == "compare" and step.query.get("match") == "nu":  # there, k sets the budgets
        ranges = {name: span for name, span in step.ranges.items() if name != "budget"}
        return replace(step, controls=_rename(step.controls, "budget", "boost"), ranges=ranges)
    return step


def _dotted(ranges: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Without quotes, TOML reads the key loss.alpha as a table in a table."""
    for name, value in ranges.items():
        inner = {f"{name}.{k}": x for k, x in value.items()} if isinstance(value, dict) else {}
        yield from ((key, _frozen(x)) for key, x in (inner or {name: value}).items())


def _loaded(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        above = "\n".join(text.split("\n")[: int(line[1]) if line else None])
        place = len(re.findall(r"(?m)^\s*\[\[\s*step\s*\]\]", above))
        hint = f". {_BACKSLASHES}" if re.search("(?i)escape|hex value", str(error)) else ""
        where = f"step {place}: " if place else ""
        raise fd.InputError(f"{where}this is not valid TOML: {error}{hint}") from None


def _find_eaten_command(text: str) -> str | None:
    r"""The first command, such as \nu, whose start has become an `_ESCAPED` line break or tab."""
    opening, closing = f"$$\n{_ESCAPED}", f"\n{_ESCAPED}$$"
    for formula in FORMULA.findall(text):
        # Whoever puts a formula on lines of its own in this way means some breaks as breaks.
        has_lines = formula.startswith(opening) and formula.endswith(closing)
        inside = formula.removeprefix(opening) if has_lines else formula
        for space, letters in re.findall(f"([\n\t]){_ESCAPED}([a-zA-Z]+)", inside):
            name = ("n" if space == "\n" else "t") + letters
            if is_command(name) or not has_lines:
                return f"\\{name}"
    return None


def _check_escapes(source: str) -> None:
    r"""Refuse a formula in double quotes, where TOML takes \nu for a line break and a u."""
    marked = re.sub(r"\\[nt]", rf"\g<0>{_ESCAPED}", source)
    for place, step in enumerate(_loaded(marked).get("step", []), 1):
        with in_step(place, step["title"]):
            if command := _find_eaten_command(step.get("text", "")):
                raise fd.InputError(f"{command} would lose its backslash. {_BACKSLASHES}")


def read(content: str | bytes) -> Lesson:
    """The lesson in a file's content. Only `pages.tour` can tell whether its views exist."""
    if len(content) > MOST_BYTES:
        raise fd.InputError(f"a lesson's file may have {MOST_BYTES // 10**6} MB")
    try:
        source = content if isinstance(content, str) else content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise fd.InputError("a lesson must be a TOML file, saved as UTF-8") from None
    table = _loaded(source)
    version, steps = table.get("format"), table.get("step", [])
    if type(version) is int and version > FORMAT:
        raise fd.InputError(f"this lesson has format {version}, which needs a newer fdiv explorer")
    if type(version) is not int or version != FORMAT:
        raise fd.InputError(f"a lesson must begin with the line format = {FORMAT}")
    _check_keys(table, ["format", "title", "step"], ["title"])
    if not (isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
        raise fd.InputError("each step must begin with the line [[step]]")
    lesson = Lesson(table["title"], tuple(_step(k, step) for k, step in enumerate(steps, 1)))
    _check_escapes(source)
    return lesson


@cache
def read_shipped() -> dict[str, Lesson]:
    """Read the lessons that come with the app, by the names of their files. The Tour is first."""
    paths = sorted((Path(__file__).parents[1] / "tour" / "lessons").glob("[!.]*.toml"))
    found = {path.stem: read(path.read_bytes()) for path in paths}
    return {"tour": found["tour"], **found}
