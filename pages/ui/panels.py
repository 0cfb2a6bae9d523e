"""What the board shows above the charts: the sliders and the inequality."""

import math
from typing import Any

import fdiv_core as fd
from fdiv_core.bounds import why_infinite
from pages.analysis.landscape import budget_span
from pages.analysis.scales import extra_digits
from pages.analysis.scene import Scene
from pages.analysis.tables import preview_tables
from pages.figures.explore import band_levels

Panel = dict[str, Any]


def budget_only(div: fd.Divergence, budget: float) -> Panel:
    return {"state": {"budget": budget}, "sliders": {"budget": {"span": budget_span(div, budget)}}}


def of_scene(scene: Scene, follow: bool) -> dict[str, Panel]:
    return {"controls": _controls(scene, follow), "readout": _readout(scene), "live": _live(scene)}


def _controls(scene: Scene, follow: bool) -> Panel:
    window = scene.plane.window
    panel = budget_only(scene.case.div, scene.case.budget)
    panel["extraDigits"] = extra_digits(scene.case.loss)
    panel["state"] |= {"lam": scene.lam, "c": scene.c, "follow": follow}
    panel["sliders"] |= {
        "lam": {"span": window.lam_span},
        "c": {"span": window.c_span, "warp": vars(window.c_warp)},
    }
    return panel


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
        "tables": preview_tables(scene.case.div, scene.case.loss, scene.case.path, scene.plane),
        "valueAxis": {"warp": vars(warp), "span": span},
        "bands": band_levels(scene),
    }
