"""The board's sliders (board/controls.js)."""

from typing import Any

from pages.analysis.scales import Span, Warp

Panel = dict[str, Any]

# By setting: symbol, name, test id, and the term of the inequality whose colour it takes.
_LABELS = {
    "lam": ("λ", "scale", "lambda", "moment"),
    "c": ("c", "shift", "c", "shift"),
    "budget": ("ρ", "budget", "budget", "price"),
    "tail": ("a", "share of π in the tail", "tail", "moment"),
    "boost": ("k", "times the weight", "boost", "price"),
    "order": ("k", "highest finite moment", "order", "moment"),
    "confidence": ("β", "confidence level", "confidence", "moment"),
    "top": ("a", "share of the sample that the tail is fitted to", "top", "price"),
    "level": ("m", "mean to reach", "level", "shift"),
    "n": ("n", "observations", "n", "shift"),
    "epsilon": ("ε", "failure probability", "epsilon", "price"),
    "repeat": ("s", "chance of a repeat", "repeat", "moment"),
    "prior_centre": ("μ", "centre of the prior, in interquartile ranges", "prior-centre", "shift"),
    "prior_width": ("w", "width of the prior", "prior-width", "moment"),
    "dial": ("", "", "dial", "price"),
    "t": ("t", "density ratio", "t", "moment"),
    "s": ("s", "slope", "s", "shift"),
}


def slider(value: float, span: Span, scale: Warp | str = "log", stream: bool = False) -> Panel:
    """`span` is in positions on a warp, and else in values; `scale` may also be "linear".

    With `stream`, Python answers during the drag. Otherwise the board's `live` part previews it.
    """
    kind = {"warp": vars(scale)} if isinstance(scale, Warp) else {"scale": scale}
    return {"value": value, "span": span, "stream": stream, **kind}


def sliders(**by_setting: Panel) -> Panel:
    labels = ("symbol", "label", "testId", "tone")
    return {
        "state": {name: one["value"] for name, one in by_setting.items()},
        "sliders": {
            name: one | dict(zip(labels, _LABELS[name], strict=True))
            for name, one in by_setting.items()
        },
    }
