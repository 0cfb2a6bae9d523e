"""What the board shows above the charts: the sliders and the inequality."""

import math

import fdiv_core as fd
from fdiv_core.bounds import why_infinite
from pages.analysis.landscape import budget_span, c_span_with
from pages.analysis.scales import extra_digits
from pages.analysis.scene import Case, Point, Scene
from pages.analysis.tables import preview_tables
from pages.figures.explore import band_levels
from pages.ui.sliders import Panel, slider, sliders


def budget_only(div: fd.Divergence, budget: float) -> Panel:
    return sliders(budget=slider(budget, budget_span(div, budget), stream=True))


def of_scene(scene: Scene, follow: bool) -> dict[str, Panel]:
    controls = point_sliders(scene.case, (scene.lam, scene.c), follow)
    return {"controls": controls, "readout": _readout(scene), "live": _live(scene)}


def point_sliders(case: Case, point: Point, follow: bool, stream: bool = False) -> Panel:
    (lam, c), window = point, case.window(point[0])
    panel = sliders(
        lam=slider(lam, window.lam_span, stream=stream),
        c=slider(c, c_span_with(window, c), window.c_warp, stream),
        budget=slider(case.budget, budget_span(case.div, case.budget), stream=stream),
    )
    panel["state"]["follow"] = follow
    return panel | {"extraDigits": extra_digits(case.loss), "seek": True}


def _readout(scene: Scene) -> Panel:
    case = scene.case
    infinite = scene.value == math.inf
    return {
        "form": scene.form,
        "base": scene.base,
        "value": scene.value,
        "best": {"value": case.best.value, "lam": case.best.lam, "c": case.best.c},
        "target": dict(zip(("lam", "c"), case.best_point(), strict=True)),
        "status": case.best.status.value,
        "whyInfinite": why_infinite(case.div, case.loss, scene.lam, scene.c) if infinite else "",
    }


def _live(scene: Scene) -> Panel:
    warp, span = scene.value_axis
    return {
        "kind": "plane",
        "tables": preview_tables(scene.case.div, scene.case.loss, scene.case.path, scene.plane),
        "valueAxis": {"warp": vars(warp), "span": span},
        "bands": band_levels(scene),
    }
