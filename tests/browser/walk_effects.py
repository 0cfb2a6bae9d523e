"""What each action must bring about. An effect is a function that asserts it of a `Screen`."""

import math
from dataclasses import replace

import fdiv_core as fd
from tests.browser.walk_checks import (
    assert_at_the_optimum,
    assert_printed,
    check_agreement,
    optimum,
    same,
)
from tests.browser.walk_link import Link, setting_of
from tests.pages.running import to_number

POINT = {"lam", "c", "follow"}
_BOTH_POINTS = frozenset({"lam", "c", "shared_lam", "shared_c"})
# The other settings that a change of one may take with it.
_FOLLOWERS = {
    "divergence": {"lam", "c", "s", "form"},
    "loss": {*_BOTH_POINTS, "clip"},
    **dict.fromkeys(["clip", "losses", "match"], _BOTH_POINTS),
    "compare": {"divergence", *_BOTH_POINTS},
    **dict.fromkeys(["shared_lam", "shared_c"], frozenset({"shared_lam", "shared_c"})),
    "confidence": {"budget"},
    "step": {"dial", *POINT},
    "lesson": {"step", *POINT},
    **dict.fromkeys(["exercise", *POINT], POINT),
}


def entered(name, value):
    """The link has the control's new value, or else a message beside the control says why not."""

    def effect(screen):
        linked = screen.link.shown_by(name)
        clamped = screen.link["dial"] and "goes as far as" in screen.words
        assert same(value, linked) or clamped or screen.complains_of(name), (
            f"{name} was given {value!r}, but the link has {linked!r} and there is no message"
        )

    return effect


def may_change(*settings):
    return {"experiments", "dial", "moved", *settings}.union(
        *(_FOLLOWERS.get(x, ()) for x in settings)
    )


def only(before, *settings):
    """No other setting has changed."""
    free = may_change(*settings)

    def effect(screen):
        assert screen.link.page == before.page, f"it has left {before.page}"
        for name, text in before.settings.items():
            now, pages_choice = screen.link[name], text is None and name not in ("clip", "cap")
            assert name in free or pages_choice or now == text, f"{name} went from {text} to {now}"

    return effect


def changed(before, name, value):
    return [entered(name, value), only(before, setting_of(name))]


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
    """Another page has the same case. Compare's own clip and Geometry's own budget stay there."""

    def effect(screen):
        names = before.settings.keys() & screen.link.settings.keys()
        if {before["budget"], screen.link["budget"]} == {"0.1", "0.25"}:
            names -= {"budget"} if "Geometry" in (before.page, screen.page) else set()
        for name in names & {"divergence", "loss", "budget"} - {*except_for}:
            assert screen.link[name] == before[name], f"{name} was {before[name]} on the last page"

    return effect


def copied_this_view(screen):
    assert screen.copied, "nothing was copied"
    only(screen.link)(replace(screen, address=screen.copied))
    check_agreement(screen, Link(screen.copied))


def _has(**texts):
    def effect(screen):
        is_inner = screen.page == "Tour" and "step" not in texts
        link = screen.link.staged if is_inner else screen.link
        assert {name: link[name] for name in texts} == texts, f"the link lacks {texts}"

    return effect


def _optimal(screen):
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


def of_button(label, before):
    """The settings that a button may change, and its effect."""
    if label.startswith("Use KL with ρ"):
        return {"divergence", "budget"}, _has_the_entropic_budget
    step, seed = int(before["step"] or 0), int(before["seed"] or 0)
    known = {
        "Go to the optimum": (POINT, _optimal),
        "Close the gap": ({"s"}, _gap_is_closed),
        "Go to c*": ({"c", "follow"}, _touches_the_transform),
        "Reveal the optimum": ({"exercise"}, _has(exercise="0")),
        "Draw new samples": ({"seed"}, _has(seed=str(seed + 1))),
        "Run 1,000 experiments": ({"experiments"}, _has(experiments="1")),
        "Next": ({"step", "dial", *POINT}, _has(step=str(step + 1))),
        "Back": ({"step", "dial", *POINT}, _has(step=str(step - 1))),
        "Start over": ({"step", "dial", *POINT}, _has(step="1")),
    }

    def does_something(screen):
        assert screen.link.query != before.query or label not in screen.buttons, "it did nothing"

    return known.get(label, (set(before.settings), does_something))


def placed(lam, c):
    """A drag on the plane ends where it was seen, unless it has snapped to the optimum."""

    def effect(screen):
        link = screen.link
        if (link.number("lam"), link.number("c")) != (lam, c):
            _optimal(screen)
            seen, best = fd.bound(*link.case, lam, c), optimum(*link.case)
            assert math.isinf(seen) or math.isclose(seen, best, rel_tol=0.02), f"not at {lam}, {c}"

    return effect
