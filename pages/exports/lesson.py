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
from pages.charts.case import USUAL_FOUR
from pages.charts.scales import Span
from pages.exports.formulas import is_command
from pages.exports.prose import FORMULA

FORMAT = 2
MOST_BYTES, MOST_STEPS = 1_000_000, 60
MOST_CHARACTERS = {"title": 120, "view": 2000, "text": 3000, "question": 1000, "solution": 3000}
MOST_NAMES = {"charts": 4, "tables": 2, "controls": 8}
MOST_CHOICES = 12  # combinations of a step's `choices`
PROSE = ("text", "question", "solution")  # the keys that hold Markdown
_SINCE_FORMAT_2 = ("question", "answer", "tolerance", "solution", "choices")
_USUAL_TOLERANCE = 1e-3  # as a share of the answer, which lets it be read from the screen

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
    is_absent = key == "view" and not value
    if key not in PROSE and not is_absent and (not value.strip() or "\n" in value):
        raise fd.InputError(f"{key} must be one line, and not an empty one")
    # In double quotes, TOML reads the start of \frac, \beta or \rho as one of these.
    if CONTROL_CHARACTER.search(value):
        raise fd.InputError(f"{key} holds a control character. {_BACKSLASHES}")


def _is_range(value: Any) -> bool:
    is_pair = isinstance(value, tuple) and [type(x) in (int, float) for x in value] == [True] * 2
    return is_pair and -1e300 <= value[0] < value[1] <= 1e300 and not math.isclose(*value)


def _is_given(value: Any) -> bool:
    """Whether a key has a value. The number 0 is one."""
    return bool(value) or _is_number(value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and (abs(value) <= 1e300 or value in (math.inf, -math.inf))


def _is_choice(values: Any) -> bool:
    is_list = isinstance(values, tuple) and all(isinstance(x, str) for x in values)
    return is_list and 0 < len(set(values)) == len(values)


@dataclass(frozen=True)
class Step:
    """Words, a view and the parts of its page to show, and a question. Bad ones raise an error."""

    title: str
    view: str = ""  # a link
    charts: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    readout: bool = False
    controls: tuple[str, ...] = ()
    ranges: Mapping[str, Span] = field(default_factory=dict)  # of sliders
    text: str = ""
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # spelt as in a link
    question: str = ""
    answer: float | None = None
    tolerance: float | None = None
    solution: str = ""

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
        for key in (*MOST_NAMES, "readout", "choices"):
            if getattr(self, key) and not self.view:
                raise fd.InputError(f"view is missing, and {key} needs one")
        self._check_choices()
        self._check_answer()

    def _check_choices(self) -> None:
        if not (isinstance(self.choices, Mapping) and all(map(_is_choice, self.choices.values()))):
            raise fd.InputError(
                'choices must list different values, as { divergence = ["kl", "chi2"] }'
            )
        if (count := math.prod(map(len, self.choices.values()))) > MOST_CHOICES:
            raise fd.InputError(f"choices may have {MOST_CHOICES} combinations, and have {count}")

    def _check_answer(self) -> None:
        if self.answer is not None and not _is_number(self.answer):
            raise fd.InputError("answer must be a number with no quotes, such as 0.5 or inf")
        tolerance = self.tolerance
        if tolerance is not None and not (_is_number(tolerance) and 0 <= tolerance < math.inf):
            raise fd.InputError("tolerance must be a finite number ≥ 0")

    def check_question(self) -> None:
        """Raise `InputError` unless its question is whole. In the editor, it may not be so yet."""
        for key, needed in (
            ("answer", "question"),
            ("solution", "question"),
            ("tolerance", "answer"),
        ):
            if _is_given(getattr(self, key)) and not _is_given(getattr(self, needed)):
                raise fd.InputError(f"{needed} is missing, and {key} needs one")
        if self.question and self.answer is None and not self.solution:
            raise fd.InputError("its question needs an answer or a solution")

    @property
    def allowed_error(self) -> float:
        """How far from the answer a student's number may lie."""
        if self.tolerance is not None:
            return self.tolerance
        size = abs(self.answer or 0)
        return _USUAL_TOLERANCE * size if size < math.inf else 0.0

    @property
    def offered(self) -> tuple[str, ...]:
        """The names of all that the reader may change."""
        return tuple(dict.fromkeys([*self.controls, *self.choices]))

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
            lines += ["", "[[step]]"]
            lines += [f"{k} = {_toml(x)}" for k, x in vars(step).items() if _is_given(x)]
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
    return tuple(exact_text(x) if _is_number(x) else x for x in values)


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
            for key in PROSE:
                if command := _find_eaten_command(step.get(key, "")):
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
