"""What each action must bring about. An effect is a function that asserts it of a `Screen`."""

import math
from dataclasses import dataclass, field, replace

import fdiv_core as fd
from tests.browser.walk_checks import (
    assert_at_the_optimum,
    assert_printed,
    check_agreement,
    optimum,
    point_of,
    same,
)
from tests.browser.walk_link import Link, is_linked, setting_of
from tests.pages.running import to_number

POINT = {"lam", "c", "follow"}
_BOTH_POINTS = frozenset({"lam", "c", "shared_lam", "shared_c"})
# What a click on a chart may choose, when it opens another page.
CASE = {"divergence", "loss", "transform", "fit_tail", "clip", "form", *POINT, *_BOTH_POINTS}
# A link's text for these may change while the screen does not. A λ and c that are out of sight may
# be those of an earlier case, and Geometry compares the chosen divergence whether listed or not.
_READ_FROM_CONTROLS = {"lam", "c", "compare"}
# The other settings that a change of one may take with it.
_FOLLOWERS = {
    "divergence": {"lam", "c", "s", "form"},
    "loss": {*_BOTH_POINTS, "clip", "transform", "fit_tail"},
    "transform": {*_BOTH_POINTS, "above", "level", "interval_clip", "interval_floor", "fit_tail"},
    **dict.fromkeys(["truth", "model"], frozenset({"along"})),
    "example": {"truth", "model", "transform", "clip", "along", "log_density"},
    "top": {"fit_tail"},
    **dict.fromkeys(["clip", "fit_tail", "losses", "match"], _BOTH_POINTS),
    "compare": {"divergence", *_BOTH_POINTS},
    **dict.fromkeys(["shared_lam", "shared_c"], frozenset({"shared_lam", "shared_c"})),
    "budget": {"compared_at"},
    "detail": POINT,  # the ladder places a point that was out of sight
    "confidence": {"budget"},
    "lesson": {"step"},
    **dict.fromkeys(["exercise", *POINT], POINT),
}


@dataclass
class Outcome:
    """What must come of a move."""

    effects: list = field(default_factory=list)
    settings: set | None = None  # the only ones that it may change, if that is known
    is_pending: bool = False  # it has left text in a box

    def list_effects(self, before):
        is_limited = self.settings is not None and before.page
        return [*self.effects, only(before.link, *self.settings)] if is_limited else self.effects

    def then(self, later):
        """Text that is left in a box is entered by the next move, which a refusal holds back."""
        if self.settings is None or later.settings is None:
            return Outcome()
        is_overridden = self.settings & may_change(*later.settings)
        return Outcome([] if is_overridden else self.effects, self.settings | later.settings)


def _drop_symbols(value):
    """In the lesson editor, a pill has a symbol before its name only while that slider exists."""
    return sorted(x.split(": ")[-1] for x in value) if isinstance(value, list) else value


def entered(name, value):
    """The control keeps its new value, or else a message says why not."""

    def effect(screen):
        control = screen.control(name)
        is_kept = not control or same(_drop_symbols(control.value), _drop_symbols(value))
        assert is_kept or screen.complains_of(name) or "goes as far as" in screen.words, (
            f"{name} was given {value!r}, but shows {control.value!r} and there is no message"
        )

    return effect


def may_change(*settings):
    return {"experiments", "moved", *settings}.union(*(_FOLLOWERS.get(x, ()) for x in settings))


def _is_pages_choice(name, text):
    return text is None and name not in ("clip", "cap", "transform", "fit_tail")


def only(before, *settings):
    """No other setting has changed."""
    free = may_change(*settings)

    def effect(screen):
        assert screen.link.page == before.page, f"it has left {before.page}"
        for name, text in before.settings.items():
            now, is_free = screen.link[name], name in free or _is_pages_choice(name, text)
            assert is_free or now == text, f"{name} went from {text} to {now}"

    return effect


def unchanged(earlier, except_for=(), by="a trip"):
    """The controls and the link are as they were on the earlier screen."""

    def effect(screen):
        pairs = [(earlier.values, screen.values)]
        if screen.page:
            linked = {
                k: x for k, x in earlier.link.settings.items() if k not in _READ_FROM_CONTROLS
            }
            pairs.append((linked, screen.link.settings))
        for before, after in pairs:
            for name in sorted(before.keys() & after.keys()):
                was, now = before[name], after[name]
                is_free = setting_of(name) in except_for or _is_pages_choice(name, was)
                assert is_free or same(now, was), f"after {by}, {name} is {now}, and it was {was}"

    return effect


def offers(start):
    def effect(screen):
        assert any(x.id.startswith(start) for x in screen.controls), f"there is no {start}"

    return effect


def at_address(address):
    def effect(screen):
        wanted, link = Link(address), screen.link
        assert (link.page, link.settings) == (wanted.page, wanted.settings), f"not at {address}"

    return effect


def on_page(title):
    def effect(screen):
        assert screen.page == title, f"not on {title}"

    return effect


def carried(before, *except_for):
    """Another page has the same case. A page's own defaults stay there."""

    def effect(screen):
        names = before.settings.keys() & screen.link.settings.keys()
        if bool(before["match"]) != bool(screen.link["match"]):  # see `compared_at` in the docs
            names -= {"budget"}
        if {before["budget"], screen.link["budget"]} == {"0.1", "0.25"}:
            names -= {"budget"} if "Geometry" in (before.page, screen.page) else set()
        usual = {"pareto:alpha=3", "pareto:alpha=1.8"}
        if (
            "PAC-Bayes" in (before.page, screen.page)
            and {before["loss"], screen.link["loss"]} == usual
        ):
            names -= {"loss"}
        for name in names & {"divergence", "loss", "budget"} - {*except_for}:
            assert screen.link[name] == before[name], f"{name} was {before[name]} on the last page"

    return effect


def copied_this_view(screen):
    assert screen.copied, "nothing was copied"
    free = ["loss"] * screen.link.has_own_data  # after a reload, another loss stands in for it
    only(screen.link, *free)(replace(screen, address=screen.copied))
    check_agreement(screen, Link(screen.copied))


def _has(**texts):
    def effect(screen):
        is_inner = screen.page == "Tour" and "step" not in texts
        if is_inner and not screen.link.is_whole:
            return
        link = screen.link.staged if is_inner else screen.link
        assert {name: link[name] for name in texts} == texts, f"the link lacks {texts}"

    return effect


def _optimal(screen):
    if screen.link.is_whole:
        assert_at_the_optimum(screen, screen.link)


def _gap_is_closed(screen):
    gap, size = (to_number(screen.numbers[name]) for name in ("gap", "product"))
    assert gap <= 1e-6 * (1 + abs(size)), f"the gap is {gap}"


def _touches_the_transform(screen):
    assert_printed("the plain form", screen.numbers["plain"], screen.numbers["transform"].exact, 5)


def _has_the_entropic_budget(screen):
    link = screen.link
    assert link["divergence"] == "kl", "the divergence is not KL"
    assert_printed("the budget", link["budget"], -math.log1p(-link.number("confidence")))


def _has_uploaded(before):
    """One message asks where the file is to go, and another says that it is there."""

    def effect(screen):
        assert screen.sent >= before.sent + 2, "the file was not uploaded"

    return effect


def _of_button(label, before):
    """The settings that a button with this label may change, and its effect, if they are known."""
    if label.startswith("Use KL with ρ"):
        return {"divergence", "budget"}, _has_the_entropic_budget
    step, seed = int(before["step"] or 0), int(before["seed"] or 0)
    known = {
        "Copy the link": (set(), copied_this_view),
        "Go to the optimum": (POINT, _optimal),
        "Close the gap": ({"s"}, _gap_is_closed),
        "Go to c*": ({"c", "follow"}, _touches_the_transform),
        "Reveal the optimum": ({"exercise"}, _has(exercise="0")),
        "Draw new samples": ({"seed"}, _has(seed=str(seed + 1))),
        "Run 1,000 experiments": ({"experiments"}, _has(experiments="1")),
        "Next": ({"step"}, _has(step=str(step + 1))),
        "Back": ({"step"}, _has(step=str(step - 1))),
        "Start over": ({"step"}, _has(step="1")),
    }
    return known.get(label)


def _settings_of(control):
    return {setting_of(control.name)} if is_linked(control.name) else None


def of_entry(control, value, is_pending=False):
    return Outcome([entered(control.name or control.id, value)], _settings_of(control), is_pending)


def of_slide(control, held):
    """The slider stays where it was seen when it was let go."""
    now = held.control(control.id)
    return of_entry(control, now.value) if now else Outcome([], _settings_of(control))


def of_click(control, before):
    if control.gives is not None:
        return of_entry(control, control.gives)
    if not before.page:
        return Outcome()
    if control.role == "link":  # one with no query carries the settings along
        return Outcome([at_address(control.href)] if "?" in control.href else [])
    is_aid = control.label.startswith(("chart-", "table-", "Help for"))
    if is_aid or control.role in ("fold", "tab", "combobox"):
        return Outcome([unchanged(before, by=control.id)], set())
    if control.label.endswith("Upload"):
        return Outcome([_has_uploaded(before)])
    # A lesson's step may show such a button without the numbers that it changes.
    is_unseen = control.label in ("Close the gap", "Go to c*") and not before.numbers
    if not is_unseen and (known := _of_button(control.label, before.link)):
        return Outcome([known[1]], known[0])
    return Outcome()


def of_chart(chart, before, held):
    """A drag on a chart moves its sliders, unless one of the chart's tools has been picked."""
    if not before.page or held.values == before.values:
        return Outcome()
    if chart.drags == "point" and held.control("lambda") and held.control("c"):
        return Outcome([placed(*point_of(held))], POINT)
    slider = held.control(chart.drags)
    return of_entry(slider, slider.value) if slider else Outcome()


def placed(lam, c):
    """A drag on the plane ends where it was seen, unless it has snapped to the optimum."""

    def effect(screen):
        if point_of(screen) != [lam, c] and screen.link.is_whole:
            link = screen.link.staged if screen.page == "Tour" else screen.link
            _optimal(screen)
            seen, best = fd.bound(*link.case, lam, c), optimum(*link.case)
            assert math.isinf(seen) or math.isclose(seen, best, rel_tol=0.02), f"not at {lam}, {c}"

    return effect
