"""Explore with the optimum hidden."""

from pages.figures.style import Figure
from pages.ui.charts import Content


def _only(figure: Figure, title: str, uids: set[str]) -> Figure:
    layout = figure["layout"] | {"title": figure["layout"]["title"] | {"text": title}}
    return {"data": [trace for trace in figure["data"] if trace["uid"] in uids], "layout": layout}


def hiding_the_optimum(content: Content) -> Content:
    figures, form = content["figures"], content["readout"]["form"]
    kept = {f"{axis}-{uid}" for axis in ("lam", "c") for uid in (form, "point", "infinite", "mean")}
    plane = _only(
        figures["plane"],
        "Drag the point: where is the bound lowest?",
        {"infinite", "guideLam", "guideC", "point"},
    )
    plane["layout"]["margin"] = plane["layout"]["margin"] | {"r": 12}
    action = {"label": "Reveal the optimum", "changes": {"exercise": 0}}
    return content | {
        "figures": {
            "plane": plane,
            "slices": _only(figures["slices"], "The bound along the two dotted lines", kept),
        },
        "controls": content["controls"] | {"seek": False, "action": action},
        "readout": content["readout"] | {"hunting": True},
    }
