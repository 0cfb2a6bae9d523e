"""One step of a lesson, and the rules that its keys must obey."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import fdiv_core as fd
from fdiv_core.reading import quote
from pages.charts.scales import Span

MOST_CHARACTERS = {"title": 120, "view": 2000, "text": 3000, "question": 1000, "solution": 3000}
MOST_NAMES = {"charts": 4, "tables": 2, "controls": 8}
MOST_CHOICES = 12  # combinations of a step's `choices`
PROSE = ("text", "question", "solution")  # the keys that hold Markdown
_USUAL_TOLERANCE = 1e-3  # as a share of the answer, which lets it be read from the screen

BACKSLASHES = "In TOML, a text with backslashes goes between ''' and ''', not in double quotes"
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def check_text(key: str, value: object) -> None:
    """Raise `InputError` unless this key may hold the text."""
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
        raise fd.InputError(f"{key} holds a control character. {BACKSLASHES}")


def _is_range(value: Any) -> bool:
    is_pair = isinstance(value, tuple) and [type(x) in (int, float) for x in value] == [True] * 2
    return is_pair and -1e300 <= value[0] < value[1] <= 1e300 and not math.isclose(*value)


def is_given(value: Any) -> bool:
    """Whether a key has a value. The number 0 is one."""
    return bool(value) or is_number(value)


def is_number(value: Any) -> bool:
    """Whether this is a number that a float can hold, or an infinity."""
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
            check_text(key, getattr(self, key))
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
        if self.answer is not None and not is_number(self.answer):
            raise fd.InputError("answer must be a number with no quotes, such as 0.5 or inf")
        tolerance = self.tolerance
        if tolerance is not None and not (is_number(tolerance) and 0 <= tolerance < math.inf):
            raise fd.InputError("tolerance must be a finite number ≥ 0")

    def check_question(self) -> None:
        """Raise `InputError` unless its question is whole. In the editor, it may not be so yet."""
        for key, needed in (
            ("answer", "question"),
            ("solution", "question"),
            ("tolerance", "answer"),
        ):
            if is_given(getattr(self, key)) and not is_given(getattr(self, needed)):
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


@contextmanager
def in_step(place: int, title: object = None) -> Iterator[None]:
    """Name this step in any `InputError`."""
    try:
        yield
    except fd.InputError as error:
        named = f" ({quote(title)})" if isinstance(title, str) and title else ""
        raise fd.InputError(f"step {place}{named}: {error}") from None
