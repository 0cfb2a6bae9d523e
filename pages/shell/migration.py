"""Giving a link of version 1 or 2 its meaning. Nothing else knows of older links."""

import re
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import parse_qsl

import fdiv_core as fd
from fdiv_core.common import Parameter, exact_text
from pages.exports import lesson
from pages.exports.step import Step

VERSION = {"v": "3"}  # every link that the app writes begins with this

_EVERY = (  # the divergences that Compare had
    "kl;power:p=1.5;chi2;power:p=3;exp;tv;hellinger;reverse_chi2;reverse_kl;js;lin:theta=0.3;"
    "vincze_le_cam;jeffreys"
)
_TOUR_STEPS: dict[float, int] = {1: 5, 2: 6, 3: 7, 4: 8, 5: 9, 6: 10, 7: 11, 8: 14}
_UNTOUCHED_CALCULATOR = {  # as every link to PAC-Bayes spelt it
    "own_input": "numbers",
    "own_kind": "variance",
    "own_risk": "0.21",
    "own_budget": "1.5",
    "own_n": "1000",
    "own_epsilon": "0.05",
    "own_variance": "0.25",
}
_DIAL = Parameter("dial", "", "", 0)


def migrate(path: str, link: Mapping[str, str]) -> dict[str, str]:
    """Spell the settings of a link to this page as the present version does."""
    query = dict(link)
    version = query.pop("v", "1")
    if version == VERSION["v"] or not link:
        return query
    if version not in ("1", "2"):
        raise fd.InputError(f"all of it, since v must be 1, 2 or 3, got {reprlib.repr(version)}")
    if path == "tour":
        query = _renumber_step(query)
    if version == "1" and query:
        query = _migrate_version_1(path, query)
    return _keep_problem(query) if path == "pac-bayes" else query


def _renumber_step(query: dict[str, str]) -> dict[str, str]:
    """Find the step of the Tour that shows the case of an older link's step."""
    if query.get("lesson", "tour") != "tour" or not query.keys() & {"step", "dial", "moved"}:
        return query
    with suppress(KeyError, ValueError):  # the link's reader says what is wrong
        return query | {"step": str(_TOUR_STEPS[float(query.get("step", "1"))])}
    return query


def _keep_problem(query: dict[str, str]) -> dict[str, str]:
    """Keep the earlier defaults of PAC-Bayes, and open its calculator if that was used."""
    own = {name: text for name, text in query.items() if name.startswith("own_")}
    part = {} if own.items() <= _UNTOUCHED_CALCULATOR.items() else {"part": "calculator"}
    return {"loss": "pareto:alpha=3", "n": "1000", "cap": "none"} | part | query


def _migrate_version_1(path: str, query: dict[str, str]) -> dict[str, str]:
    if path == "compare":
        clip = {"clip": "none"} if "loss" in query else {}
        query = {"compare": _EVERY, "match": "raw", "detail": "full"} | clip | query
        return _add_control(query, "c", "c,shared_c")
    if path == "tour":
        return _add_control(_gather_moves(query), "dial", "moved")
    if path == "pac-bayes":
        if re.match(r"\d+\r?\n", query.get("own_risks", "")):  # a first 0 was never a header
            query["own_risks"] = f"risk\n{query['own_risks']}"
        return {"certificates": "all"} | query
    return query


def _add_control(query: dict[str, str], old: str, new: str) -> dict[str, str]:
    """Put the `new` names in place of an `old` one in a presentation's list of controls."""
    if "controls" not in query:
        return query
    return query | {"controls": re.sub(rf"\b{old}\b", new, query["controls"])}


def _gather_moves(query: dict[str, str]) -> dict[str, str]:
    """Move a step's `dial` and its point into `moved`, which holds all its controls."""
    pairs = parse_qsl(query.pop("moved", ""), keep_blank_values=True)
    moves = {name: text or "none" for name, text in pairs}
    point = {name: query.pop(name) for name in ("follow", "lam", "c") if name in query}
    with suppress(KeyError, IndexError, ValueError):  # the link's reader says what is wrong
        steps = lesson.read_shipped()[query.get("lesson", "tour")].steps
        step = steps[int(float(query.get("step", "1"))) - 1]
        if step.has_point and point:
            moves |= {"follow": "0"} | point
        if "dial" in query:
            moves |= _turn_dial(step, _DIAL.parse(query["dial"]))
            del query["dial"]
    return query | ({"moved": lesson.query_text(moves)} if moves else {})


def _turn_dial(step: Step, value: float) -> dict[str, str]:
    """The move of a step's only slider, if it has a positive range, to the nearest value there."""
    if len(step.controls) != 1 or not step.ranges:
        return {}
    ((name, (low, high)),) = step.ranges.items()
    value = min(max(value, low), high)
    return {name: exact_text(round(value) if name == "n" else value)} if low > 0 else {}
