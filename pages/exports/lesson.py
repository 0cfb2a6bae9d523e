"""A lesson, and the TOML that stores it. That is a stored format: see docs/lessons.md."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import fdiv_core as fd
from fdiv_core.common import cached_property, exact_text
from fdiv_core.reading import quote
from pages.charts.case import USUAL_FOUR
from pages.exports.formulas import is_command
from pages.exports.prose import FORMULA
from pages.exports.step import BACKSLASHES, PROSE, Step, check_text, in_step, is_given, is_number

FORMAT = 2
MOST_BYTES, MOST_STEPS = 1_000_000, 60
_SINCE_FORMAT_2 = ("question", "answer", "tolerance", "solution", "choices")
_ESCAPED = "\ufdd1"  # follows a line break or a tab that a file spells with a backslash


def query_text(query: Mapping[str, str]) -> str:
    """A link's settings with no more escapes than they need, for a person to read."""
    return urlencode(query, safe=":=,;()*^/")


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
        check_text("title", self.title)
        if len(self.steps) > MOST_STEPS:
            raise fd.InputError(f"a lesson may have {MOST_STEPS} steps, got {len(self.steps)}")

    @cached_property
    def _text(self) -> str:
        lines = [f"format = {FORMAT}", f"title = {_toml(self.title)}"]
        for step in self.steps:
            lines += ["", "[[step]]"]
            lines += [f"{k} = {_toml(x)}" for k, x in vars(step).items() if is_given(x)]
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


def _check_format_1(table: Mapping[str, Any]) -> None:
    for key in _SINCE_FORMAT_2:
        if key in table:
            raise fd.InputError(f"{key} needs format = 2 at the top of the file")
    if not table.get("view"):
        raise fd.InputError("view is missing. A step of words alone needs format = 2")


def _spell(values: Any) -> Any:
    """Spell the numbers in a list as a link does."""
    if not isinstance(values, tuple):
        return values
    return tuple(exact_text(x) if is_number(x) else x for x in values)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _step(place: int, table: dict[str, Any], version: int) -> Step:
    with in_step(place, table.get("title")):
        _check_keys(table, [one.name for one in fields(Step)], ["title"])
        if version == 1:
            _check_format_1(table)
        for key in ("ranges", "choices"):
            if isinstance(table.get(key), dict):
                table[key] = dict(_dotted(table[key]))
        if isinstance(table.get("choices"), dict):
            table["choices"] = {name: _spell(x) for name, x in table["choices"].items()}
        return _migrate(Step(**{key: _frozen(value) for key, value in table.items()}), version)


def _rename(names: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(new if name == old else name for name in names))


def _migrate(step: Step, version: int) -> Step:
    """Replace what a file of format 1 may hold, and what no page has in that sense."""
    if version == 1 and step.path == "pac-bayes" and not step.query:  # it had other defaults
        step = replace(step, view="/pac-bayes?v=2")
    if version == 1 and "divergence" in step.controls:  # so that it still has an offline file
        step = replace(step, choices={"divergence": tuple(map(str, USUAL_FOUR))})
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
        hint = f". {BACKSLASHES}" if re.search("(?i)escape|hex value", str(error)) else ""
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
            for key in PROSE:
                if command := _find_eaten_command(step.get(key, "")):
                    raise fd.InputError(f"{command} would lose its backslash. {BACKSLASHES}")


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
    if type(version) is not int or version < 1:
        raise fd.InputError(f"a lesson must begin with the line format = {FORMAT}")
    _check_keys(table, ["format", "title", "step"], ["title"])
    if not (isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
        raise fd.InputError("each step must begin with the line [[step]]")
    lesson = Lesson(table["title"], tuple(_step(k, x, version) for k, x in enumerate(steps, 1)))
    _check_escapes(source)
    return lesson


@cache
def read_shipped() -> dict[str, Lesson]:
    """Read the lessons that come with the app, by the names of their files. The Tour is first."""
    paths = sorted((Path(__file__).parents[1] / "tour" / "lessons").glob("[!.]*.toml"))
    found = {path.stem: read(path.read_bytes()) for path in paths}
    return {"tour": found["tour"], **found}
