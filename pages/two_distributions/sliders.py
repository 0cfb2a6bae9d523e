"""A slider for each parameter of the two distributions."""

import math
from collections.abc import Iterator

import fdiv_core as fd
from fdiv_core.common import Parameter, Spec
from pages.charts.panel import Controls, Slider, Tone
from pages.charts.scales import Scale, Span, holding
from pages.shell.settings import Setting
from pages.shell.view import View, once_per_view
from pages.two_distributions.settings import ALONG, MODEL, TRUTH

SYMBOLS = {TRUTH: "ν", MODEL: "π"}
_LABELS = {"loc": "place", "scale": "width", "weight": "share"}
_REACH = 8  # of a slider for a place, in units of the model's width


def split_name(name: str) -> tuple[str, str]:
    """Split a parameter's name, such as loc2, from the number of its part in a mixture."""
    bare = name.rstrip("0123456789")
    return bare, name[len(bare) :]


def _choose_span(view: View, parameter: Parameter, value: float) -> tuple[Span, Scale]:
    """Choose a range that stays the same while its own slider moves within it."""
    own = dict(getattr(view[MODEL], "values", ()))
    loc, scale = own.get("loc", own.get("loc1", 0.0)), own.get("scale", own.get("scale1", 1.0))
    unit = 10.0 ** math.trunc(math.log10(scale) / 1.2)
    match split_name(parameter.name)[0]:
        case "loc":
            middle = loc - math.remainder(loc, 20 * unit)
            step, away = _REACH * unit, abs(value - middle)
            reach = max(away + (-away) % step, step)  # a whole number of steps
            return (middle - reach, middle + reach), "linear"
        case "scale":
            return holding((0.1 * unit, 10 * unit), value), "log"
        case "weight":
            return (min(0.001, value or 0.001), max(0.99, value)), "log"
    low, high = min(parameter.slider[0], value), max(parameter.slider[1], value)
    return (low, high), "log" if low > 0 else "linear"


def _rank_parameter(named: tuple[str, float]) -> tuple[str, bool, bool]:
    """Order the sliders by part, and within a part by place, width and the rest."""
    bare, part = split_name(named[0])
    return part, bare != "loc", bare != "scale"


def _list_own(view: View, setting: Setting[Spec[fd.Loss]]) -> Iterator[Slider]:
    if not isinstance(spec := view[setting], Spec):  # it was given in Python, and has no name
        return
    for key, value in sorted(spec.values, key=_rank_parameter):
        bare, part = split_name(key)
        if key != "weight1":  # the first part has what the others leave
            parameter, name = spec.entry.parameter(key), f"{setting.name}.{key}"
            label = (
                f"{_LABELS[bare]} {part}".strip()
                if bare in _LABELS
                else f"shape {parameter.symbol}"
            )
            tone: Tone = "plain" if setting is TRUTH else ""
            looks = name, SYMBOLS[setting], label, tone
            span = _choose_span(view, parameter, value)
            yield Slider(*looks, value, *span, stream=True, also={ALONG.name: name})


@once_per_view
def list_sliders(view: View) -> dict[str, Slider]:
    """List the sliders by name, those of the truth first."""
    return {x.name: x for setting in SYMBOLS for x in _list_own(view, setting)}


def list_controls(view: View) -> Controls:
    """List the sliders, for a board."""
    return Controls(list(list_sliders(view).values()))
