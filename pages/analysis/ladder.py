"""The rungs of one divergence's ladder of tightness."""

import math

import fdiv_core as fd
from fdiv_core.losses.cache import cached
from fdiv_core.paper import tightness as ladder
from fdiv_core.paper.tightness import Rung
from pages.analysis.landscape import forms_of
from pages.analysis.scene import Case, Point, optimum

Rungs = list[tuple[str, Rung]]  # each with the kind of bound that it is


@cached
def _fixed_rungs(div: fd.Divergence, loss: fd.Loss, budget: float) -> Rungs:
    best = optimum(div, loss, budget)
    rungs = [("optimum", Rung("The optimum", best.value))]
    rungs += [("closed", rung) for rung in ladder.closed_rungs(div, loss, budget, best)]
    if (earlier := ladder.alquier_guedj(div, loss, budget)) is not None:
        rungs.append(("earlier", Rung("Alquier and Guedj: the power row at c = 0", earlier)))
    return rungs


def rungs_of(case: Case, point: Point) -> Rungs:
    """The tightest first. Values that differ only by rounding keep the order of the theory."""
    rungs = list(_fixed_rungs(case.div, case.loss, case.budget))
    for form in reversed(forms_of(case.div)):
        value = fd.bound(case.div, case.loss, case.budget, *point, form)
        rungs.append((form, Rung(f"The {form} form at your λ and c", value)))
    rungs = [(kind, rung._replace(value=case.smoothed(rung.value))) for kind, rung in rungs]
    return sorted(rungs, key=lambda pair: pair[1].value)


@cached
def printed_rungs(div: fd.Divergence, loss: fd.Loss, budget: float) -> Rungs:
    printed = ladder.as_printed(div, loss, budget)
    corrected = optimum(div, loss, budget).value
    return [
        ("closed", Rung(f"{div.label} row, corrected", corrected)),
        ("printed", Rung(f"{div.label} row, as printed", math.inf if printed is None else printed)),
    ]
